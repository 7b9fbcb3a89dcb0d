package dev.tenon.rollup.plan;

import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.store.Store;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a {@link Plan.Index} keeps its postings. Each bucket is one sorted bag. */
public final class IndexBuckets {
  private static final int SHARDS_PER_BUCKET = 4;

  /** A search reads them all, so there are few. */
  public static final List<Key> ALL =
      IntStream.range(0, Store.SHARDS / SHARDS_PER_BUCKET)
          .mapToObj(number -> keyIn(number * SHARDS_PER_BUCKET))
          .toList();

  private IndexBuckets() {}

  /** A bucket lies in the first of its rows' shards, so no two wait for one thread. */
  private static Key keyIn(int shard) {
    return Stream.iterate(0, number -> number + 1)
        .map(number -> Key.of(new IntValue(number)))
        .filter(key -> Store.shardOf(Store.hash(key.bytes())) == shard)
        .findFirst()
        .orElseThrow();
  }

  /** The rows of one shard share a bucket, so a slice of a scan fills few pages, and each well. */
  static @Nullable Key of(Row posting) {
    if (posting.get(Plan.Index.TERM).isMissing()) {
      return null;
    }
    long hash = Store.hash(((ArrayValue) posting.get(Plan.Index.ROW_KEY)).toByteArray());
    return ALL.get(Store.shardOf(hash) / SHARDS_PER_BUCKET);
  }
}
