package dev.tenon.ingest.cluster.throttle;

import dev.tenon.ingest.node.loop.Backpressure;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * How far the state is from {@code --max-state-memory}, here and on the fullest node. Any node's
 * input can add to any node's state, so the fullest decides how much may be read.
 */
public final class MemoryRoom {
  /** Every poll asks, and adding up all maps is too slow for that. */
  private static final long REMEASURE_NANOS = Duration.ofMillis(10).toNanos();

  /** A byte that is read takes several in the state of its table, followers and standbys. */
  private static final int ROOM_PER_UNMERGED_BYTE = 8;

  private static final long MOST_UNMERGED_BYTES = 256 << 20;

  private final long maxStateBytes;
  private final LongSupplier stateBytes;
  private volatile long ownBytes;
  private volatile long measuredNanos = System.nanoTime() - REMEASURE_NANOS;
  private volatile long leastReportedBytes = Long.MAX_VALUE;
  private volatile long busyJobs;

  public MemoryRoom(long maxStateBytes, LongSupplier stateBytes) {
    this.maxStateBytes = maxStateBytes;
    this.stateBytes = stateBytes;
    ownBytes = maxStateBytes;
  }

  /** Negative once this node is full. */
  public long ownBytes() {
    long nowNanos = System.nanoTime();
    if (nowNanos - measuredNanos >= REMEASURE_NANOS) {
      measuredNanos = nowNanos;
      ownBytes = maxStateBytes - stateBytes.getAsLong();
    }
    return ownBytes;
  }

  /** Takes the least of all nodes' {@link #ownBytes}. */
  public void noteLeastReported(long bytes) {
    leastReportedBytes = bytes;
  }

  /** Takes the number of jobs that are {@link JobThrottle#isBusy busy} on this node. */
  public void noteBusyJobs(long count) {
    busyJobs = count;
  }

  public boolean isAnyNodeFull() {
    return leastBytes() < 0;
  }

  private long leastBytes() {
    return Math.min(ownBytes(), leastReportedBytes);
  }

  /** How much a busy job on this node may have read that is not yet merged. */
  long shareBytes() {
    return Math.min(MOST_UNMERGED_BYTES, leastBytes() / ROOM_PER_UNMERGED_BYTE)
        / Math.max(1, busyJobs);
  }

  boolean letsFanOutFinish() {
    return Backpressure.letsFanOutFinish(-ownBytes(), maxStateBytes);
  }
}
