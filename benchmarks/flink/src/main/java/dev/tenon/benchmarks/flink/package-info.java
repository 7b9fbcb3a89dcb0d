/** The peers that are Flink SQL jobs. */
@NullMarked
package dev.tenon.benchmarks.flink;

import org.jspecify.annotations.NullMarked;
