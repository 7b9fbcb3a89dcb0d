package dev.tenon.rollup.store.map;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.bytes.Prefetch;
import dev.tenon.rollup.store.disk.Linux;
import java.util.Arrays;
import java.util.function.Consumer;
import net.openhft.chronicle.core.Memory;
import net.openhft.chronicle.core.OS;
import net.openhft.chronicle.hash.impl.BigSegmentHeader;
import net.openhft.chronicle.hash.impl.CompactOffHeapLinearHashTable;
import net.openhft.chronicle.hash.impl.HashSplitting;
import net.openhft.chronicle.hash.impl.TierCountersArea;
import net.openhft.chronicle.hash.impl.VanillaChronicleHash;
import net.openhft.chronicle.map.ChronicleMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds and places a Chronicle Map's entries in its memory. Chronicle's contexts cost several times
 * the work itself, mostly for locks that a shard's own make needless, and they cannot prefetch. A
 * segment is a chain of tiers, nearly always one:
 *
 * <pre>
 * tier:  hash table of (part of the hash, chunk number) | counters | a bit for each used chunk | chunks
 * </pre>
 *
 * The map stays as Chronicle would have left it. Chronicle takes over a segment that has outgrown
 * its first tier.
 */
final class ChronicleLayout {
  private static final Memory MEMORY = OS.memory();
  private static final BigSegmentHeader HEADERS = BigSegmentHeader.INSTANCE;
  private static final long NOWHERE = 0;
  private static final long PAGE_BYTES = OS.pageSize();

  private final VanillaChronicleHash<?, ?, ?, ?> map;
  private final CompactOffHeapLinearHashTable table;
  private final HashSplitting splitting;
  private final long firstHeader;
  private final long headerBytes;
  private final long firstSegment;
  private final long usedBitsOffset;
  private final long chunksOffset;
  private final Segment[] segments;
  private long peakBytes;
  private int placedSincePrefetch;
  private boolean hasOverflowed;

  /** The map must be empty, and the size of its chunks a power of two. */
  ChronicleLayout(ChronicleMap<?, ?> chronicle) {
    map = (VanillaChronicleHash<?, ?, ?, ?>) chronicle;
    table = map.hashLookup;
    splitting = map.hashSplitting;
    firstHeader = map.segmentHeaderAddress(0);
    headerBytes = map.segmentHeaderAddress(1) - firstHeader;
    firstSegment = map.segmentBaseAddr(0);
    usedBitsOffset = map.tierHashLookupOuterSize + VanillaChronicleHash.TIER_COUNTERS_AREA_SIZE;
    chunksOffset = usedBitsOffset + map.tierFreeListOuterSize + map.tierEntrySpaceInnerOffset;
    segments = new Segment[map.actualSegments];
    Arrays.setAll(
        segments,
        index ->
            new Segment(
                table,
                headerOf(index),
                firstTier(index),
                addressOf(firstTier(index), 0),
                Long.numberOfTrailingZeros(map.chunkSize),
                map.maxEntriesPerHashLookup,
                usedChunksOf(firstTier(index))));
  }

  /**
   * Makes the pages that an empty map in private memory needs first. Chronicle has read them, so
   * they share the kernel's page of zeros, and replacing that one by one would interrupt all cores.
   */
  void claimPages() {
    var unused = Linux.releaseMemory(firstSegment, firstTier(segments.length), PAGE_BYTES);
    for (int segment = 0; segment < segments.length; segment++) {
      long tier = firstTier(segment);
      for (long offset = 0; offset < usedBitsOffset; offset += PAGE_BYTES) {
        MEMORY.writeByte(tier + offset, (byte) 0);
      }
      MEMORY.writeByte(tier + usedBitsOffset, (byte) 0);
      MEMORY.writeByte(tier + chunksOffset, (byte) 0);
    }
  }

  @Nullable ChronicleEntry find(HashedKey key) {
    long part = partOf(key.hash());
    int segment = splitting.segmentIndex(key.hash());
    for (long tier = firstTier(segment); tier != NOWHERE; tier = tierAfter(tier, segment)) {
      for (long position = nextWith(part, tier, table.hlPos(part));
          position >= 0;
          position = nextWith(part, tier, table.step(position))) {
        ChronicleEntry entry = new ChronicleEntry(addressAt(tier, position));
        if (entry.hasKey(key.bytes())) {
          return entry;
        }
      }
    }
    return null;
  }

  /** Visits a segment's entries in their order in memory, which the processor fetches ahead. */
  void forEach(int segment, Consumer<EntryView> visitor) {
    for (long tier = firstTier(segment); tier != NOWHERE; tier = tierAfter(tier, segment)) {
      UsedChunks used = usedChunksOf(tier);
      for (long chunk = used.nextUsed(0); chunk != UsedChunks.NONE; ) {
        ChronicleEntry entry = new ChronicleEntry(addressOf(tier, chunk));
        visitor.accept(entry);
        chunk = used.nextUsed(chunk + segments[segment].chunksFor(entry.occupiedBytes()));
      }
    }
  }

  /** As {@link Segment#place}. */
  boolean place(HashedKey key, @Nullable ChronicleEntry former, int roomBytes, EntryValue content) {
    Segment segment = segmentOf(key.hash());
    placedSincePrefetch++;
    peakBytes -= segment.peakBytes();
    boolean isPlaced = segment.place(partOf(key.hash()), key.bytes(), former, roomBytes, content);
    peakBytes += segment.peakBytes();
    hasOverflowed |= !isPlaced;
    return isPlaced;
  }

