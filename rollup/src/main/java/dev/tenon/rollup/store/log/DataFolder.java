package dev.tenon.rollup.store.log;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.store.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/** A locked folder of logs and snapshots: recovers from them, adds to them, and clears them out. */
public final class DataFolder implements AutoCloseable {
  /** A start reads about this much of each file's end before it serves. */
  public static final long INDEX_STRIDE_BYTES = 4 << 20;

  private final Disk disk;
  private final long indexStrideBytes;
  private final Closeable lock;

  /** Backups take the read lock, and the deletion of a file takes the write lock. */
  private final ReadWriteLock filesInUse = new ReentrantReadWriteLock();

  private @Nullable Recovery recovery;
  private @Nullable CommitLog log;
  private CommitLog.Start snapshot = new CommitLog.Start(0, 0);
  private boolean hasOldFiles;
  private boolean heldBackup;
  private volatile long compactedCommit;
  private volatile long snapshotBytes;

  /** Takes the folder's lock, and reads nothing yet. */
  public DataFolder(Disk disk, long indexStrideBytes) {
    this.disk = disk;
    this.indexStrideBytes = indexStrideBytes;
    try {
      lock = lock(disk);
    } catch (IOException e) {
      throw StorageErrors.unavailable(disk, "take the lock", e);
    }
  }

  static Closeable lock(Disk disk) throws IOException {
    Closeable lock = disk.tryLock();
    if (lock == null) {
      throw StorageErrors.locked(disk);
    }
    return lock;
  }

  public long freeBytes() {
    try {
      return disk.freeBytes();
    } catch (IOException unknown) {
      return 0;
    }
  }

  public Path newScratchFolder() {
    try {
      return disk.newScratchFolder();
    } catch (IOException e) {
      throw StorageErrors.unavailable(disk, "clear the scratch folder", e);
    }
  }

  /**
   * Finds the commits that make up the state, and changes nothing. Called once, first.
   *
   * @param mostHeapBytes see {@link Outline}
   */
  public Outline beginRecovery(long mostHeapBytes) {
    try {
      List<FileName> files = FileName.list(disk);
      NewestLogMarker.checkAmong(disk, files);
      Recovery found = Recovery.of(disk, files, FileHeader.NO_CEILING, mostHeapBytes);
      recovery = found;
      snapshot = new CommitLog.Start(found.snapshotNumber(), found.snapshotCommit());
      snapshotBytes = found.bytes() - found.logs().stream().mapToLong(Recovery.Part::end).sum();
      hasOldFiles = found.snapshotNumber() > 0;
      heldBackup = found.isBackup();
      log =
          new CommitLog(
              disk,
              found,
              files.isEmpty() ? 0 : files.get(files.size() - 1).number(),
              indexStrideBytes);
      return found.outline();
    } catch (IOException e) {
      throw StorageErrors.unavailable(disk, "recover the state", e);
    }
  }

  /**
   * Once every block has been read and found sound: makes the state durable and readies the log.
   */
  public void finishRecovery() {
    try {
      requireNonNull(recovery).makeDurable();
      recovery = null;
      for (FileName file : FileName.list(disk)) {
        if (file.isDraft()) {
          disk.delete(file.toString());
        }
      }
      log().begin();
    } catch (IOException e) {
      throw StorageErrors.unavailable(disk, "recover the state", e);
    }
  }

  /** Whether what it recovered had the form of a backup. */
  public boolean heldBackup() {
    return heldBackup;
  }

  public CommitLog log() {
    return requireNonNull(log);
  }

  public SnapshotWriter beginSnapshot(CommitLog.Start start) {
    try {
      return new SnapshotWriter(disk, start, indexStrideBytes);
    } catch (IOException e) {
      throw StorageErrors.unavailable(disk, "begin a snapshot", e);
    }
  }

  /** Puts a snapshot in the place of all older files. Its commit must be durable. */
  public void publish(SnapshotWriter writer, long validFromCommit) {
    try {
      writer.publish(validFromCommit);
    } catch (IOException e) {
      throw StorageErrors.unavailable(disk, "finish a snapshot", e);
    }
    snapshot = writer.start();
    snapshotBytes = writer.bytes();
    hasOldFiles = true;
    log().forgetFilesBefore(snapshot.fileNumber());
  }

  /** The size of the newest snapshot and the logs after it. */
  public long bytes() {
    return snapshotBytes + log().bytes();
  }

  /** The commit after which the newest snapshot was begun. */
  public long snapshotCommit() {
    return snapshot.commit();
  }

  /** No file holds anything that was replaced or deleted by this commit or an earlier one. */
  public long compactedCommit() {
    return compactedCommit;
  }

  /** Takes one step in deleting what the snapshot replaces; false if there is none to take now. */
  public boolean deleteOldFile() {
    if (!hasOldFiles || !filesInUse.writeLock().tryLock()) {
      return false;
    }
    try {
      FileName oldest = FileName.list(disk).get(0);
      if (oldest.number() < snapshot.fileNumber()) {
        disk.delete(oldest.toString());
      } else {
        disk.syncFolder();
        hasOldFiles = false;
        compactedCommit = snapshot.commit();
      }
      return true;
    } catch (IOException e) {
      throw StorageErrors.unavailable(disk, "delete old files", e);
    } finally {
      filesInUse.writeLock().unlock();
    }
  }

  /** Copies out the state as of the latest durable commit. */
  public void backup(OutputStream out) {
    filesInUse.readLock().lock();
    try {
      CommitLog.Listing listing = log().list();
      Backup.write(Recovery.of(disk, listing.files(), listing.commit(), 0), out);
    } catch (IOException e) {
      throw StorageErrors.unavailable(disk, "copy out the state", e);
    } finally {
      filesInUse.readLock().unlock();
    }
  }

  @Override
  public void close() {
    try (lock) {
      if (log != null) {
        log.close();
      }
    } catch (IOException e) {
      throw StorageErrors.unavailable(disk, "release the lock", e);
    }
  }
}
