/** The few file operations that the store needs, so that a test can make any of them fail. */
@NullMarked
package dev.tenon.rollup.store.disk;

import org.jspecify.annotations.NullMarked;
