/** Seeded data, and what a correct contender makes of it. */
@NullMarked
package dev.tenon.benchmarks.workload;

import org.jspecify.annotations.NullMarked;
