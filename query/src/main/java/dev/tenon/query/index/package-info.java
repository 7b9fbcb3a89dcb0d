/** What an index stores for a value, and which of that a condition can match. */
@NullMarked
package dev.tenon.query.index;

import org.jspecify.annotations.NullMarked;
