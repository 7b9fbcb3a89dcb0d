/** Expressions, bound to slots, and the one evaluator: each node evaluates itself. */
@NullMarked
package dev.tenon.rollup.expression;

import org.jspecify.annotations.NullMarked;
