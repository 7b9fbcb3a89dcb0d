package dev.tenon.rollup.store.map;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.bytes.Prefetch;
import dev.tenon.rollup.thread.Futures;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A map that moves to a larger {@link FixedMap} as it fills, and to a smaller one when it empties.
 * A large one moves a segment at a time, so no write waits long. One thread writes. It remembers
 * the entry that it last sought, since a write of that key comes next.
 */
final class GrowingMap {
  private static final MapSize SMALLEST = new MapSize(64, 16 << 10);
  private static final MapSize MOVED_AT_ONCE = new MapSize(512, 256 << 10);
  private static final long SHRINKS_FROM_BYTES = 2 << 20;
  private static final long TRIMMED_FROM_BYTES = 8 << 20;
  private static final long MOVED_BEFORE_A_BATCH_BYTES = 4 << 20;

  /** A move that writes drive is over when the map has grown by a third. */
  private static final int MOVED_PER_ADDED = 3;

  /** A map works until it holds this many times its capacity. */
  private static final int MOST_OVERLOAD = 2;

  private final MapFactory factory;
  private final double stagger;
  private final Lock exclusion;
  private final Latches latches = new Latches();
  private volatile Maps maps;
  private MapSize capacity;
  private @Nullable Move move;
  private @Nullable HashedKey soughtKey;
  private @Nullable EntryView sought;
  private long entries;
  private long bytes;
  private long peakBytes;

  /** Keys whose {@link HashedKey#position} is below the boundary are in {@code next}. */
  private record Maps(FixedMap first, @Nullable FixedMap next, long boundary) {
    Maps(FixedMap only) {
      this(only, null, 0);
    }

    FixedMap at(long position) {
      return next != null && Long.compareUnsigned(position, boundary) < 0 ? next : first;
    }

    FixedMap of(HashedKey key) {
      return next == null ? first : at(key.position());
    }
  }

  private static final class Move {
    final MapSize capacity;
    final CompletableFuture<FixedMap> target;

    /** The load from which growth counts, once the target is there. */
    @Nullable MapSize start;

    int movedSegments;

    Move(MapSize capacity, CompletableFuture<FixedMap> target) {
      this.capacity = capacity;
      this.target = target;
    }
  }

  /**
   * @param stagger from 0 to 1, and different for maps that fill together, so they move in turn
   * @param exclusion keeps readers out; reentrant
   */
  GrowingMap(MapFactory factory, double stagger, Lock exclusion) {
    this.factory = factory;
    this.stagger = stagger;
    this.exclusion = exclusion;
    capacity = SMALLEST.times(Math.pow(4, stagger));
    maps = new Maps(new HeapMap(SMALLEST));
  }

  /** For readers that keep the writer out. */
  @Nullable EntryView find(HashedKey key) {
    return maps.of(key).find(key);
  }

  void prefetch(long[] hashes) {
    Maps now = maps;
    int entryBytes = load().meanBytes();
    if (now.next == null) {
      now.first.prefetch(hashes, entryBytes);
    } else {
      for (FixedMap map : List.of(now.first, now.next)) {
        map.prefetch(
            Arrays.stream(hashes).filter(hash -> now.at(Long.reverse(hash)).equals(map)).toArray(),
            entryBytes);
      }
    }
  }

  /**
   * Prefetches a key in each of some maps of one factory, beside their writers. It takes no latch,
   * since each would wait for the cache misses before it.
   */
  static void prefetchEach(GrowingMap[] owners, long[] hashes, int entryBytes) {
    owners[0].factory.visit(
        () -> {
          FixedMap[] found = new FixedMap[hashes.length];
          Arrays.setAll(found, i -> owners[i].maps.at(Long.reverse(hashes[i])));
          long sum = 0;
          for (int i = 0; i < found.length; i++) {
            sum += found[i].touchSlot(hashes[i]);
          }
          for (int i = 0; i < found.length; i++) {
            sum += found[i].touchEntry(hashes[i], entryBytes);
          }
          Prefetch.keep(sum);
        });
  }

  /** Visits the segment that covers a position, and returns where the next starts. */
  long visitSegment(long position, Consumer<EntryView> visitor) {
    Maps now = maps;
    FixedMap map = now.at(position);
    long end = visitSegment(map, position, visitor);
    boolean passesBoundary =
        map.equals(now.next) && Long.compareUnsigned(end - 1, now.boundary) >= 0;
    return passesBoundary ? now.boundary : end;
  }

