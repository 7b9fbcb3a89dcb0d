package dev.tenon.rollup.store.log;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.store.disk.Disk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a folder's commits hold and where, without the entries: enough to size each map once, to
 * read only some shards' blocks, and to find one entry. {@link Recovery} builds it, and from then
 * on any thread may use it. Each block is checked when it is read.
 */
public final class Outline {
  /** A bit for each shard. */
  static final int ALL_SHARDS = -1;

  private static final int HEAP_BYTES_PER_RUN = 48;

  /** Small blocks are listed together up to this size, since a log may have many millions. */
  private static final int SPAN_BYTES = 256 << 10;

  private record Listed(Span span, int shards) {
    boolean hasRoomFor(Span block) {
      return span.file().equals(block.file()) && span.bytes() + block.bytes() <= SPAN_BYTES;
    }
  }

  /** The keys that one span may have of one shard. */
  private static final class Run {
    final int spanNumber;
    int[] fingerprints;
    int count;

    Run(int spanNumber, int[] fingerprints) {
      this.spanNumber = spanNumber;
      this.fingerprints = fingerprints;
      count = fingerprints.length;
    }

    /** Returns by how many ints it has grown. */
    int add(int[] more) {
      int before = fingerprints.length;
      if (count + more.length > before) {
        fingerprints = Arrays.copyOf(fingerprints, count + count / 2 + more.length);
      }
      System.arraycopy(more, 0, fingerprints, count, more.length);
      count += more.length;
      return fingerprints.length - before;
    }

    boolean has(int fingerprint) {
      for (int i = 0; i < count; i++) {
        if (fingerprints[i] == fingerprint) {
          return true;
        }
      }
      return false;
    }
  }

  private static final class ShardOutline {
    final List<Run> runs = new ArrayList<>();
    long peakEntries;
    long peakBytes;
  }

  private static final class SpaceOutline {
    final List<ShardOutline> shards =
        Stream.generate(ShardOutline::new).limit(Blocks.SHARDS).toList();

    /** The span that made it, or last dropped it. Earlier ones do not count. */
    int firstSpan;

    int lastSpan;

    SpaceOutline(int firstSpan) {
      this.firstSpan = firstSpan;
    }
  }

  private record Drop(long space, int spanNumber) {}

  private final Disk disk;
  private final List<Listed> spans = new ArrayList<>();
  private final Map<Long, SpaceOutline> spaces = new HashMap<>();
  private final List<Drop> uncommittedDrops = new ArrayList<>();
  private int committedSpans;
  private @Nullable Listed lastCommitted;
  private long heapBytesLeft;

  /**
   * @param mostHeapBytes for the fingerprints of keys. If they need more, it can find nothing
   */
  Outline(Disk disk, long mostHeapBytes) {
    this.disk = disk;
    heapBytesLeft = mostHeapBytes;
  }

  /** Returns the block's commit record, if it has one. */
  BlockReader.@Nullable Commit add(Span block, ByteReader summary) {
    int last = spans.size() - 1;
    Listed open = last >= 0 && spans.get(last).hasRoomFor(block) ? spans.get(last) : null;
    Adder adder = new Adder(open == null ? last + 1 : last);
    BlockSummary.read(summary, adder);
    if (open == null) {
      // Somebody must check a block that is of no shard.
      spans.add(new Listed(block, adder.shards == 0 ? 1 : adder.shards));
    } else {
      spans.set(last, new Listed(open.span.followedBy(block), open.shards | adder.shards));
    }
    return adder.commit;
  }

  private final class Adder implements BlockSummary.Visitor {
    private final int spanNumber;
    int shards;
    BlockReader.@Nullable Commit commit;

    Adder(int spanNumber) {
      this.spanNumber = spanNumber;
    }

    @Override
    public void shard(long id, int index, long entries, long bytes, int[] fingerprints) {
      shards |= 1 << index;
      SpaceOutline space = spaces.computeIfAbsent(id, unused -> new SpaceOutline(spanNumber));
      space.lastSpan = spanNumber;
      ShardOutline shard = space.shards.get(index);
      shard.peakEntries = Math.max(shard.peakEntries, entries);
      shard.peakBytes = Math.max(shard.peakBytes, bytes);
      if (canFind()) {
        Run last = shard.runs.isEmpty() ? null : shard.runs.get(shard.runs.size() - 1);
        if (last != null && last.spanNumber == spanNumber) {
          heapBytesLeft -= (long) Integer.BYTES * last.add(fingerprints);
        } else {
          shard.runs.add(new Run(spanNumber, fingerprints));
          heapBytesLeft -= HEAP_BYTES_PER_RUN + (long) Integer.BYTES * fingerprints.length;
        }
      }
    }

    @Override
    public void drop(long space) {
      shards = ALL_SHARDS;
      uncommittedDrops.add(new Drop(space, spanNumber));
    }

    @Override
    public void commit(long number, long previous) {
      commit = new BlockReader.Commit(number, previous);
    }
  }

  /** Makes the blocks so far count. */
  void commit() {
    for (Drop drop : uncommittedDrops) {
      SpaceOutline space = spaces.get(drop.space);
      if (space != null && space.lastSpan < drop.spanNumber) {
        spaces.remove(drop.space);
      } else if (space != null) {
        space.firstSpan = Math.max(space.firstSpan, drop.spanNumber);
      }
    }
    uncommittedDrops.clear();
    committedSpans = spans.size();
    lastCommitted = spans.get(committedSpans - 1);
  }

