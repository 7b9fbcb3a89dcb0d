/** Runs a query's plan as cursors that pull rows from each other, within its limits. */
@NullMarked
package dev.tenon.query.execution;

import org.jspecify.annotations.NullMarked;
