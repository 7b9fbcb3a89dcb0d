package dev.tenon.rollup.store.map;

import java.util.function.Consumer;

/**
 * A map sized for one {@link Load}, which tolerates a few times that. It has a power of two of
 * segments, chosen by a hash's low bits. Its owner keeps readers out while a slot is open to write.
 */
interface FixedMap {
  int segments();

  Slot openToRead(HashedKey key);

  Slot openToWrite(HashedKey key);

  /** {@code entryBytes}, here and below, is a guess that only affects speed. */
  void forEach(int segment, int entryBytes, Consumer<Stored> visitor);

  /** Keys with these hashes are about to be opened. */
  default void prefetch(long[] hashes, int entryBytes) {}

  /** An estimate of the memory in use, given the most that the map has held. */
  long residentBytes(long peakEntries, long peakBytes);

  void close();
}
