package dev.tenon.rollup.store.map;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.bytes.ByteReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import net.openhft.chronicle.hash.Data;
import net.openhft.chronicle.map.ChronicleMap;
import net.openhft.chronicle.map.ChronicleMapBuilder;
import net.openhft.chronicle.map.ExternalMapQueryContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A Chronicle Map, in memory or in a scratch file. Segments are small, because each is compacted in
 * one go. A segment that fills up gets another tier.
 */
final class OffHeapMap implements FixedMap {
  private static final Logger LOG = LoggerFactory.getLogger(OffHeapMap.class);

  /**
   * Smaller segments cost cache misses and part-used pages. Larger ones make a short scan read too
   * much.
   */
  private static final MapSize SEGMENT = new MapSize(2_048, 2 << 20);

  private static final int CHUNKS_PER_ENTRY = 16;
  private static final int SMALLEST_CHUNK_BYTES = 8;
  private static final int LARGEST_CHUNK_BYTES = 512;

  /** An entry must fit in one tier. */
  private static final int SMALLEST_TIER_BYTES =
      2 * (EntryTable.MAX_KEY_BYTES + EntryTable.PIECE_BYTES);

  /** Room in a segment for an unlucky share of the keys, and for holes. */
  private static final double SEGMENT_HEADROOM = 1.5;

  private static final int MOST_TIERS_PER_SEGMENT = 1_000;

  /** Linux may be set to back all memory with huge pages, which makes spare capacity resident. */
  static final boolean HUGE_PAGES = usesHugePages();

  static {
    System.setProperty("chronicle.analytics.disable", "true");
    System.setProperty("chronicle.announcer.disable", "true");
  }

  private final ChronicleMap<byte[], byte[]> map;
  private final ChronicleLayout layout;
  private final @Nullable Path file;
  private final int segments;
  private final int chunkBytes;

  OffHeapMap(MapSize capacity, @Nullable Path file) throws IOException {
    this.file = file;
    segments = capacity.segments(SEGMENT);
    long evenChunkBytes =
        Long.highestOneBit(capacity.bytes() / capacity.entries() / CHUNKS_PER_ENTRY);
    chunkBytes =
        (int) Math.max(SMALLEST_CHUNK_BYTES, Math.min(LARGEST_CHUNK_BYTES, evenChunkBytes));
    MapSize tier = capacity.times(SEGMENT_HEADROOM / segments);
    long tierChunks = Math.max(SMALLEST_TIER_BYTES, tier.bytes()) / chunkBytes + tier.entries();
    ChronicleMapBuilder<byte[], byte[]> builder =
        ChronicleMap.of(byte[].class, byte[].class)
            .entries(capacity.entries())
            .actualSegments(segments)
            // Chronicle adds headroom of its own to a hash table, all of whose pages get touched.
            .entriesPerSegment(capacity.entries() / segments + 1)
            .actualChunkSize(chunkBytes)
            .actualChunksPerSegmentTier(tierChunks)
            .maxBloatFactor(MOST_TIERS_PER_SEGMENT)
            .checksumEntries(false)
            .skipCloseOnExitHook(true);
    map = file == null ? builder.create() : builder.createPersistedTo(file.toFile());
    layout = new ChronicleLayout(map);
    if (hasSmallPrivatePages()) {
      layout.claimPages();
    }
  }

  private boolean hasSmallPrivatePages() {
    return file == null && !HUGE_PAGES;
  }

  @Override
  public int segments() {
    return segments;
  }

  @Override
  public @Nullable EntryView find(HashedKey key) {
    return layout.find(key);
  }

  @Override
  public void put(HashedKey key, @Nullable EntryView former, EntryValue content) {
    ChronicleEntry entry = (ChronicleEntry) former;
    if (entry != null && entry.suits(content, chunkBytes)) {
      entry.overwrite(content);
      return;
    }
    int spareBytes = entry == null ? content.spareBytes() : entry.spareBytesAfterMove(content);
    int roomBytes =
        ChronicleEntry.roomFor(key.bytes().length, content.length() + spareBytes, chunkBytes);
    if (layout.place(key, entry, roomBytes, content)) {
      return;
    }
    Data<byte[]> room = new ChronicleData.OfRoom(roomBytes, content);
    try (ExternalMapQueryContext<byte[], byte[], ?> context = openToWrite(key)) {
      if (former == null) {
        requireNonNull(context.absentEntry()).doInsert(room);
      } else {
        requireNonNull(context.entry()).doReplaceValue(room);
      }
    }
  }

  @Override
  public void remove(HashedKey key) {
    if (layout.remove(key)) {
      return;
    }
    try (ExternalMapQueryContext<byte[], byte[], ?> context = openToWrite(key)) {
      requireNonNull(context.entry()).doRemove();
    }
  }

  /**
   * Writes a small map directly, until Chronicle has to take it over, and has Chronicle read it.
   *
   * @throws IllegalStateException if the two disagree
   */
  static void checkLayout() throws IOException {
    OffHeapMap trial = new OffHeapMap(new MapSize(16, 1024), null);
    Set<HashedKey> keys = new HashSet<>();
    try {
      for (int number = 0; number < 100; number++) {
        // First a few entries grow and move, and then many new ones come.

        byte[] bytes = {(byte) (number < 50 ? number % 10 : number)};
        HashedKey key = HashedKey.of(bytes);
        keys.add(key);
        trial.put(key, trial.find(key), new EntryValue(0, new byte[100 * (number % 50)]));
        byte[] room = trial.map.get(bytes);
        if (room == null
            || ByteReader.longAt(room, 0) != requireNonNull(trial.find(key)).valueLength()
            || trial.map.size() != keys.size()) {
          throw new IllegalStateException(
              "This Chronicle Map lays out its memory in another way. Use the one that Tenon ships.");
        }
      }
    } finally {
      trial.close();
    }
  }

  private ExternalMapQueryContext<byte[], byte[], ?> openToWrite(HashedKey key) {
    ExternalMapQueryContext<byte[], byte[], ?> context =
        map.queryContext(new ChronicleData.OfKey(key));
    context.writeLock().lock();
    return context;
  }

  @Override
  public void prefetch(long[] hashes, int entryBytes) {
    layout.prefetch(hashes, entryBytes);
  }

  @Override
  public long touchSlot(long hash) {
    return layout.touchSlot(hash);
  }

  @Override
  public long touchEntry(long hash, int entryBytes) {
    return layout.touchEntry(hash, entryBytes);
  }

  @Override
  public void forEach(int segment, Consumer<EntryView> visitor) {
    layout.forEach(segment, visitor);
  }

  @Override
  public void trim(int segment) {
    if (hasSmallPrivatePages()) {
      layout.trim(segment);
    }
  }

  @Override
  public long residentBytes() {
    if (file != null) {
      return 0; // The kernel takes a file's pages back when it needs them.
    }
    return HUGE_PAGES ? map.offHeapMemoryUsed() : layout.residentBytes();
  }

  @Override
  public void close() {
    map.close();
    if (file != null) {
      delete(file);
    }
  }

  static void delete(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      LOG.warn("Cannot delete {} ({}). The next start will.", file, e.getMessage());
    }
  }

  private static boolean usesHugePages() {
    try {
      Path setting = Path.of("/sys/kernel/mm/transparent_hugepage/enabled");
      return Files.readAllLines(setting).stream().anyMatch(line -> line.contains("[always]"));
    } catch (IOException noSuchSetting) {
      return false;
    }
  }
}