  /** Forgets the blocks since the last {@link #commit}. */
  void rollBack() {
    uncommittedDrops.clear();
    spans.subList(committedSpans, spans.size()).clear();
    if (lastCommitted != null) {
      spans.set(committedSpans - 1, lastCommitted);
    }
    spaces.values().removeIf(space -> space.firstSpan >= committedSpans);
    for (SpaceOutline space : spaces.values()) {
      space.shards.forEach(shard -> shard.runs.removeIf(run -> run.spanNumber >= committedSpans));
    }
  }

  public long bytes() {
    return spans.stream().mapToLong(listed -> listed.span.bytes()).sum();
  }

  /** The spaces that may have entries. */
  public Set<Long> spaceIds() {
    return Set.copyOf(spaces.keySet());
  }

  public boolean canFind() {
    return heapBytesLeft >= 0;
  }

  /** Reads one entry's value from the files. Only if it {@link #canFind}. */
  public byte @Nullable [] find(long spaceId, int shardIndex, byte[] key) {
    SpaceOutline space = spaces.get(spaceId);
    if (space == null) {
      return null;
    }
    int fingerprint = BlockSummary.fingerprint(key, 0, key.length);
    Search search = new Search(spaceId, shardIndex, key);
    List<Run> runs = space.shards.get(shardIndex).runs;
    for (int i = runs.size() - 1; i >= 0 && !search.isSettled; i--) {
      Run run = runs.get(i);
      if (run.spanNumber >= space.firstSpan && run.has(fingerprint)) {
        Span span = spans.get(run.spanNumber).span;
        try (BlockReader reader = new BlockReader(disk, span.file())) {
          reader.read(span, block -> block.decode(search));
        } catch (IOException e) {
          throw StorageErrors.unavailable(disk, "read " + span.file(), e);
        }
      }
    }
    return search.value;
  }

  /** Keeps the last that a span says of one key. */
  private static final class Search implements RecordVisitor {
    private final long spaceId;
    private final int shardIndex;
    private final byte[] key;
    private boolean isInShard;
    boolean isSettled;
    byte @Nullable [] value;

    Search(long spaceId, int shardIndex, byte[] key) {
      this.spaceId = spaceId;
      this.shardIndex = shardIndex;
      this.key = key;
    }

    @Override
    public void shard(long space, int index, long entries, long bytes) {
      isInShard = space == spaceId && index == shardIndex;
    }

    @Override
    public void put(byte[] records, int keyAt, int keyBytes, int valueAt, int valueBytes) {
      if (isKey(records, keyAt, keyBytes)) {
        settle(Arrays.copyOfRange(records, valueAt, valueAt + valueBytes));
      }
    }

    @Override
    public void delete(byte[] records, int keyAt, int keyBytes) {
      if (isKey(records, keyAt, keyBytes)) {
        settle(null);
      }
    }

    @Override
    public void drop(long space) {
      if (space == spaceId) {
        settle(null);
      }
    }

    private boolean isKey(byte[] records, int keyAt, int keyBytes) {
      return isInShard && Arrays.equals(records, keyAt, keyAt + keyBytes, key, 0, key.length);
    }

    private void settle(byte @Nullable [] last) {
      isSettled = true;
      value = last;
    }
  }

  /**
   * Shows {@code visitor} the records of some shards, in order, but for those of spaces that were
   * dropped in a later span. A shard's size is the largest that it reaches.
   *
   * @param shards a bit for each
   */
  public void replay(int shards, RecordVisitor visitor) {
    try {
      read(shards, number -> block -> block.decode(new Filter(shards, number, visitor)));
    } catch (IOException e) {
      throw StorageErrors.unavailable(disk, "recover the state", e);
    }
  }

  /**
   * Reads each span that concerns these shards, and gives its blocks to the taker for its number.
   */
  void read(int shards, IntFunction<BlockReader.Taker> takers) throws IOException {
    int number = 0;
    while (number < spans.size()) {
      FileName file = spans.get(number).span.file();
      try (BlockReader reader = new BlockReader(disk, file)) {
        for (; number < spans.size() && spans.get(number).span.file().equals(file); number++) {
          if ((spans.get(number).shards & shards) != 0) {
            reader.read(spans.get(number).span, takers.apply(number));
          }
        }
      }
    }
  }

  private final class Filter implements RecordVisitor {
    private final int shards;
    private final int spanNumber;
    private final RecordVisitor visitor;
    private boolean isWanted;

    Filter(int shards, int spanNumber, RecordVisitor visitor) {
      this.shards = shards;
      this.spanNumber = spanNumber;
      this.visitor = visitor;
    }

    private @Nullable SpaceOutline ifLive(long id) {
      SpaceOutline space = spaces.get(id);
      return space != null && spanNumber >= space.firstSpan ? space : null;
    }

    @Override
    public void shard(long id, int index, long entries, long bytes) {
      SpaceOutline space = (shards >>> index & 1) == 0 ? null : ifLive(id);
      isWanted = space != null;
      if (space != null) {
        ShardOutline shard = space.shards.get(index);
        visitor.shard(id, index, shard.peakEntries, shard.peakBytes);
      }
    }

    @Override
    public void put(byte[] records, int keyAt, int keyBytes, int valueAt, int valueBytes) {
      if (isWanted) {
        visitor.put(records, keyAt, keyBytes, valueAt, valueBytes);
      }
    }

    @Override
    public void delete(byte[] records, int keyAt, int keyBytes) {
      if (isWanted) {
        visitor.delete(records, keyAt, keyBytes);
      }
    }

    @Override
    public void drop(long id) {
      if (ifLive(id) != null) {
        visitor.drop(id);
      }
    }
  }
}
