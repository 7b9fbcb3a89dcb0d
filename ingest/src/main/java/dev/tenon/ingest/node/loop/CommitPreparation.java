package dev.tenon.ingest.node.loop;

import dev.tenon.ingest.node.jobs.NodeContext;
import dev.tenon.ingest.node.jobs.RunningJob;
import dev.tenon.ingest.node.jobs.RunningJobs;
import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.store.Store;

/**
 * Does the bulk of a large commit's work ahead of its cut, a slice in each step: it encodes output,
 * and copies changed entries to the log. Jobs go on meanwhile. If they are busy, each slice is
 * larger by three times what they have added since the last, so it always gains on them.
 */
final class CommitPreparation {
  /** A slice between idle steps then takes about a millisecond. */
  private static final int BYTES_PER_QUOTA_ROW = 128;

  private static final int BYTES_PER_ADDED_BYTE = 3;
  private static final int SLICES_AT_LEISURE = 32;

  /** Short slices keep waking the workers, so a large commit is copied in about this many. */
  private static final int SLICES_OF_A_LARGE_COMMIT = 16;

  private static final int LARGEST_SLICES_PER_QUOTA = 4;

  private final NodeContext node;
  private final long sliceBytes;
  private int slices;

  // As the last slice left them.
  private long unflushedBytes;
  private long dirtyBytes;

  CommitPreparation(NodeContext node) {
    this.node = node;
    Quota quota = node.runtime().quota();
    sliceBytes = Math.min(quota.bytes(), quota.rows() * BYTES_PER_QUOTA_ROW);
  }

  boolean isUnderWay() {
    return slices > 0;
  }

  /** Returns whether a cut would now be short. */
  boolean step(RunningJobs jobs) {
    Store store = node.store();
    if (slices == 0) {
      unflushedBytes = jobs.unflushedBytes();
      dirtyBytes = store.dirtyBytes();
      if (unflushedBytes + dirtyBytes <= sliceBytes) {
        return true;
      }
    }
    boolean mustGain =
        ++slices > SLICES_AT_LEISURE || jobs.inOrder().stream().anyMatch(RunningJob::wantsMore);
    Budget encoding = sliceFor(sliceBytes, mustGain ? jobs.unflushedBytes() - unflushedBytes : 0);
    jobs.inOrder().forEach(job -> job.flushOutput(encoding));
    unflushedBytes = jobs.unflushedBytes();
    // Copying waits for the encoding, since it would have to copy the same rows again.
    Budget copying = sliceFor(copySliceBytes(), mustGain ? store.dirtyBytes() - dirtyBytes : 0);
    dirtyBytes = store.dirtyBytes();
    return unflushedBytes == 0
        && store.copyAhead(copying, node.parallel(), node.runtime().background());
  }

  private long copySliceBytes() {
    long mostBytes = node.runtime().quota().bytes() / LARGEST_SLICES_PER_QUOTA;
    return Math.max(sliceBytes, Math.min(mostBytes, dirtyBytes / SLICES_OF_A_LARGE_COMMIT));
  }

  private static Budget sliceFor(long leastBytes, long addedBytes) {
    return Quota.ofBytes(leastBytes + BYTES_PER_ADDED_BYTE * Math.max(0, addedBytes)).open();
  }

  void end() {
    slices = 0;
  }
}
