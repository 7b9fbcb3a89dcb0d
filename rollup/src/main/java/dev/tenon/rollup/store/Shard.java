package dev.tenon.rollup.store;

import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.value.FieldNames;
import dev.tenon.rollup.state.EntryKind;
import dev.tenon.rollup.state.State;
import dev.tenon.rollup.state.StateReader;
import dev.tenon.rollup.store.log.ChangeSink;
import dev.tenon.rollup.store.map.EntryTable;
import dev.tenon.rollup.store.map.HashedKey;
import dev.tenon.rollup.store.map.MapFactory;
import dev.tenon.rollup.store.map.MapSize;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A part of a {@link Space} with one writer at a time and any number of readers. A put, delete or
 * scan outside {@link #write} and {@link #read} takes the lock for itself alone. Such a get takes
 * none: it sees its entry whole, but may see it in the middle of a write of several.
 *
 * <p>While the store is {@link Loading}, a get reads the files, and a write or a scan waits.
 */
public final class Shard implements State {
  private static final Logger LOG = LoggerFactory.getLogger(Shard.class);

  /** What the log takes for an entry besides its key and value. */
  private static final int FRAME_BYTES = 9;

  private static final int LEAST_BYTES_WORTH_FREEING = 16 << 10;

  public record Entry(byte[] key, byte[] value) {}

  private record Usage(
      MapSize load, long bytes, long memoryBytes, long uncutBytes, long vacatedBytes, long puts) {}

  private final long spaceId;
  private final int index;
  private final Epoch epoch;
  private final Upkeep upkeep;
  private final LoadingShard loading;

  /** Held by whoever changes, resizes or frees the table. Readers never take it. */
  private final ReentrantLock ownership = new ReentrantLock();

  private final ReentrantReadWriteLock access = new ReentrantReadWriteLock();
  private final EntryTable table;
  private final DirtyKeys dirty;
  private final OrderedScans scans;

  private final StateReader lockedReader =
      new StateReader() {
        @Override
        public byte @Nullable [] get(byte[] key) {
          return loading.isUnderWay() ? loading.get(key, () -> table.get(key)) : table.get(key);
        }

        @Override
        public FieldNames fieldNames() {
          return Shard.this.fieldNames();
        }
      };

  /** What the entry {@link EntryKind#FIELD_NAMES} holds, or held when the shard was freed. */
  private volatile FieldNames fieldNames = FieldNames.NONE;

  // Not volatile: a thread only asks whether it is the writer itself, which no stale value says.
  private @Nullable Thread writer;
  private long stamp;
  private long puts;
  private long newlyDirty;
  private long newlyListed;
  private long newlyDirtyBytes;

  // The sizes of all puts and of all deletes since the last cut, as the log would hold them.
  private long putBytes;
  private long deleteBytes;

  private boolean dropped;
  private volatile boolean keepsRoom;
  private volatile boolean closed;
  private volatile LongSupplier entriesToCome = () -> 0;
  private volatile Usage usage = new Usage(new MapSize(0, 0), 0, 0, 0, 0, 0);

  Shard(
      long spaceId,
      int index,
      MapFactory maps,
      Epoch epoch,
      Upkeep upkeep,
      @Nullable Loading loading) {
    this.loading = new LoadingShard(loading, spaceId, index);
    this.upkeep = upkeep;
    this.spaceId = spaceId;
    this.index = index;
    this.epoch = epoch;
    table = new EntryTable(maps, (double) index / Store.SHARDS, this.loading.exclusionOf(access));
    scans = new OrderedScans(table);
    dirty = new DirtyKeys(table);
  }

  /**
   * Runs gets, puts and deletes with readers shut out, so that they see all of them or none.
   * Nothing is undone if the work throws.
   */
  public void write(Runnable work) {
    if (isWriter()) {
      work.run();
      return;
    }
    loading.await();
    ownership.lock();
    try {
      requireOpen();
      if (dropped) {
        throw new IllegalStateException("Space " + spaceId + " has been dropped");
      }
      table.growIfFull(entriesToCome);
      writeExclusively(work);
      if (!keepsRoom) {
        resize(table::shrinkIfMostlyEmpty);
      }
      if (table.isMoving()) {
        upkeep.add(this);
      }
    } finally {
      publishUsage();
      ownership.unlock();
    }
  }

  /** Runs reads that see no write between them. A dropped space reads as empty. */
  public <T extends @Nullable Object> T read(Function<StateReader, T> work) {
    if (isWriter()) {
      return work.apply(this);
    }
    access.readLock().lock();
    try {
      requireOpen();
      return work.apply(lockedReader);
    } finally {
      access.readLock().unlock();
    }
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    if (isWriter()) {
      return table.getToWrite(key);
    }
    byte[] value = loading.isUnderWay() ? getLocked(key) : table.peek(key, () -> getLocked(key));
    // Checked after the read, since a close during it would have emptied the table.
    requireOpen();
    return value;
  }

  private byte @Nullable [] getLocked(byte[] key) {
    return this.<byte @Nullable []>read(reader -> reader.get(key));
  }

  @Override
  public void put(byte[] key, ByteWriter value, int spareBytes) {
    if (!isWriter()) {
      write(() -> put(key, value, spareBytes));
      return;
    }
    puts++;
    putBytes += FRAME_BYTES + key.length + value.size();
    if (table.put(key, stamp, value.array(), 0, value.size(), spareBytes) != stamp) {
      newlyListed += dirty.written(key, stamp) ? 1 : 0;
      newlyDirty++;
      newlyDirtyBytes += DirtyKeys.ENTRY_COST_BYTES + key.length + value.size();
    }
    if (key.length == 1 && EntryKind.FIELD_NAMES.isKindOf(key)) {
      readFieldNames();
    }
  }

  @Override
  public FieldNames fieldNames() {
    return loading.isUnderWay() ? loading.fieldNames(this) : fieldNames;
  }

  private void readFieldNames() {
    fieldNames = FieldNames.read(table.get(EntryKind.FIELD_NAMES.key()));
  }

  @Override
  public void delete(byte[] key) {
    if (!isWriter()) {
      write(() -> delete(key));
    } else if (table.remove(key) != EntryTable.ABSENT) {
      dirty.deleted(key, stamp);
      newlyListed++;
      deleteBytes += FRAME_BYTES + key.length;
      newlyDirty++;
      newlyDirtyBytes += DirtyKeys.ENTRY_COST_BYTES + key.length;
    }
  }

  /** Loads into the processor's cache the entries with these {@link Store#hash}es. */
  public void prefetch(long[] hashes) {
    if (loading.isUnderWay()) {
      return;
    }
    read(
        unused -> {
          table.prefetch(hashes);
          return hashes;
        });
  }

  /**
   * The entries that follow a key, which need not exist, in order of {@link Store#scanPosition}:
   * {@code wanted} of them and usually the rest of a segment, or fewer if they are large. The list
   * is empty only at the shard's end.
   */
  public List<Entry> scan(byte @Nullable [] after, int wanted) {
    loading.await();
    return read(
        unused -> scans.after(after == null ? null : HashedKey.of(after), Math.max(1, wanted)));
  }

  /**
   * Gives {@code taker} the keys and values from a position to the end of its segment, until it
   * answers false. Unlike {@link #scan}, going on never reads a segment twice.
   *
   * @param position 0 at the start
   * @return where to go on, which is 0 at the shard's end
   */
  public long scanSegment(long position, BiPredicate<byte[], byte[]> taker) {
    loading.await();
    return read(unused -> scans.segment(position, taker));
  }

  /** While true, a map that empties keeps its memory, since it is about to fill again. */
  public void keepRoom(boolean wanted) {
    if (keepsRoom != wanted) {
      write(() -> keepsRoom = wanted);
    }
  }

  /** Makes room for large values of about so many bytes in all. */
  public void expectLargeValues(long bytes) {
    write(() -> table.makeRoomForLargeValues(bytes));
  }

  void expect(LongSupplier entries) {
    entriesToCome = entries;
  }

  long entries() {
    return usage.load().entries();
  }

  /** Since the store was opened. Each entry that was loaded counts as one. */
  long puts() {
    return usage.puts();
  }

  int meanBytes() {
    return usage.load().meanBytes();
  }

  long bytes() {
    return usage.bytes();
  }

  /** At most how much of a snapshot it takes. */
  long snapshotBytes() {
    Usage now = usage;
    return now.bytes() + FRAME_BYTES * now.load().entries();
  }

  /** At most how much the next cut copies from it. */
  long uncutBytes() {
    return usage.uncutBytes();
  }

  long memoryBytes() {
    return usage.memoryBytes();
  }

  /** For a snapshot: see {@link EntryTable#visitSegment}. */
  long collectSegment(long position, Collection<ScannedEntry> found) {
    return read(
        unused ->
            table.visitSegment(
                position,
                any -> true,
                entry -> found.add(new ScannedEntry(entry.key(), entry.smallValue()))));
  }

  void introduce(ChangeSink out) {
    MapSize load = usage.load();
    out.shard(spaceId, index, load.entries(), load.bytes());
  }

  /** As {@link DirtyKeys#copy}. No writer may run, here and in the next two. */
  boolean copyChanges(long lastStamp, Budget budget, ChangeSink out) {
    if (!dirty.hasUncopied()) {
      return true;
    }
    ownership.lock();
    try {
      introduce(out);
      return dirty.copy(lastStamp, budget, out);
    } finally {
      ownership.unlock();
    }
  }

  void forgetCopiesAfter(long commit) {
    dirty.startAgain(commit);
  }

  void finishCut(long durableCommit) {
    if (putBytes + deleteBytes > 0 || dirty.keepsDeletes() || dirty.hasUncopied()) {
      ownership.lock();
      try {
        dirty.reset(durableCommit);
        putBytes = 0;
        deleteBytes = 0;
        publishUsage();
      } finally {
        ownership.unlock();
      }
    }
  }

  /** Whether it holds less than that share of the bytes that its memory was once filled with. */
  boolean isSparse(double shareOfPeak) {
    Usage now = usage;
    return now.vacatedBytes() > LEAST_BYTES_WORTH_FREEING
        && now.bytes() < shareOfPeak * (now.bytes() + now.vacatedBytes());
  }

  boolean keepsRoom() {
    return keepsRoom;
  }

  /**
   * Does a segment's worth of resizing, and returns whether any is left.
   *
   * @param shareOfPeak below which it begins to shrink
   */
  boolean resizeSome(double shareOfPeak) {
    ownership.lock();
    try {
      resize(
          () -> {
            if (!table.isMoving()) {
              table.shrinkIfBelow(shareOfPeak);
            }
            if (table.moveSome() && !keepsRoom) {
              table.shrinkIfMostlyEmpty();
            }
          });
      publishUsage();
      return table.isMoving();
    } finally {
      ownership.unlock();
    }
  }

  /** For the loader, which fills it before anyone else uses it, and for prefetching. */
  EntryTable table() {
    return table;
  }

  void finishRecovery() {
    puts = table.load().entries();
    readFieldNames();
    publishUsage();
  }

  private void publishUsage() {
    MapSize load = table.load();
    long bytes = table.bytes();
    // An entry that is put many times is copied once.
    long uncutBytes = deleteBytes + Math.min(putBytes, bytes + FRAME_BYTES * load.entries());
    usage = new Usage(load, bytes, table.residentBytes(), uncutBytes, table.vacatedBytes(), puts);
  }

  void drop() {
    free(() -> dropped = true);
  }

  void close() {
    free(() -> closed = true);
  }

  private void free(Runnable markUnusable) {
    ownership.lock();
    try {
      writeExclusively(
          () -> {
            markUnusable.run();
            table.clear();
          });
      publishUsage();
    } finally {
      ownership.unlock();
    }
  }

  private void writeExclusively(Runnable work) {
    access.writeLock().lock();
    try {
      writer = Thread.currentThread();
      stamp = epoch.stamp();
      work.run();
    } finally {
      writer = null;

      access.writeLock().unlock();
      epoch.addDirty(newlyDirty, newlyListed, newlyDirtyBytes);
      newlyListed = 0;
      newlyDirty = 0;
      newlyDirtyBytes = 0;
    }
  }

  /** If the map must grow, the write that needs the room meets the same failure. */
  private static void resize(Runnable work) {
    try {
      work.run();
    } catch (TenonException e) {
      LOG.debug("A map keeps its size", e);
    }
  }

  private boolean isWriter() {
    return Thread.currentThread().equals(writer);
  }

  private void requireOpen() {
    if (closed) {
      throw Store.closedFailure();
    }
  }
}
