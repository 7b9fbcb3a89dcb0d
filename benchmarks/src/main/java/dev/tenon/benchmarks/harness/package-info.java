/** Processes, topics, timed passes and reports: what every benchmark is made of. */
@NullMarked
package dev.tenon.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
