package dev.tenon.rollup.store.map;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A map sized for one {@link MapSize}, which tolerates a few times that. It has a power of two of
 * segments, chosen by a hash's low bits. Its owner keeps readers out of a segment while it writes
 * there. Values are smaller than 64 KiB.
 */
interface FixedMap {
  int segments();

  @Nullable EntryView find(HashedKey key);

  /**
   * @param former what {@link #find} gives for the key
   */
  void put(HashedKey key, @Nullable EntryView former, EntryValue content);

  /** The key must be there. */
  void remove(HashedKey key);

  void forEach(int segment, Consumer<EntryView> visitor);

  /** Keys with these hashes are about to be sought. {@code entryBytes} is a guess. */
  default void prefetch(long[] hashes, int entryBytes) {}

  /** The first half of one key's prefetch. Both halves may run beside the writer. */
  default long touchSlot(long hash) {
    return 0;
  }

  default long touchEntry(long hash, int entryBytes) {
    return 0;
  }

  /** Gives back the memory that a segment's entries do not fill. It counts as a write there. */
  default void trim(int segment) {}

  /** An estimate of the memory in use. */
  long residentBytes();

  void close();
}
