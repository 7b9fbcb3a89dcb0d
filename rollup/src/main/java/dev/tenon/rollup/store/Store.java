package dev.tenon.rollup.store;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.store.disk.Disk;
import dev.tenon.rollup.store.log.Backup;
import dev.tenon.rollup.store.log.DataFolder;
import dev.tenon.rollup.store.map.HashedKey;
import dev.tenon.rollup.store.map.MapFactory;
import dev.tenon.rollup.thread.Daemons;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Spaces of entries, made durable together. Writers change {@link Shard}s; when they pause, {@link
 * #cut} copies what changed to the log, and {@link #sync} makes that durable while they go on. A
 * restart finds the state exactly as it was at some cut, no older than the last that was synced.
 *
 * <p>When the disk fails, {@code cut}, {@code sync} and {@code maintain} throw {@link
 * ErrorCode#STORAGE_UNAVAILABLE}. Nothing is lost: a later cut and sync make it all durable.
 */
public final class Store implements AutoCloseable {
  public static final int SHARDS = 32;

  private static final long LEAST_SCRATCH_ROOM_BYTES = 256 << 20;

  private record Durability(
      DataFolder folder,
      Loading loading,
      ChangeCopier copier,
      Compactor compactor,
      Backing backing) {}

  private final Epoch epoch;
  private final Spaces spaces;
  private final @Nullable Durability durability;

  private volatile boolean closed;

  private Store(Epoch epoch, Spaces spaces, @Nullable Durability durability) {
    this.epoch = epoch;
    this.spaces = spaces;
    this.durability = durability;
  }

  public static long hash(byte[] key) {
    return HashedKey.hashOf(key);
  }

  public static int shardOf(long hash) {
    return partOf(hash, SHARDS);
  }

  /** Uses the hash's top bits, since the maps within a shard use the bottom ones. */
  public static int partOf(long hash, int parts) {
    return (int) (((hash >>> Integer.SIZE) * parts) >>> Integer.SIZE);
  }

  /** A key's place in scan order, unsigned. No growth, restart or backing changes it. */
  public static long scanPosition(byte[] key) {
    return HashedKey.of(key).position();
  }

  /** Locks the folder and loads its state, all of which is durable by the time this returns. */
  public static Store open(Disk disk, Backing backing) {
    return openUnloaded(disk, backing, Runnable::run).loaded();
  }

  /**
   * Locks the folder, and returns before the state is loaded if that would take long. See {@link
   * #load}.
   */
  public static Store openEarly(Disk disk, Backing backing) {
    Store store = openUnloaded(disk, backing, work -> Daemons.thread("tenon-loader", work).start());
    return requireNonNull(store.durability).loading().isLarge() ? store : store.loaded();
  }

  /**
   * @param loader runs the load, once that is asked for or needed
   */
  public static Store openUnloaded(Disk disk, Backing backing, Executor loader) {
    return openUnloaded(
        new DataFolder(disk, DataFolder.INDEX_STRIDE_BYTES),
        backing,
        loader,
        Runtime.getRuntime().maxMemory() / 4);
  }

  static Store openUnloaded(
      DataFolder folder, Backing backing, Executor loader, long mostHeapBytes) {
    try {
      Epoch epoch = new Epoch();
      MapFactory maps = maps(backing, folder);
      Loading loading =
          new Loading(folder, folder.beginRecovery(mostHeapBytes), maps, epoch, loader);
      Spaces spaces = loading.spaces();
      epoch.startAfter(folder.log().durable());
      return new Store(
          epoch,
          spaces,
          new Durability(
              folder,
              loading,
              new ChangeCopier(folder.log(), spaces, epoch),
              new Compactor(folder, spaces, epoch),
              backing));
    } catch (RuntimeException | Error e) {
      try (folder) {
        throw e;
      }
    }
  }

  /** Loads a store that nobody has used yet, or closes it. */
  Store loaded() {
    try {
      awaitLoading();
    } catch (RuntimeException | Error e) {
      try (Store unused = this) {
        throw e;
      }
    }
    spaces.dropEmpty();
    return this;
  }

  /**
   * Begins to load the state, unless it has. Until that is done, gets read the files, sizes are
   * zero, and all else waits. The future fails if a file is damaged, and the store can then only be
   * closed.
   */
  public CompletableFuture<Void> load() {
    return durability == null ? CompletableFuture.allOf() : durability.loading().begin().copy();
  }

  public boolean isLoaded() {
    return durability == null || durability.loading().isDone();
  }

  private void awaitLoading() {
    if (durability != null) {
      durability.loading().await();
    }
  }

  /** A store on the heap with no files, whose cuts and syncs only count. */
  public static Store ephemeral() {
    Epoch epoch = new Epoch();
    return new Store(epoch, new Spaces(SHARDS, MapFactory.onHeap(), epoch, null), null);
  }

  /** Makes {@code emptyDisk} a data folder from what {@link #backup} wrote. */
  public static void restore(InputStream in, Disk emptyDisk) {
    Backup.restore(in, emptyDisk);
  }

  /** Whether it was opened on a restored backup that no commit had followed. */
  public boolean wasOpenedFromBackup() {
    return durability != null && durability.folder().heldBackup();
  }

  /** A space without entries is not listed after {@link #open}. */
  public Set<Long> spaceIds() {
    return spaces.ids();
  }

  /** Creates the space if it is new. */
  public Space space(long id) {
    requireOpen();
    return spaces.getOrCreate(id);
  }

  /** Frees a space's memory now. The next cut logs the drop. */
  public synchronized void drop(long id) {
    awaitLoading();
    if (spaces.drop(id)) {
      if (durability != null) {
        durability.copier().noteDrop(id);
      }
      epoch.addDirty(1, 0, 0);
    }
  }

  /** Entries written, entries deleted and spaces dropped since the last cut. */
  public long dirtyEntries() {
    return epoch.dirtyEntries();
  }

  /** At most how many of their keys are on the heap. A shard that is mostly dirty lists none. */
  public long listedKeys() {
    return epoch.listedKeys();
  }

  /** What it costs to copy all that has changed since the last cut, in a {@link Budget}'s bytes. */
  public long dirtyBytes() {
    return epoch.dirtyBytes();
  }

  /**
   * Copies some changes to the log, so that the next {@link #cut} has less to do. Returns whether
   * none are left. No writer may run.
   *
   * @param background sends the earlier parts to the disk while the later are copied
   */
  public synchronized boolean copyAhead(Budget budget, Parallel parallel, Executor background) {
    requireOpen();
    awaitLoading();
    return durability == null || durability.copier().copyAhead(budget, parallel, background);
  }

  /** Logs what has changed as one commit, unsynced, and returns its number. No writer may run. */
  public synchronized long cut(Parallel parallel) {
    requireOpen();
    awaitLoading();
    long commit = durability == null ? epoch.stamp() : durability.copier().commit(parallel);
    long durable = durability == null ? commit : durability.folder().log().durable();
    spaces.all().forEach(space -> space.shards().forEach(shard -> shard.finishCut(durable)));
    epoch.startAfter(commit);
    return commit;
  }

  /**
   * Marks the maps that hold much less than they once did, for {@link #resizeSome} to shrink.
   *
   * @param isUrgent whether memory is short
   */
  public void planShrinking(boolean isUrgent) {
    spaces.planShrinking(isUrgent);
  }

  /** Moves a segment of a map that is growing or shrinking, and returns whether one is. */
  public boolean resizeSome() {
    return spaces.resizeSome();
  }

  /**
   * Makes the cuts so far durable, from any thread, and returns the highest durable commit. Once it
   * has failed it goes on failing until there has been another cut.
   */
  public long sync() {
    awaitLoading();
    return durability == null ? epoch.stamp() - 1 : durability.folder().log().sync();
  }

  /** Does a slice of snapshotting or file removal, from any thread. True if more is to do now. */
  public boolean maintain() {
    return durability != null && isLoaded() && durability.compactor().step();
  }

  /**
   * Whether somebody waits for {@link #maintain}, the disk is running out, or the logs outrun it.
   */
  public boolean isMaintenanceUrgent() {
    return durability != null && durability.compactor().isUrgent();
  }

  /**
   * Asks that everything deleted or replaced so far leave the logs and snapshots. Returns a ticket
   * for {@link #compacted}. The request does not outlive this store.
   */
  public long requestCompaction() {
    long commit = epoch.stamp();
    if (durability != null) {
      durability.compactor().request(commit);
    }
    return commit;
  }

  /** Whether a compaction would leave the next start much less to read. */
  public boolean hasMuchToReplay() {
    return durability != null && durability.compactor().wouldShortenReplay();
  }

  public boolean compacted(long ticket) {
    return durability == null || durability.folder().compactedCommit() >= ticket;
  }

  /** Whether a snapshot, or the repair of a failed sync, needs a cut even if nothing is dirty. */
  public boolean awaitsCommit() {
    return durability != null && durability.compactor().awaitsCommit();
  }

  /** Writes out the state as of the latest durable commit, while everything else goes on. */
  public void backup(OutputStream out) {
    requireOpen();
    awaitLoading();
    if (durability == null) {
      throw new TenonException(
          ErrorCode.NOT_SUPPORTED, "There is no data folder to back up. Back up a running daemon.");
    }
    durability.folder().backup(out);
  }

  /** An estimate of the maps' resident memory. Pages of scratch files do not count. */
  public long memoryBytes() {
    return spaces.sum(Space::memoryBytes);
  }

  /**
   * Whether scratch files might soon fill their disk. A write to a mapped file cannot fail cleanly,
   * so it must not be tried then. The room that is kept lets a few maps grow at once.
   */
  public boolean lacksScratchRoom() {
    return durability != null
        && durability.backing() == Backing.DISK
        && durability.folder().freeBytes()
            < LEAST_SCRATCH_ROOM_BYTES + spaces.sum(Space::bytes) / 4;
  }

  /**
   * Whether further changes might leave the disk without room for a snapshot, which is the only way
   * to give space back.
   */
  public boolean lacksLogRoom() {
    return durability != null
        && durability.compactor().room().isShort(durability.compactor().draftBytes());
  }

  /** Whether the next cut is too large for the disk, and would not be without those spaces. */
  public boolean cutFitsOnlyWithout(LongPredicate spaceIds) {
    return durability != null && durability.compactor().room().fitsOnlyWithout(spaceIds);
  }

  /** The size of the logs that a restart would replay after the snapshot. */
  public long logBytes() {
    return durability == null ? 0 : durability.folder().log().bytes();
  }

  /** Frees the maps and the folder. It does not cut. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    try (DataFolder unused = durability == null ? null : durability.folder()) {
      try {
        if (durability != null) {
          durability.loading().cancel();
          durability.compactor().close();
        }
      } finally {
        spaces.shards().forEach(Shard::close);
      }
    }
  }

  static TenonException closedFailure() {
    return new TenonException(
        ErrorCode.SHUTTING_DOWN, "Tenon is shutting down. Try again when it has restarted.");
  }

  static MapFactory maps(Backing backing, DataFolder folder) {
    return switch (backing) {
      case MEMORY -> MapFactory.inMemory();
      case DISK -> MapFactory.inFiles(folder.newScratchFolder());
      case HEAP -> MapFactory.onHeap();
    };
  }

  private void requireOpen() {
    if (closed) {
      throw closedFailure();
    }
  }
}
