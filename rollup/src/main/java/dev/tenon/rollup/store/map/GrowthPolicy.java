package dev.tenon.rollup.store.map;

/**
 * Chooses the capacity that a full map grows to. Room for bytes costs little but addresses, and
 * room for entries only its index. Growing copies every entry, so a map that knows its inputs'
 * backlog makes room for all of it.
 */
final class GrowthPolicy {
  /** From this size on, a map grows by a smaller factor. */
  private static final long LARGE_BYTES = 16 << 20;

  /** Below this size the backlog is ignored, since its records may all have the same few keys. */
  private static final long LEAST_ENTRIES = 32;

  /**
   * Limits the index that is wasted if the backlog has no new keys: this, or half the map's size.
   */
  private static final long WASTE_ALLOWED_BYTES = 2 << 20;

  private static final int INDEX_BYTES_PER_ENTRY = 16;

  /**
   * Limits the room for bytes that a backlog asks for: this, or so many times the map's size. Each
   * segment of that room takes a few pages, and the kernel may refuse a vast reservation.
   */
  private static final long ROOM_ALLOWED_BYTES = 256 << 20;

  private static final int ROOM_ALLOWED_PER_BYTE = 16;

  /** Shards are filled unevenly. */
  private static final double MARGIN = 1.125;

  /** Rows grow as the rest of their records arrive. */
  private static final int ROW_GROWTH = 2;

  private GrowthPolicy() {}

  /**
   * @param entriesToCome about how many new ones the backlog will bring
   */
  static MapSize capacityAfter(MapSize held, MapSize capacity, long entriesToCome) {
    boolean isLarge = held.bytes() >= LARGE_BYTES;
    MapSize usual = held.times(isLarge ? 4 : 8);
    if (held.entries() < LEAST_ENTRIES) {
      return usual;
    }
    boolean onlyRowsGrow = 2 * held.entries() <= capacity.entries();
    long leastEntries =
        onlyRowsGrow || (isLarge && entriesToCome > 0) ? usual.entries() / 2 : usual.entries();
    long expected =
        (long) (MARGIN * Math.min(affordableEntries(held), held.entries() + entriesToCome));
    return new MapSize(leastEntries, usual.bytes())
        .atLeast(new MapSize(expected, ROW_GROWTH * expected * held.meanBytes()));
  }

  private static long affordableEntries(MapSize held) {
    long indexBytes = Math.max(WASTE_ALLOWED_BYTES, held.bytes() / 2);
    long roomBytes = Math.max(ROOM_ALLOWED_BYTES, ROOM_ALLOWED_PER_BYTE * held.bytes());
    return Math.min(indexBytes / INDEX_BYTES_PER_ENTRY, roomBytes / ROW_GROWTH / held.meanBytes());
  }
}
