package dev.tenon.rollup.dataflow;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.state.EntryKind;
import dev.tenon.rollup.store.Shard;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The changes that a stage has taken and not finished, oldest first. They come from one slice, so
 * they fit the heap. A commit stores them with the state, cut into pieces:
 *
 * <pre>
 * for each key: sized key | byte 1 and the sized cursor, or byte 0 | varint count | each change
 * </pre>
 */
final class Backlog {
  private static final int PIECE_BYTES = 64 << 10;

  private static final byte[] CHANGES = {};
  private static final byte[] RESULTS = {1};

  private final Shard shard;

  /** Ends the keys of its pieces, since a shard may hold two backlogs. */
  private final byte[] suffix;

  private final Deque<KeyChanges> groups = new ArrayDeque<>(0);
  private int storedPieces;
  private boolean isUnsaved;

  static Backlog ofChanges(Shard shard) {
    return new Backlog(shard, CHANGES);
  }

  /** For an {@link Outlet}. */
  static Backlog ofResults(Shard shard) {
    return new Backlog(shard, RESULTS);
  }

  private Backlog(Shard shard, byte[] suffix) {
    this.shard = shard;
    this.suffix = suffix;
    ByteWriter stored = new ByteWriter();
    for (byte[] piece; (piece = shard.get(pieceKey(storedPieces))) != null; storedPieces++) {
      stored.writeBytes(piece);
    }
    for (ByteReader in = new ByteReader(stored.toByteArray()); in.hasMore(); ) {
      groups.add(read(in));
    }
  }

  boolean isEmpty() {
    return groups.isEmpty();
  }

  boolean onlyDeletes() {
    return groups.stream().allMatch(KeyChanges::onlyDeletes);
  }

  boolean hasAny(Predicate<KeyChanges> test) {
    return groups.stream().anyMatch(test);
  }

  long sum(ToLongFunction<KeyChanges> figure) {
    return groups.stream().mapToLong(figure).sum();
  }

  void add(KeyChanges group) {
    groups.addLast(group);
    isUnsaved = true;
  }

  /**
   * Works from the oldest on, until the budget is spent or a key stays unfinished.
   *
   * @param work returns what is left of a key's changes, if anything
   */
  void work(BooleanSupplier hasBudget, Function<KeyChanges, List<KeyChanges>> work) {
    while (!groups.isEmpty() && hasBudget.getAsBoolean()) {
      isUnsaved = true;
      List<KeyChanges> left = work.apply(groups.removeFirst());
      if (!left.isEmpty()) {
        for (int i = left.size() - 1; i >= 0; i--) {
          groups.addFirst(left.get(i));
        }
        return;
      }
    }
  }

  /** Puts each stuck key's deletes first, and returns whether any key can then go on. */
  boolean liftDeletes(StuckKeys stuck) {
    Map<Key, List<KeyChanges>> byKey = new LinkedHashMap<>();
    groups.forEach(
        group -> byKey.computeIfAbsent(group.key(), key -> new ArrayList<>(1)).add(group));
    groups.clear();
    boolean canGoOn = false;
    for (List<KeyChanges> ofKey : byKey.values()) {
      List<KeyChanges> sorted = stuck.withDeletesFirst(ofKey);
      isUnsaved |= sorted != null;
      canGoOn |= sorted != null || !StuckKeys.isStuck(ofKey.get(0));
      groups.addAll(sorted != null ? sorted : ofKey);
    }
    return canGoOn;
  }

  /** As {@link #work}, but it passes over the stuck keys, and goes on past an unfinished one. */
  void workAroundStuckKeys(BooleanSupplier hasBudget, Function<KeyChanges, List<KeyChanges>> work) {
    isUnsaved = true;
    Set<Key> unfinished = new HashSet<>();
    for (int count = groups.size(); count > 0; count--) {
      KeyChanges group = groups.removeFirst();
      boolean waits =
          unfinished.contains(group.key()) || StuckKeys.isStuck(group) || !hasBudget.getAsBoolean();
      for (KeyChanges left : waits ? List.of(group) : work.apply(group)) {
        unfinished.add(left.key());
        groups.addLast(left);
      }
    }
  }

  void save() {
    if (isUnsaved && (storedPieces > 0 || !groups.isEmpty())) {
      ByteWriter all = new ByteWriter();
      groups.forEach(group -> write(group, all));
      shard.write(() -> store(all));
    }
    isUnsaved = false;
  }

  private void store(ByteWriter all) {
    int pieces = 0;
    ByteWriter piece = new ByteWriter();
    for (int start = 0; start < all.size(); start += PIECE_BYTES) {
      piece.clear();
      piece.writeBytes(all.array(), start, Math.min(PIECE_BYTES, all.size() - start));
      shard.put(pieceKey(pieces++), piece);
    }
    IntStream.range(pieces, storedPieces).forEach(stale -> shard.delete(pieceKey(stale)));
    storedPieces = pieces;
  }

  private byte[] pieceKey(int number) {
    return EntryKind.BACKLOG.key(number, suffix);
  }

  private static void write(KeyChanges group, ByteWriter out) {
    out.writeSized(group.key().bytes());
    byte[] cursor = group.cursor();
    out.writeByte(cursor == null ? 0 : 1);
    if (cursor != null) {
      out.writeSized(cursor);
    }
    out.writeVarint(group.changes().size());
    group.changes().forEach(change -> change.writeTo(out));
  }

  private static KeyChanges read(ByteReader in) {
    Key key = Key.ofBytes(in.readSized());
    byte[] cursor = in.readByte() == 0 ? null : in.readSized();
    List<Change> changes = Stream.generate(() -> Change.read(in)).limit(in.readCount()).toList();
    return KeyChanges.of(key, changes, cursor);
  }
}
