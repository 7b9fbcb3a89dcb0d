package dev.tenon.rollup.store.map;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.concurrent.locks.Lock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A map that moves to a larger {@link FixedMap} as it fills, and to a smaller one when it empties.
 * One thread writes. It remembers the entry that it last sought, since a write of that key comes
 * next.
 */
final class GrowingMap {
  private static final Load SMALLEST = new Load(64, 16 << 10);
  private static final long SHRINKS_FROM_BYTES = 2 << 20;

  private final MapFactory factory;
  private final double stagger;
  private final Lock exclusion;

  private final Latches latches = new Latches();
  private volatile FixedMap map;
  private Load capacity;
  private @Nullable HashedKey soughtKey;
  private @Nullable Stored sought;
  private long entries;
  private long bytes;

  private long peakBytes;

  /**
   * @param stagger from 0 to 1, and different for maps that fill together, so they move in turn
   * @param exclusion keeps readers out; reentrant
   */
  GrowingMap(MapFactory factory, double stagger, Lock exclusion) {
    this.factory = factory;
    this.stagger = stagger;
    this.exclusion = exclusion;
    capacity = SMALLEST.times(Math.pow(4, stagger));
    map = new HeapMap(SMALLEST);
  }

  /** For readers that keep the writer out. */
  FixedMap current() {
    return map;
  }

  /** A copy of an entry, for a reader that does not. */
  @Nullable Content peek(HashedKey key) {
    while (true) {
      FixedMap seen = map;
      synchronized (latches.of(seen, key)) {
        if (seen.equals(map)) {
          Stored entry = seen.find(key);
          return entry == null ? null : new Content(entry.tag(), entry.value());
        }
      }
    }
  }

  Load load() {
    return new Load(entries, bytes);
  }

  long residentBytes() {
    return map.residentBytes();
  }

  /** The writer's way to find an entry. */
  @Nullable Stored seek(byte[] key) {
    if (soughtKey == null || !Arrays.equals(soughtKey.bytes(), key)) {
      if (entries > 2 * capacity.entries() || bytes > 2 * capacity.bytes()) {
        growIfFull(() -> 0);
      }
      soughtKey = HashedKey.of(key);
      sought = map.find(soughtKey);
    }
    return sought;
  }

  /** The key last sought, whose entry is about to change. */
  private HashedKey takeSoughtKey() {
    HashedKey key = requireNonNull(soughtKey);
    soughtKey = null;
    return key;
  }

  void put(byte[] key, Content content) {
    Stored former = seek(key);
    int bytesBefore = former == null ? 0 : sizeOf(key, former.valueLength());
    HashedKey hashed = takeSoughtKey();
    synchronized (latches.of(map, hashed)) {
      map.put(hashed, former, content);
    }
    entries += former == null ? 1 : 0;
    bytes += sizeOf(key, content.length()) - bytesBefore;

    peakBytes = Math.max(peakBytes, bytes);
  }

  void remove(byte[] key) {
    Stored former = seek(key);
    if (former != null) {
      entries--;
      bytes -= sizeOf(key, former.valueLength());
      HashedKey hashed = takeSoughtKey();
      synchronized (latches.of(map, hashed)) {
        map.remove(hashed);
      }
    }
  }

  private static int sizeOf(byte[] key, int valueLength) {
    return key.length + valueLength + Load.ENTRY_OVERHEAD_BYTES;
  }

  /**
   * @param entriesToCome at most how many are known to be on their way
   */
  void growIfFull(LongSupplier entriesToCome) {
    if (load().exceeds(capacity)) {
      moveTo(
          factory.spareCapacityIsFree()
              ? Foresight.capacityAfter(load(), entriesToCome.getAsLong())
              : load().times(2));
    }
  }

  void shrinkIfMostlyEmpty() {
    if (peakBytes > SHRINKS_FROM_BYTES && bytes < peakBytes / 3) {
      moveTo(load().times(2).atLeast(capacity.times(0.125)));
    }
  }

  void reserve(Load expected) {
    if (expected.exceeds(capacity)) {
      moveTo(expected.atLeast(load()).times(1.25 + stagger));
    }
  }

  /** Grows before a batch, and not in the middle of it, when there would be more to move. */
  void makeRoomFor(Load batch) {
    Load expected = load().plus(batch);
    if (expected.exceeds(capacity)) {
      moveTo(expected.times(2));
    }
  }

  /** Frees everything, and leaves an empty map. */
  void clear() {
    entries = 0;
    bytes = 0;
    install(new HeapMap(SMALLEST), SMALLEST);
  }

  /** Readers go on in the old map while the new one fills, unless the caller has shut them out. */
  private void moveTo(Load wanted) {
    Load newCapacity = wanted.atLeast(SMALLEST);
    FixedMap next = factory.create(newCapacity);
    try {
      for (int segment = 0; segment < map.segments(); segment++) {
        map.forEach(segment, entry -> copy(entry, next));
      }
    } catch (RuntimeException | Error e) {
      next.close();
      throw e;
    }
    install(next, newCapacity);
  }

  private static void copy(Stored entry, FixedMap target) {
    target.put(HashedKey.of(entry.key()), null, new Content(entry.tag(), entry.value()));
  }

  private void install(FixedMap next, Load newCapacity) {
    FixedMap old = map;
    exclusion.lock();
    try {
      map = next;
    } finally {
      exclusion.unlock();
    }
    capacity = newCapacity;
    soughtKey = null;

    peakBytes = bytes;
    latches.awaitHolders();
    old.close();
  }
}
