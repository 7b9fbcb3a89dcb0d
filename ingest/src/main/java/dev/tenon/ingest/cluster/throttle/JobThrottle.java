package dev.tenon.ingest.cluster.throttle;

import dev.tenon.rollup.dataflow.JobGraph;
import dev.tenon.rollup.plan.Job;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * What one job may do on this node just now. What it has read waits in repartition topics, and must
 * be merged even after memory is full, since deletes come behind it. So it may have only a share of
 * the {@link MemoryRoom} on its way. Any thread may use it.
 */
public final class JobThrottle {
  /** Every job may have this much on its way, so that a small one never waits for a large one. */
  public static final long SLICE_BYTES = 256 << 10;

  private final MemoryRoom room;
  private final boolean fansOut;
  private final AtomicLong unmergedBytes = new AtomicLong();
  private volatile boolean isQuarantined;
  private long lastSeenBytes;
  private CompletableFuture<Void> renewal = CompletableFuture.allOf();

  public JobThrottle(Job job, MemoryRoom room) {
    this.room = room;
    fansOut = JobGraph.fansOut(job);
  }

  /** Whether it may read its topics, and send stored rows to a new follower. */
  public boolean mayTake() {
    return !isQuarantined && !room.isAnyNodeFull() && unmergedBytes.get() < allowedBytes();
  }

  private long allowedBytes() {
    return Math.max(SLICE_BYTES, room.shareBytes());
  }

  public void noteTaken(long bytes) {
    unmergedBytes.addAndGet(bytes);
  }

  public boolean isBusy() {
    return unmergedBytes.get() >= SLICE_BYTES;
  }

  /**
   * Has it wait for what is on its way, if that is half of what it may have, or if it has come to
   * rest and should leave its share to others.
   *
   * @param merging completes when the job and its followers have merged all that it has taken
   */
  public synchronized void renew(Supplier<CompletableFuture<Void>> merging) {
    long bytes = unmergedBytes.get();
    boolean isDue = bytes >= allowedBytes() / 2 || (isBusy() && bytes == lastSeenBytes);
    lastSeenBytes = bytes;
    if (isDue && renewal.isDone() && !room.isAnyNodeFull()) {
      renewal = merging.get().thenRun(() -> unmergedBytes.addAndGet(-bytes));
    }
  }

  /** Whether it may go on with unfinished work that adds rows. */
  public boolean mayGrow() {
    return !fansOut || room.letsFanOutFinish();
  }

  /** A quarantined job keeps its partitions and serves their rows, but does nothing else. */
  public boolean isQuarantined() {
    return isQuarantined;
  }

  public void setQuarantined(boolean quarantined) {
    isQuarantined = quarantined;
  }
}
