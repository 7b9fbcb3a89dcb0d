/** Plans: immutable records that say what to compute. Runtimes run them; planners make them. */
@NullMarked
package dev.tenon.rollup.plan;

import org.jspecify.annotations.NullMarked;
