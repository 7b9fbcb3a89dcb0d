package dev.tenon.rollup.store.map;

import dev.tenon.rollup.bytes.Prefetch;
import java.util.Arrays;
import net.openhft.chronicle.core.Memory;
import net.openhft.chronicle.core.OS;
import net.openhft.chronicle.hash.impl.CompactOffHeapLinearHashTable;
import net.openhft.chronicle.hash.impl.HashSplitting;
import net.openhft.chronicle.hash.impl.VanillaChronicleHash;
import net.openhft.chronicle.map.ChronicleMap;

/**
 * Brings a Chronicle Map's entries into the processor's cache before they are used: see {@link
 * Prefetch}. Chronicle offers nothing of the kind, so this follows its layout:
 *
 * <pre>
 * segment:  hash table of (part of the hash, chunk number) | counters | free list | chunks
 * </pre>
 *
 * It only reads, within a segment, so being wrong about an entry costs time and nothing else.
 */
final class Prefetcher {
  private static final Memory MEMORY = OS.memory();

  private static final int MOST_PROBES = 8;
  private static final long NOWHERE = -1;

  private final VanillaChronicleHash<?, ?, ?, ?> map;
  private final CompactOffHeapLinearHashTable table;
  private final HashSplitting splitting;
  private final long firstSegment;
  private final long chunksOffset;

  Prefetcher(ChronicleMap<?, ?> chronicle) {
    map = (VanillaChronicleHash<?, ?, ?, ?>) chronicle;
    table = map.hashLookup;
    splitting = map.hashSplitting;
    firstSegment = map.segmentBaseAddr(0);
    chunksOffset =
        map.tierHashLookupOuterSize
            + VanillaChronicleHash.TIER_COUNTERS_AREA_SIZE
            + map.tierFreeListOuterSize
            + map.tierEntrySpaceInnerOffset;
  }

  void fetchKeys(long[] hashes, int entryBytes) {
    long sum = 0;
    for (long hash : hashes) {
      sum += table.readEntry(segmentOf(hash), table.hlPos(keyOf(hash)));
    }
    long[] chunks = new long[hashes.length];
    Arrays.setAll(chunks, i -> chunkOf(hashes[i]));
    for (int i = 0; i < hashes.length; i++) {
      sum += chunks[i] == NOWHERE ? 0 : touch(segmentOf(hashes[i]), chunks[i], entryBytes);
    }
    Prefetch.keep(sum);
  }

  /** Chronicle visits a segment's entries in order of hash, which is no order in memory. */
  void fetchSegment(int index, int entryBytes) {
    long segment = firstSegment + index * map.tierSize;
    long sum = 0;
    long position = 0;
    do {
      long slot = table.readEntry(segment, position);
      sum += table.empty(slot) ? 0 : touch(segment, table.value(slot), entryBytes);
      position = table.step(position);
    } while (position != 0);
    Prefetch.keep(sum);
  }

  /** The chunk where the entry with this hash probably starts. */
  long chunkOf(long hash) {
    long segment = segmentOf(hash);
    long key = keyOf(hash);
    long position = table.hlPos(key);
    for (int probe = 0; probe < MOST_PROBES; probe++, position = table.step(position)) {
      long slot = table.readEntry(segment, position);
      if (table.empty(slot) || table.key(slot) == key) {
        return table.empty(slot) ? NOWHERE : table.value(slot);
      }
    }
    return NOWHERE;
  }

  private long touch(long segment, long chunk, int entryBytes) {
    long start = chunksOffset + chunk * map.chunkSize;
    long end =
        Math.min(
            map.tierSize,
            start + Math.min(entryBytes, Prefetch.MOST_BYTES) + Prefetch.CACHE_LINE_BYTES);
    long sum = 0;
    for (long offset = start; offset < end; offset += Prefetch.CACHE_LINE_BYTES) {
      sum += MEMORY.readByte(segment + offset);
    }
    return sum;
  }

  private long segmentOf(long hash) {
    return firstSegment + splitting.segmentIndex(hash) * map.tierSize;
  }

  private long keyOf(long hash) {
    return table.maskUnsetKey(splitting.segmentHash(hash));
  }
}
