package dev.tenon.rollup.store;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.store.log.Changes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Copies out every entry that stays put while it runs, and any version or none of the others. It
 * holds a shard's lock for one segment at a time, and never while writing.
 */
final class FuzzyScan {
  private static final int SLICE_BYTES = 1 << 20;

  private final Iterator<Shard> shards;
  private final Deque<Found> found = new ArrayDeque<>();
  private @Nullable Shard shard;
  private long position;

  FuzzyScan(List<Shard> shards) {
    this.shards = shards.iterator();
  }

  boolean isDone() {
    return found.isEmpty() && position == 0 && !shards.hasNext();
  }

  void copySlice(Changes out) {
    long bytes = 0;
    while (bytes < SLICE_BYTES && !isDone()) {
      if (found.isEmpty()) {
        collectSegment(out);
      } else {
        bytes += copy(found.removeFirst(), out);
      }
    }
  }

  private void collectSegment(Changes out) {
    if (shard == null || position == 0) {
      shard = shards.next();
      shard.introduce(out);
    }
    position = shard.collectSegment(position, found);
  }

  private int copy(Found entry, Changes out) {
    byte[] value = entry.valueFrom(requireNonNull(shard));
    if (value == null) {
      return 0;
    }
    out.put(entry.key(), value);
    return entry.key().length + value.length;
  }
}
