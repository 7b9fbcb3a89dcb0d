/** The deletes that a cluster still applies while memory is full. */
@NullMarked
package dev.tenon.ingest.cluster.deletes;

import org.jspecify.annotations.NullMarked;
