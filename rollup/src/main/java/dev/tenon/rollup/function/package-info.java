/** Scalar functions, operators and casts, in families by subject. */
@NullMarked
package dev.tenon.rollup.function;

import org.jspecify.annotations.NullMarked;
