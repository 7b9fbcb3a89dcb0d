package dev.tenon.rollup.dataflow;

import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.plan.Exchange;
import dev.tenon.rollup.state.EntryKind;
import dev.tenon.rollup.store.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** Changes bound for one stage, sorted into its shards and otherwise in their order. */
final class ExchangeBatch {
  private static final long EVERY_SHARD_HASH = Store.hash(Exchange.EVERY_SHARD.bytes());

  private final int[] counts;
  private final List<List<KeyChanges>> shards;

  /** Batches appended to this one. They are not copied: each shard's task collects its own part. */
  private final List<ExchangeBatch> later = new ArrayList<>(0);

  ExchangeBatch(int shardCount) {
    counts = new int[shardCount];
    shards = new ArrayList<>(Collections.nCopies(shardCount, List.of()));
  }

  void add(Key key, Change change) {
    long hash = Store.hash(key.bytes());
    if (EntryKind.isRow(key.bytes())) {
      addTo(Store.partOf(hash, counts.length), new KeyChanges(key, hash, change));
    } else {
      for (int shard = 0; shard < counts.length; shard++) {
        addTo(shard, new KeyChanges(Exchange.EVERY_SHARD, EVERY_SHARD_HASH, change));
      }
    }
  }

  /** Puts a task's changes after those that are here. */
  void append(ExchangeBatch next) {
    later.add(next);
    Arrays.setAll(counts, shard -> counts[shard] + next.counts[shard]);
  }

  private void addTo(int shard, KeyChanges change) {
    if (counts[shard]++ == 0) {
      shards.set(shard, new ArrayList<>(16));
    }
    shards.get(shard).add(change);
  }

  void forEach(Consumer<Change> action) {
    for (int shard = 0; shard < counts.length; shard++) {
      inOrder(shard).forEach(group -> group.changes().forEach(action));
    }
  }

  int count() {
    return Arrays.stream(counts).sum();
  }

  int count(int shard) {
    return counts[shard];
  }

  private List<KeyChanges> inOrder(int shard) {
    List<KeyChanges> all = new ArrayList<>(count(shard));
    all.addAll(shards.get(shard));
    later.forEach(batch -> all.addAll(batch.shards.get(shard)));
    return all;
  }

  /** A shard's changes, gathered by key so that a busy key is read and written once. */
  List<KeyChanges> byKey(int shard) {
    List<KeyChanges> all = inOrder(shard);
    // The hashes are read in a loop of their own, so that their cache misses overlap.
    long[] hashes = new long[all.size()];
    for (int i = 0; i < hashes.length; i++) {
      hashes[i] = all.get(i).hash();
    }
    List<KeyChanges> firsts = new ArrayList<>(all.size());
    int[] table = new int[Integer.highestOneBit(all.size()) * 4];
    for (int i = 0; i < hashes.length; i++) {
      int slot = (int) hashes[i] & (table.length - 1);
      int first;
      while ((first = table[slot] - 1) >= 0
          && (hashes[first] != hashes[i] || !all.get(first).key().equals(all.get(i).key()))) {
        slot = (slot + 1) & (table.length - 1);
      }
      if (first < 0) {
        table[slot] = i + 1;
        // A broadcast change goes first, so that every key of the batch sees it.
        firsts.add(
            hashes[i] == EVERY_SHARD_HASH && all.get(i).key().equals(Exchange.EVERY_SHARD)
                ? 0
                : firsts.size(),
            all.get(i));
      } else {
        all.get(first).append(all.get(i));
      }
    }
    return firsts;
  }
}
