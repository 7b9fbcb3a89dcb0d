package dev.tenon.rollup.store;

import dev.tenon.rollup.store.log.CommitLog;
import dev.tenon.rollup.store.log.DataFolder;
import dev.tenon.rollup.store.log.SnapshotWriter;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Replaces the logs with a snapshot, a slice at a time, while writing goes on.
 *
 * <p>The scan sees values that no commit has yet, and misses others. Logs hold whole entries, so
 * replaying those begun before the scan repairs both, once a commit cut after the scan is durable.
 * Only then does the snapshot get its name.
 */
final class Compactor {
  private static final long SMALLEST_LOG_BYTES = 32 << 20;
  private static final int LOG_BYTES_PER_STATE_BYTE = 2;
  private static final int MOST_LOG_FILES = 32;

  /** The logs are outrunning a snapshot once they are this much larger than makes one due. */
  private static final double OVERDUE = 1.5;

  private final DataFolder folder;
  private final CommitLog log;
  private final Spaces spaces;
  private final Epoch epoch;
  private final DiskSpacePolicy room;
  private final AtomicLong requestedCommit = new AtomicLong();

  /** Kept after a failed attempt, so that retries on a full disk do not each start a new log. */
  private CommitLog.@Nullable Start start;

  private @Nullable SnapshotWriter snapshot;
  private FuzzyScan scan = new FuzzyScan(List.of());
  private volatile long validFromCommit;
  private volatile long draftBytes;
  private boolean closed;

  Compactor(DataFolder folder, Spaces spaces, Epoch epoch) {
    this.folder = folder;
    this.log = folder.log();
    this.spaces = spaces;
    this.epoch = epoch;
    room = new DiskSpacePolicy(folder, spaces);
  }

  /** Asks for a snapshot begun after {@code commit}. */
  void request(long commit) {
    requestedCommit.accumulateAndGet(commit, Math::max);
  }

  DiskSpacePolicy room() {
    return room;
  }

  /** The size of the snapshot that is under way, until the files that it replaces are gone. */
  long draftBytes() {
    return draftBytes;
  }

  boolean wouldShortenReplay() {
    return room.isMuchDead(SMALLEST_LOG_BYTES);
  }

  /** Whether somebody waits for a snapshot, the disk is running out, or the logs outrun it. */
  boolean isUrgent() {
    return requestedCommit.get() > folder.compactedCommit()
        || room.isLow()
        || log.bytes() > OVERDUE * dueLogBytes();
  }

  boolean awaitsCommit() {
    return !log.isTrusted() || !log.holds(Math.max(requestedCommit.get(), validFromCommit));
  }

  /** Returns whether there may be more to do at once. */
  synchronized boolean step() {
    if (closed) {
      return false;
    }
    try {
      return folder.deleteOldFile() || (snapshot == null ? beginIfDue() : advance(snapshot));
    } catch (RuntimeException e) {
      abandon();
      throw e;
    }
  }

  synchronized void close() {
    closed = true;
    abandon();
  }

  private boolean beginIfDue() {
    draftBytes = 0;
    if (!log.isTrusted() || !isDue()) {
      return false;
    }
    if (start == null) {
      start = log.roll();
      if (start == null) {
        return false;
      }
    }
    snapshot = folder.beginSnapshot(start);
    scan = new FuzzyScan(spaces.shards());
    return true;
  }

  private boolean isDue() {
    long requested = requestedCommit.get();

    return (requested > folder.snapshotCommit() && log.holds(requested))
        || log.files() > MOST_LOG_FILES
        || room.needsSnapshot()
        || log.bytes() > dueLogBytes();
  }

  private long dueLogBytes() {
    return Math.max(SMALLEST_LOG_BYTES, LOG_BYTES_PER_STATE_BYTE * spaces.sum(Space::bytes));
  }

  private boolean advance(SnapshotWriter writer) {
    if (validFromCommit == 0) {
      writer.write(scan::copySlice);
      draftBytes = writer.bytes();
      if (scan.isDone()) {
        validFromCommit = epoch.stamp();
      }
      return true;
    }
    if (log.durable() < validFromCommit) {
      return false;
    }
    folder.publish(writer, validFromCommit);
    snapshot = null;
    start = null;
    validFromCommit = 0;
    return true;
  }

  private void abandon() {
    SnapshotWriter abandoned = snapshot;
    draftBytes = 0;
    snapshot = null;
    validFromCommit = 0;
    if (abandoned != null) {
      abandoned.discard();
    }
  }
}
