/** A job's plan as EXPLAIN shows it. */
@NullMarked
package dev.tenon.query.explain;

import org.jspecify.annotations.NullMarked;
