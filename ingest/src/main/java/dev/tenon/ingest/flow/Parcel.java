package dev.tenon.ingest.flow;

import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.plan.Exchange;
import dev.tenon.rollup.state.EntryKind;
import dev.tenon.rollup.store.Store;
import dev.tenon.rollup.value.Key;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Changes bound for one stage, sorted into its shards and otherwise in their order. */
final class Parcel {
  private final @Nullable Item[] firsts = new Item[Store.SHARDS];
  private final @Nullable Item[] lasts = new Item[Store.SHARDS];
  private final int[] counts = new int[Store.SHARDS];

  /** Linked, so that parcels are joined and grouped without copying. */
  private static final class Item {
    final Key key;
    final long hash;
    final Change change;
    @Nullable Item next;
    @Nullable List<Change> allOfKey;

    Item(Key key, long hash, Change change) {
      this.key = key;
      this.hash = hash;
      this.change = change;
    }
  }

  record KeyChanges(Key key, List<Change> changes) {}

  void add(Key key, Change change) {
    long hash = Store.hash(key.bytes());
    if (EntryKind.isRow(key.bytes())) {
      add(Store.shardOf(hash), new Item(key, hash, change));
    } else {
      for (int shard = 0; shard < Store.SHARDS; shard++) {
        add(shard, new Item(Exchange.EVERY_SHARD, hash, change));
      }
    }
  }

  private void add(int shard, Item item) {
    append(shard, item, item, 1);
  }

  /** Moves {@code later}'s changes here, after those that are. */
  void addAll(Parcel later) {
    for (int shard = 0; shard < Store.SHARDS; shard++) {
      if (later.counts[shard] > 0) {
        append(shard, later.firsts[shard], later.lasts[shard], later.counts[shard]);
      }
    }
  }

  private void append(int shard, @Nullable Item first, @Nullable Item last, int count) {
    Item tail = lasts[shard];
    if (tail == null) {
      firsts[shard] = first;
    } else {
      tail.next = first;
    }
    lasts[shard] = last;
    counts[shard] += count;
  }

  int count(int shard) {
    return counts[shard];
  }

  /** A shard's changes, gathered by key so that a busy key is read and written once. */
  List<KeyChanges> byKey(int shard) {
    List<Item> leaders = new ArrayList<>(counts[shard]);
    @Nullable Item[] table = new Item[Integer.highestOneBit(counts[shard]) * 4];
    for (Item item = firsts[shard]; item != null; item = item.next) {
      int slot = (int) item.hash & (table.length - 1);
      Item leader;
      while ((leader = table[slot]) != null
          && (leader.hash != item.hash || !leader.key.equals(item.key))) {
        slot = (slot + 1) & (table.length - 1);
      }
      if (leader == null) {
        table[slot] = item;
        leaders.add(item);
      } else {
        if (leader.allOfKey == null) {
          leader.allOfKey = new ArrayList<>(List.of(leader.change));
        }
        leader.allOfKey.add(item.change);
      }
    }
    List<KeyChanges> groups = new ArrayList<>(leaders.size());
    for (Item leader : leaders) {
      List<Change> changes = leader.allOfKey == null ? List.of(leader.change) : leader.allOfKey;
      groups.add(new KeyChanges(leader.key, changes));
    }
    return groups;
  }
}