  private static long visitSegment(FixedMap map, long position, Consumer<EntryView> visitor) {
    map.forEach(segmentAt(map, position), visitor);
    return (position | ~Long.reverse(map.segments() - 1L)) + 1;
  }

  /** For the writer. A small map has too little to give back. */
  void trimSegment(long position) {
    if (bytes < TRIMMED_FROM_BYTES || move != null) {
      return;
    }
    FixedMap map = maps.first;
    soughtKey = null;
    exclusion.lock();
    try {
      synchronized (latches.of(map, HashedKey.firstAt(position))) {
        map.trim(segmentAt(map, position));
      }
    } finally {
      exclusion.unlock();
    }
  }

  private static int segmentAt(FixedMap map, long position) {
    return (int) Long.reverse(position) & (map.segments() - 1);
  }

  /** A copy of an entry, for a reader that runs beside the writer. */
  @Nullable EntryValue peek(HashedKey key) {
    while (true) {
      FixedMap seen = maps.of(key);
      synchronized (latches.of(seen, key)) {
        if (seen.equals(maps.of(key))) {
          EntryView entry = seen.find(key);
          return entry == null ? null : new EntryValue(entry.tag(), entry.value());
        }
      }
    }
  }

  MapSize load() {
    return new MapSize(entries, bytes);
  }

  /** The most bytes that it has held since it last shrank. Their memory is still in use. */
  long peakBytes() {
    return peakBytes;
  }

  /** In a move it counts only the old map, so that growing does not seem to pass a limit. */
  long residentBytes() {
    return maps.first.residentBytes();
  }

  /** The writer's way to find an entry. */
  @Nullable EntryView seek(byte[] key) {
    if (soughtKey == null || !Arrays.equals(soughtKey.bytes(), key)) {
      if (move != null) {
        keepPace(move);
      } else if (isOverloaded()) {
        growIfFull(() -> 0);
      }
      soughtKey = HashedKey.of(key);
      sought = find(soughtKey);
    }
    return sought;
  }

  private boolean isOverloaded() {
    return entries > MOST_OVERLOAD * capacity.entries() || bytes > MOST_OVERLOAD * capacity.bytes();
  }

  /** The key last sought, whose entry is about to change. */
  private HashedKey takeSoughtKey() {
    HashedKey key = requireNonNull(soughtKey);
    soughtKey = null;
    return key;
  }

  void put(byte[] key, EntryValue content) {
    EntryView former = seek(key);
    int bytesBefore = former == null ? 0 : sizeOf(key, former.valueLength());
    HashedKey hashed = takeSoughtKey();
    FixedMap map = maps.of(hashed);
    synchronized (latches.of(map, hashed)) {
      map.put(hashed, former, content);
    }
    entries += former == null ? 1 : 0;
    bytes += sizeOf(key, content.length()) - bytesBefore;
    peakBytes = Math.max(peakBytes, bytes);
  }

  void remove(byte[] key) {
    EntryView former = seek(key);
    if (former != null) {
      entries--;
      bytes -= sizeOf(key, former.valueLength());
      HashedKey hashed = takeSoughtKey();
      FixedMap map = maps.of(hashed);
      synchronized (latches.of(map, hashed)) {
        map.remove(hashed);
      }
    }
  }

  private static int sizeOf(byte[] key, int valueLength) {
    return key.length + valueLength + MapSize.ENTRY_OVERHEAD_BYTES;
  }

  /**
   * @param entriesToCome about how many new ones are on their way
   */
  void growIfFull(LongSupplier entriesToCome) {
    if (move == null && load().exceeds(capacity)) {
      beginMove(
          factory.spareCapacityIsFree()
              ? GrowthPolicy.capacityAfter(load(), capacity, entriesToCome.getAsLong())
              : load().times(2));
    }
  }

  /** After a write. A small map is left alone, since it may be about to fill again. */
  void shrinkIfMostlyEmpty() {
    if (move == null && peakBytes > SHRINKS_FROM_BYTES && bytes < peakBytes / 3) {
      beginMove(load().times(2).atLeast(capacity.times(0.125)));
    }
  }

