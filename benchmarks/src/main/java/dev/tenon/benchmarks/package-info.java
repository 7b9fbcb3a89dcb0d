/** The entry point of {@code benchmarks/run}. */
@NullMarked
package dev.tenon.benchmarks;

import org.jspecify.annotations.NullMarked;
