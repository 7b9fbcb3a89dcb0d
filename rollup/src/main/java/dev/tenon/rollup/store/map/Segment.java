package dev.tenon.rollup.store.map;

import dev.tenon.rollup.store.disk.Linux;
import net.openhft.chronicle.core.Memory;
import net.openhft.chronicle.core.OS;
import net.openhft.chronicle.hash.impl.BigSegmentHeader;
import net.openhft.chronicle.hash.impl.CompactOffHeapLinearHashTable;
import org.jspecify.annotations.Nullable;

/**
 * Hands out the chunks of a segment's first tier. Rows mostly grow, so a hole seldom fits the next
 * one, and none is searched for. An entry goes above all others, and the entries slide together
 * before holes would cost more than much over a ninth of the memory.
 */
final class Segment {
  private static final Memory MEMORY = OS.memory();
  private static final BigSegmentHeader HEADERS = BigSegmentHeader.INSTANCE;
  private static final long PAGE_BYTES = OS.pageSize();
  private static final int USED_CHUNKS_PER_HOLE = 8;
  private static final int USED_CHUNKS_PER_TRIMMED = 64;

  /** A tier that is fuller would have to be compacted for nearly every write. */
  private static final double FULL_SHARE = 15.0 / 16;

  private final CompactOffHeapLinearHashTable table;
  private final long header;
  private final long tier;
  private final long firstChunk;
  private final int chunkBits;
  private final long mostEntries;

  /** Compacting walks the whole hash table, which fewer free chunks would not repay. */
  private final long leastHoles;

  private final UsedChunks used;

  private long entries;
  private long usedChunks;

  /** No entry lies at or above this chunk. */
  private long top;

  /** No page above this chunk has been touched. */
  private long peak;

  private long highestStart;
  private boolean isHandedOver;

  /** The addresses are those of an empty segment's header, first tier and first chunk. */
  Segment(
      CompactOffHeapLinearHashTable table,
      long header,
      long tier,
      long firstChunk,
      int chunkBits,
      long mostEntries,
      UsedChunks used) {
    this.table = table;
    this.header = header;
    this.tier = tier;
    this.firstChunk = firstChunk;
    this.chunkBits = chunkBits;
    this.mostEntries = mostEntries;
    leastHoles = (mostEntries * Integer.BYTES) >>> chunkBits;
    this.used = used;
  }

  /**
   * Gives the key an entry with this room. Returns false, and changes nothing, if the segment has
   * outgrown its tier: from then on Chronicle does all its placing and removing.
   *
   * @param part the part of the key's hash that the hash table holds
   * @param former the key's entry, whose chunks it frees
   */
  boolean place(
      long part, byte[] key, @Nullable ChronicleEntry former, int roomBytes, EntryValue content) {
    int length = chunksFor(ChronicleEntry.bytesFor(key.length, roomBytes));
    if (isHandedOver
        || (former == null && entries >= mostEntries)
        || usedChunks + length > FULL_SHARE * used.count()) {
      isHandedOver = true;
      peak = used.count();
      return false;
    }
    long position = former == null ? positionOf(UsedChunks.NONE, part) : free(former, part);
    if (top + length > peak
        && (top + length > used.count()
            || top - usedChunks > usedChunks / USED_CHUNKS_PER_HOLE + leastHoles)) {
      compact();
    }
    ChronicleEntry.write(addressOf(top), key, roomBytes, content);
    table.writeEntry(tier, position, table.entry(part, top));
    used.flip(top, length);
    usedChunks += length;
    highestStart = Math.max(highestStart, top);
    top += length;
    peak = Math.max(peak, top);
    if (former == null) {
      HEADERS.entries(header, ++entries);
    }
    return true;
  }

  /** Returns false if that is for Chronicle to do. */
  boolean remove(long part, ChronicleEntry entry) {
    if (!isHandedOver) {
      table.remove(tier, free(entry, part));
      HEADERS.entries(header, --entries);
    }
    return !isHandedOver;
  }

  /** Takes the entries' spare chunks, and frees the pages that sliding them together empties. */
  void trim() {
    if (isHandedOver) {
      return;
    }
    for (long chunk = used.nextUsed(0); chunk != UsedChunks.NONE; ) {
      ChronicleEntry entry = new ChronicleEntry(addressOf(chunk));
      int length = chunksFor(entry.occupiedBytes());
      int kept = chunksFor(entry.dropSpare(1 << chunkBits));
      used.flip(chunk + kept, length - kept);
      usedChunks -= length - kept;
      chunk = used.nextUsed(chunk + length);
    }
    if (peak - usedChunks > usedChunks / USED_CHUNKS_PER_TRIMMED) {
      compact();
      if (Linux.releaseMemory(addressOf(top), addressOf(used.count()), PAGE_BYTES)) {
        peak = top;
        highestStart = Math.max(0, top - 1);
      }
    }
  }

  /** Frees the entry's chunks, and returns its place in the hash table. */
  private long free(ChronicleEntry entry, long part) {
    long chunk = (entry.start() - firstChunk) >>> chunkBits;
    int length = chunksFor(entry.occupiedBytes());
    used.flip(chunk, length);
    usedChunks -= length;
    top = chunk + length == top ? chunk : top;
    return positionOf(chunk, part);
  }

  /** The place in the hash table that points to this chunk, or else the empty one that is next. */
  private long positionOf(long chunk, long part) {
    for (long position = table.hlPos(part); ; position = table.step(position)) {
      long slot = table.readEntry(tier, position);
      if (table.empty(slot) || table.value(slot) == chunk) {
        return position;
      }
    }
  }

  /** An entry's new place is the number of used chunks below it, so no key is hashed again. */
  private void compact() {
    int[] usedBelowWord = used.countsBelowWords(Math.max(1, peak));
    long position = 0;
    do {
      long slot = table.readEntry(tier, position);
      // An empty slot is zero, and stays so.
      long chunk = used.countBelow(table.value(slot), usedBelowWord);
      table.writeEntry(tier, position, table.entry(table.key(slot), chunk));
      position = table.step(position);
    } while (position != 0);

    long filled = used.nextFree(0);
    for (long start = used.nextUsed(filled); filled < usedChunks; ) {
      long end = used.nextFree(start);
      MEMORY.copyMemory(addressOf(start), addressOf(filled), (end - start) << chunkBits);
      filled += end - start;
      start = used.nextUsed(end);
    }
    used.useOnlyFirst(usedChunks, peak);
    top = usedChunks;
  }

  /** Where the next entry will probably go. */
  long nextAddress() {
    return addressOf(top);
  }

  long touchBitOf(long address) {
    return used.wordOf(Math.min((address - firstChunk) >>> chunkBits, used.count() - 1));
  }

  /** Where the pages end that are known to be written. Reading one before that costs a fault. */
  long writtenEnd() {
    return (addressOf(highestStart) | (PAGE_BYTES - 1)) + 1;
  }

  long peakBytes() {
    return peak << chunkBits;
  }

  private long addressOf(long chunk) {
    return firstChunk + (chunk << chunkBits);
  }

  int chunksFor(long bytes) {
    return (int) ((bytes + (1 << chunkBits) - 1) >>> chunkBits);
  }
}
