package dev.tenon.rollup.store.map;

/** How much a map holds, or is built to hold. */
public record MapSize(long entries, long bytes) {
  /** What an entry takes beside its key and value: a tag and two lengths. */
  static final int ENTRY_OVERHEAD_BYTES = 11;

  public int meanBytes() {
    return (int) (bytes / Math.max(1, entries));
  }

  MapSize times(double factor) {
    return new MapSize((long) (entries * factor), (long) (bytes * factor));
  }

  MapSize plus(MapSize other) {
    return new MapSize(entries + other.entries, bytes + other.bytes);
  }

  MapSize atLeast(MapSize other) {
    return new MapSize(Math.max(entries, other.entries), Math.max(bytes, other.bytes));
  }

  boolean exceeds(MapSize other) {
    return entries > other.entries || bytes > other.bytes;
  }

  /** The least power of two of segments that keeps each within {@code segment}. */
  int segments(MapSize segment) {
    long filled = Math.max(entries / segment.entries, bytes / segment.bytes);
    return (int) Long.highestOneBit(Math.max(1, 2 * filled));
  }
}
