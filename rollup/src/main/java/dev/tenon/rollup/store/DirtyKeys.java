package dev.tenon.rollup.store;

import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.bytes.Prefetch;
import dev.tenon.rollup.store.log.ChangeSink;
import dev.tenon.rollup.store.map.EntryTable;
import dev.tenon.rollup.store.map.HashedKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Which of a shard's entries have yet to be copied to the log. An entry's stamp, the {@link Epoch}
 * in which it last changed, tells whether its key is listed yet, so no set is needed. Once much of
 * the shard is dirty the list is dropped, since scanning for new stamps is then faster than looking
 * up each key.
 */
final class DirtyKeys {
  /** What copying an entry costs besides its bytes, in bytes. */
  static final int ENTRY_COST_BYTES = 64;

  private static final int LOOK_COST_BYTES = 4;
  private static final int SWEEP_FROM_ONE_IN = 4;

  /** The keys that were deleted in one epoch. */
  private static final class Deletes {
    final long stamp;
    final ByteWriter keys = new ByteWriter();
    int copiedBytes;

    Deletes(long stamp) {
      this.stamp = stamp;
    }
  }

  /** The entries whose stamps are in a range. */
  private static final class Writes {
    final long firstStamp;
    final long lastStamp;

    /** Null if they are found by a sweep. */
    @Nullable ByteWriter keys;

    long count;

    /** Where copying goes on: a byte of the list, or a position in the table. */
    long cursor;

    Writes(long firstStamp, long lastStamp, @Nullable ByteWriter keys) {
      this.firstStamp = firstStamp;
      this.lastStamp = lastStamp;
      this.keys = keys;
    }

    boolean has(long stamp) {
      return firstStamp <= stamp && stamp <= lastStamp;
    }
  }

  /**
   * Deletes leave no stamp, so they are kept until durable, to be written again if a sync fails.
   */
  private final Deque<Deletes> deletes = new ArrayDeque<>(0);

  private final Deque<Writes> writes = new ArrayDeque<>(0);
  private final EntryTable table;
  private long latestStamp;
  private boolean hasUncopied;

  DirtyKeys(EntryTable table) {
    this.table = table;
  }

  /** Notes an entry's first change in an epoch, and returns whether its key is listed. */
  boolean written(byte[] key, long stamp) {
    if (writes.isEmpty() || writes.getLast().lastStamp != stamp) {
      writes.add(new Writes(stamp, stamp, new ByteWriter()));
    }
    Writes latest = writes.getLast();
    if (latest.keys != null) {
      latest.keys.writeSized(key);
      if (++latest.count * SWEEP_FROM_ONE_IN > table.load().entries()) {
        latest.keys = null;
      }
    }
    latestStamp = stamp;
    hasUncopied = true;
    return latest.keys != null;
  }

  void deleted(byte[] key, long stamp) {
    if (deletes.isEmpty() || deletes.getLast().stamp != stamp) {
      deletes.add(new Deletes(stamp));
    }
    deletes.getLast().keys.writeSized(key);
    latestStamp = stamp;
    hasUncopied = true;
  }

  boolean hasUncopied() {
    return hasUncopied;
  }

  /** What was copied after that commit is lost, and is to be copied again. */
  void startAgain(long since) {
    writes.clear();
    hasUncopied = latestStamp > since;
    if (hasUncopied) {
      writes.add(new Writes(since + 1, latestStamp, null));
      deletes.stream().filter(some -> some.stamp > since).forEach(some -> some.copiedBytes = 0);
    }
  }

  /**
   * Copies the changes of the epochs up to that one, which must all have ended. An entry that has
   * changed again is left to its later epoch. Returns false if the budget ended first.
   */
  boolean copy(long lastStamp, Budget budget, ChangeSink out) {
    // A key that came and went is listed once for each time.
    Set<HashedKey> deleted = new HashSet<>();
    for (Deletes some : deletes) {
      if (some.stamp <= lastStamp && !copy(some, deleted, budget, out)) {
        return false;
      }
    }
    while (!writes.isEmpty() && writes.getFirst().lastStamp <= lastStamp) {
      Writes oldest = writes.getFirst();
      if (!(oldest.keys == null
          ? sweep(oldest, budget, out)
          : copyListed(oldest, oldest.keys, deleted, budget, out))) {
        return false;
      }
      writes.removeFirst();
    }
    hasUncopied = latestStamp > lastStamp;
    return true;
  }

  private boolean copy(Deletes some, Set<HashedKey> deleted, Budget budget, ChangeSink out) {
    ByteReader list = new ByteReader(some.keys.array(), some.copiedBytes, some.keys.size());
    while (list.hasMore() && !budget.isSpent()) {
      long bytes = 0;
      for (HashedKey key : nextPrefetched(list)) {
        bytes += ENTRY_COST_BYTES + key.bytes().length;
        if (deleted.add(key) && !table.has(key)) {
          out.delete(key.bytes());
        }
      }
      budget.spend(0, bytes);
    }
    some.copiedBytes = list.position();
    return !list.hasMore();
  }

  private boolean copyListed(
      Writes some, ByteWriter keys, Set<HashedKey> deleted, Budget budget, ChangeSink out) {
    Set<HashedKey> revived = new HashSet<>();
    ByteReader list = new ByteReader(keys.array(), (int) some.cursor, keys.size());
    while (list.hasMore() && !budget.isSpent()) {
      Copier copier = new Copier(out);
      for (HashedKey key : nextPrefetched(list)) {
        if (deleted.isEmpty() || !deleted.contains(key) || revived.add(key)) {
          table.visit(key, some::has, copier);
        }
      }
      budget.spend(0, copier.bytes);
    }
    some.cursor = list.position();
    return !list.hasMore();
  }

  private boolean sweep(Writes some, Budget budget, ChangeSink out) {
    while (!budget.isSpent()) {
      Copier copier = new Copier(out);
      LongPredicate isDue =
          stamp -> {
            copier.bytes += LOOK_COST_BYTES;
            return some.has(stamp);
          };
      // Much has changed, and so left holes. The copy needs the segment in the cache anyway.
      table.trimSegment(some.cursor);
      some.cursor = table.visitSegment(some.cursor, isDue, copier);
      budget.spend(0, copier.bytes);
      if (some.cursor == 0) {
        return true;
      }
    }
    return false;
  }

  private static final class Copier implements Consumer<EntryTable.Visited> {
    private final ChangeSink out;
    long bytes;

    Copier(ChangeSink out) {
      this.out = out;
    }

    @Override
    public void accept(EntryTable.Visited entry) {
      byte[] key = entry.key();
      out.put(key, entry::writeValueTo);
      bytes += ENTRY_COST_BYTES + key.length + entry.valueLength();
    }
  }

  private List<HashedKey> nextPrefetched(ByteReader list) {
    List<HashedKey> keys = new ArrayList<>(Prefetch.BATCH);
    while (list.hasMore() && keys.size() < Prefetch.BATCH) {
      keys.add(HashedKey.of(list.readSized()));
    }
    long[] hashes = new long[keys.size()];
    Arrays.setAll(hashes, i -> keys.get(i).hash());
    table.prefetch(hashes);
    return keys;
  }

  boolean keepsDeletes() {
    return !deletes.isEmpty();
  }

  /** Starts afresh after a cut. */
  void reset(long durableCommit) {
    writes.clear();
    hasUncopied = false;
    while (!deletes.isEmpty() && deletes.getFirst().stamp <= durableCommit) {
      deletes.removeFirst();
    }
  }
}