  /** Removes an entry that is there. Returns false if that is for Chronicle to do. */
  boolean remove(HashedKey key) {
    return segmentOf(key.hash()).remove(partOf(key.hash()), requireNonNull(find(key)));
  }

  void trim(int index) {
    Segment segment = segments[index];
    peakBytes -= segment.peakBytes();
    segment.trim();
    peakBytes += segment.peakBytes();
  }

  /** The memory that has been written, in whole pages. The rest is only reserved. */
  long residentBytes() {
    return segments.length * (Math.min(chunksOffset, usedBitsOffset + PAGE_BYTES) + PAGE_BYTES)
        + peakBytes
        + peakBytes / map.chunkSize / Byte.SIZE
        + (hasOverflowed ? map.globalMutableState().getExtraTiersInUse() * map.tierSize : 0);
  }

  private UsedChunks usedChunksOf(long tier) {
    return new UsedChunks(tier + usedBitsOffset, map.actualChunksPerSegmentTier);
  }

  /**
   * Brings the entries that these hashes probably belong to into the cache: see {@link Prefetch}.
   * While many are placed, it also brings the chunks that they would get.
   */
  void prefetch(long[] hashes, int entryBytes) {
    long sum = 0;
    for (long hash : hashes) {
      sum += touchSlot(hash);
    }
    long[] starts = new long[hashes.length];
    for (int i = 0; i < hashes.length; i++) {
      starts[i] = firstCandidate(hashes[i]);
    }
    int span = spanOf(entryBytes);
    for (int i = 0; i < hashes.length; i++) {
      sum += touchEntryAt(starts[i], hashes[i], span);
    }
    if (4 * placedSincePrefetch > hashes.length) {
      sum += prefetchForPlacing(hashes, starts, span);
    }
    placedSincePrefetch = 0;
    Prefetch.keep(sum);
  }

  long touchSlot(long hash) {
    return table.readEntry(firstTierOf(hash), table.hlPos(partOf(hash)));
  }

  /** Beside a writer it may touch the wrong entry, but stays within the segment. */
  long touchEntry(long hash, int entryBytes) {
    return touchEntryAt(firstCandidate(hash), hash, spanOf(entryBytes));
  }

  private long touchEntryAt(long start, long hash, int span) {
    return start == NOWHERE
        ? 0
        : touch(start, Math.min(start + span, segmentOf(hash).writtenEnd()));
  }

  private static int spanOf(int entryBytes) {
    return Math.min(entryBytes, Prefetch.MOST_BYTES) + Prefetch.CACHE_LINE_BYTES;
  }

  private long prefetchForPlacing(long[] hashes, long[] starts, int span) {
    long sum = 0;
    int[] earlier = new int[Prefetch.BATCH];
    for (int i = 0; i < hashes.length; i++) {
      int index = splitting.segmentIndex(hashes[i]);
      Segment segment = segments[index];
      long start = segment.nextAddress() + (long) span * earlier[index % earlier.length]++;

      sum += touch(start, Math.min(start + span, segment.writtenEnd()));
      sum += segment.touchBitOf(starts[i] == NOWHERE ? segment.nextAddress() : starts[i]);
    }
    return sum;
  }

  private static long touch(long start, long end) {
    long sum = 0;
    for (long address = start; address < end; address += Prefetch.CACHE_LINE_BYTES) {
      sum += MEMORY.readByte(address);
    }
    return sum;
  }

  private long firstCandidate(long hash) {
    long tier = firstTierOf(hash);
    long part = partOf(hash);
    long position = nextWith(part, tier, table.hlPos(part));
    return position < 0 ? NOWHERE : addressAt(tier, position);
  }

  /** The first place in the hash table from {@code start} on that has this part, or -1. */
  private long nextWith(long part, long tier, long start) {
    for (long position = start; ; position = table.step(position)) {
      long slot = table.readEntry(tier, position);
      if (table.empty(slot) || table.key(slot) == part) {
        return table.empty(slot) ? -1 : position;
      }
    }
  }

  private long addressAt(long tier, long position) {
    return addressOf(tier, table.value(table.readEntry(tier, position)));
  }

  private long headerOf(int segment) {
    return firstHeader + segment * headerBytes;
  }

  private long firstTier(int segment) {
    return firstSegment + segment * map.tierSize;
  }

  private long tierAfter(long tier, int segment) {
    long index =
        tier == firstTier(segment)
            ? HEADERS.nextTierIndex(headerOf(segment))
            : TierCountersArea.nextTierIndex(tier + map.tierHashLookupOuterSize);
    return index == 0 ? NOWHERE : map.tierIndexToBaseAddr(index);
  }

  private long addressOf(long tier, long chunk) {
    return tier + chunksOffset + chunk * map.chunkSize;
  }

  private Segment segmentOf(long hash) {
    return segments[splitting.segmentIndex(hash)];
  }

  private long firstTierOf(long hash) {
    return firstTier(splitting.segmentIndex(hash));
  }

  private long partOf(long hash) {
    return table.maskUnsetKey(splitting.segmentHash(hash));
  }
}
