/** Where the side that plans and serves meets the side that runs plans. */
@NullMarked
package dev.tenon.rollup.engine;

import org.jspecify.annotations.NullMarked;
