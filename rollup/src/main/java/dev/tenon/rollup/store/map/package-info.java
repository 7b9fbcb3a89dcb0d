/** One shard's entries: maps that grow by themselves, on the heap or in Chronicle Map. */
@NullMarked
package dev.tenon.rollup.store.map;

import org.jspecify.annotations.NullMarked;