  /** Gives back the memory of what it held once, if it now holds less than that share of it. */
  void shrinkIfBelow(double shareOfPeak) {
    if (move == null && bytes < shareOfPeak * peakBytes && !(maps.first instanceof HeapMap)) {
      MapSize roomy = load().times(2);
      beginMove(roomy.exceeds(capacity) ? capacity : roomy);
    }
  }

  /** Makes room at once. */
  void reserve(MapSize expected) {
    finishMove();
    if (expected.exceeds(capacity)) {
      beginMove(expected.atLeast(load()).times(1.25 + stagger));
      finishMove();
    }
  }

  /** Grows before a batch, since growing in the middle of it would copy more entries. */
  void makeRoomFor(MapSize batch) {
    MapSize expected = load().plus(batch);
    boolean isCheapToMove = bytes < MOVED_BEFORE_A_BATCH_BYTES;
    if (isCheapToMove) {
      finishMove();
    }
    if (move == null && expected.exceeds(capacity)) {
      beginMove(expected.times(2));
    }
    if (isCheapToMove) {
      finishMove();
    }
  }

  /** Frees everything, and leaves an empty map. */
  void clear() {
    Move unfinished = move;
    entries = 0;
    bytes = 0;
    peakBytes = 0;
    install(new HeapMap(SMALLEST), SMALLEST);
    if (unfinished != null) {
      var unused = unfinished.target.thenAccept(FixedMap::close);
    }
  }

  boolean isMoving() {
    return move != null;
  }

  /** Moves one segment if it can do so now, and returns whether it did. */
  boolean moveSome() {
    Move current = move;
    if (current == null || !current.target.isDone()) {
      return false;
    }
    moveSegment(current);
    return true;
  }

  private void beginMove(MapSize wanted) {
    boolean fitsHeap = !wanted.exceeds(SMALLEST);
    MapSize next = wanted.atLeast(SMALLEST);
    Move begun =
        new Move(
            next,
            fitsHeap ? CompletableFuture.completedFuture(new HeapMap(next)) : factory.create(next));
    move = begun;
    if (begun.target.isDone() && !load().exceeds(MOVED_AT_ONCE)) {
      finishMove();
    }
  }

  private void keepPace(Move current) {
    if (current.start == null) {
      if (!current.target.isDone() && !isOverloaded()) {
        return;
      }
      current.start = load().atLeast(SMALLEST);
    }
    double growth =
        Math.max((double) entries / current.start.entries(), (double) bytes / current.start.bytes())
            - 1;
    double due = MOVED_PER_ADDED * growth * maps.first.segments();
    while (move != null && current.movedSegments + stagger < due) {
      moveSegment(current);
    }
  }

  private void finishMove() {
    while (move != null) {
      moveSegment(move);
    }
  }

  private void moveSegment(Move current) {
    FixedMap target = awaitTarget(current);
    soughtKey = null;
    exclusion.lock();
    try {
      long end = visitSegment(maps.first, maps.boundary, entry -> copy(entry, target));
      current.movedSegments++;
      if (end == 0 || entries == 0) {
        install(target, current.capacity);
      } else {
        maps = new Maps(maps.first, target, end);
      }
    } finally {
      exclusion.unlock();
    }
  }

  private FixedMap awaitTarget(Move current) {
    try {
      return Futures.join(current.target);
    } catch (RuntimeException failure) {
      move = null;
      throw failure;
    }
  }

  private void copy(EntryView entry, FixedMap target) {
    HashedKey key = HashedKey.of(entry.key());
    synchronized (latches.of(target, key)) {
      target.put(key, null, new EntryValue(entry.tag(), entry.value()));
    }
  }

  private void install(FixedMap next, MapSize newCapacity) {
    FixedMap old = maps.first;
    MapSize oldCapacity = capacity;
    exclusion.lock();
    try {
      maps = new Maps(next);
    } finally {
      exclusion.unlock();
    }
    capacity = newCapacity;
    move = null;
    soughtKey = null;
    peakBytes = newCapacity.exceeds(oldCapacity) ? peakBytes : bytes;
    latches.awaitHolders();
    factory.awaitVisitors();
    factory.close(old, oldCapacity);
  }
}
