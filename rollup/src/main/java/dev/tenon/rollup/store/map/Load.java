package dev.tenon.rollup.store.map;

/** How much a map holds, or is built to hold. */
public record Load(long entries, long bytes) {
  /** What an entry takes beside its key and value: a tag and two lengths. */
  static final int ENTRY_OVERHEAD_BYTES = 11;

  int meanBytes() {
    return (int) (bytes / Math.max(1, entries));
  }

  Load times(double factor) {
    return new Load((long) (entries * factor), (long) (bytes * factor));
  }

  Load plus(Load other) {
    return new Load(entries + other.entries, bytes + other.bytes);
  }

  Load atLeast(Load other) {
    return new Load(Math.max(entries, other.entries), Math.max(bytes, other.bytes));
  }

  boolean exceeds(Load other) {
    return entries > other.entries || bytes > other.bytes;
  }

  /** The least power of two of segments that keeps each within {@code segment}. */
  int segments(Load segment) {
    long filled = Math.max(entries / segment.entries, bytes / segment.bytes);
    return (int) Long.highestOneBit(Math.max(1, 2 * filled));
  }
}
