package dev.tenon.rollup.store.map;

/**
 * How large a full map's successor is, where capacity costs only its index until it is touched. A
 * move copies every entry, so a map that knows its inputs' backlog makes room for all of it.
 */
final class Foresight {
  /** Strides are shorter from this size. */
  private static final long LARGE_BYTES = 16 << 20;

  /** A map of fewer entries does not yet tell whether the records to come have new keys. */
  private static final long LEAST_ENTRIES = 32;

  /** If they do not after all, the index is wasted: at most 2 MB, or half of what the map holds. */
  private static final long WASTE_ALLOWED_BYTES = 2 << 20;

  private static final int INDEX_BYTES_PER_ENTRY = 16;

  /** Shards are filled unevenly. */
  private static final double MARGIN = 1.125;

  private Foresight() {}

  /**
   * @param entriesToCome at most how many are known to be on their way
   */
  static Load capacityAfter(Load held, long entriesToCome) {
    double usualStride = held.bytes() < LARGE_BYTES ? 8 : 4;
    if (held.entries() < LEAST_ENTRIES) {
      return held.times(usualStride);
    }
    long affordable = Math.max(WASTE_ALLOWED_BYTES, held.bytes() / 2) / INDEX_BYTES_PER_ENTRY;
    long foreseen = Math.min(affordable, held.entries() + entriesToCome);
    return held.times(Math.max(usualStride, MARGIN * foreseen / held.entries()));
  }
}
