/** Bytes by key, in sharded maps that a commit log and snapshots make durable. */
@NullMarked
package dev.tenon.rollup.store;

import org.jspecify.annotations.NullMarked;
