/** What keeps a node's jobs within its memory. */
@NullMarked
package dev.tenon.ingest.cluster.throttle;

import org.jspecify.annotations.NullMarked;
