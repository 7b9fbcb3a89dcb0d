package dev.tenon.rollup.store.map;

import java.util.stream.Stream;

/**
 * Monitors for a map's segments, each held while one entry is copied in or out, with any compaction
 * that needs. A lookup thus waits for the writer only if both are in the same segment at the same
 * moment.
 */
final class Latches {
  private static final int COUNT = 32;

  private final Object[] monitors = Stream.generate(Object::new).limit(COUNT).toArray();

  Object of(FixedMap map, HashedKey key) {
    return monitors[(int) key.hash() & (map.segments() - 1) & (COUNT - 1)];
  }

  /** Returns once all who hold a latch now have let go of it. */
  void awaitHolders() {
    for (Object monitor : monitors) {
      synchronized (monitor) {
        // Acquiring the monitor is all that is needed.
      }
    }
  }
}
