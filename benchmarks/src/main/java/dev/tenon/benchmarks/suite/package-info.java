/** The benchmarks, one class each. */
@NullMarked
package dev.tenon.benchmarks.suite;

import org.jspecify.annotations.NullMarked;
