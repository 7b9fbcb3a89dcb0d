/**
 * The runtime for one machine. One thread takes steps; within a step every core works; between
 * steps the state is consistent, and can be committed.
 */
@NullMarked
package dev.tenon.ingest.node;

import org.jspecify.annotations.NullMarked;
