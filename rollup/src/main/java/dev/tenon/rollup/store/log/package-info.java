/** The data folder: commit logs, snapshots and backups, and reading them back. */
@NullMarked
package dev.tenon.rollup.store.log;

import org.jspecify.annotations.NullMarked;
