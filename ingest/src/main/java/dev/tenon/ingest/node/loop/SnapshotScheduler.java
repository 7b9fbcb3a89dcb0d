package dev.tenon.ingest.node.loop;

import dev.tenon.ingest.node.jobs.NodeContext;
import dev.tenon.rollup.data.error.TenonException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the store's snapshots in the background, one slice after another. */
public final class SnapshotScheduler {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotScheduler.class);
  private static final long REST_MILLIS = 200;
  private static final long RETRY_MILLIS = 10_000;

  /** A snapshot that held a core from start to end would keep lookups waiting for one. */
  private static final int PAUSE_PER_WORK = 3;

  private static final long LONGEST_PAUSE_NANOS = 10_000_000;

  private final NodeContext node;
  private CompletableFuture<Boolean> slice = CompletableFuture.completedFuture(false);
  private volatile long restUntilMillis;
  private volatile @Nullable TenonException error;

  SnapshotScheduler(NodeContext node) {
    this.node = node;
  }

  void step() {
    if (slice.isDone() && (slice.join() || node.runtime().clock().millis() >= restUntilMillis)) {
      slice = CompletableFuture.supplyAsync(this::maintain, node.runtime().background());
      var unused =
          slice.thenAccept(
              more -> {
                if (more) {
                  node.runtime().wake().run();
                }
              });
    }
  }

  /**
   * Asks for a snapshot and returns a ticket for {@link #hasCompacted}. It forgets earlier
   * failures.
   */
  public long requestCompaction() {
    error = null;
    restUntilMillis = 0;
    return node.store().requestCompaction();
  }

  /**
   * @throws TenonException if snapshots fail
   */
  public boolean hasCompacted(long ticket) {
    TenonException failure = error;
    if (failure != null) {
      throw failure;
    }
    return node.store().compacted(ticket);
  }

  private boolean maintain() {
    try {
      long startNanos = System.nanoTime();
      boolean more = node.store().maintain();
      if (more && !node.store().isMaintenanceUrgent()) {
        LockSupport.parkNanos(
            Math.min(LONGEST_PAUSE_NANOS, PAUSE_PER_WORK * (System.nanoTime() - startNanos)));
      }
      restUntilMillis = node.runtime().clock().millis() + REST_MILLIS;
      error = more ? error : null;
      return more;
    } catch (TenonException failure) {
      if (error == null) {
        LOG.warn(
            "A snapshot failed and will be tried again; the log grows meanwhile. {}",
            failure.getMessage());
      }
      error = failure;
      restUntilMillis = node.runtime().clock().millis() + RETRY_MILLIS;
      return false;
    }
  }
}
