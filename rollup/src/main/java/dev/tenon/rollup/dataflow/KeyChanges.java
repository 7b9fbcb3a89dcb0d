package dev.tenon.rollup.dataflow;

import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.store.Store;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A batch's changes to one key. Usually there is one, which needs no list. */
final class KeyChanges {

  private final Key key;
  private final long hash;
  private final Change first;
  private @Nullable List<Change> all;
  private byte @Nullable [] cursor;

  KeyChanges(Key key, long hash, Change first) {
    this.key = key;
    this.hash = hash;
    this.first = first;
  }

  /**
   * @param cursor where the operator is to resume, or null if it has not seen the changes
   */
  static KeyChanges of(Key key, List<Change> changes, byte @Nullable [] cursor) {
    KeyChanges group = new KeyChanges(key, Store.hash(key.bytes()), changes.get(0));
    group.all = changes;
    group.cursor = cursor;
    return group;
  }

  byte @Nullable [] cursor() {
    return cursor;
  }

  Key key() {
    return key;
  }

  long hash() {
    return hash;
  }

  List<Change> changes() {
    return all == null ? List.of(first) : all;
  }

  boolean onlyDeletes() {
    return changes().stream().allMatch(change -> change.after() == null);
  }

  void append(KeyChanges later) {
    if (all == null) {
      all = new ArrayList<>(4);
      all.add(first);
    }
    all.add(later.first);
  }

  @Nullable Change second() {
    return all == null || all.size() < 2 ? null : all.get(1);
  }

  Change first() {
    return first;
  }
}
