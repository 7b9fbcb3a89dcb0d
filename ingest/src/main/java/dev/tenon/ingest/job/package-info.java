/** A running job: its inputs and their positions, its dead letters, and its output. */
@NullMarked
package dev.tenon.ingest.job;

import org.jspecify.annotations.NullMarked;
