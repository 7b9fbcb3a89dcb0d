/**
 * The operators that keep state. Each works on one key at a time and knows no thread, clock or
 * broker.
 */
@NullMarked
package dev.tenon.rollup.operator;

import org.jspecify.annotations.NullMarked;
