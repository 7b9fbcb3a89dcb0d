package dev.tenon.ingest.node.loop;

import dev.tenon.ingest.job.input.RunningInput;
import dev.tenon.ingest.node.jobs.RunningJob;
import dev.tenon.ingest.node.jobs.RunningJobs;
import dev.tenon.rollup.plan.Plan;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * How long to let changes gather before a commit. Inputs can be read again, so a long interval
 * risks only time, and writes each busy row once. A short one keeps output prompt.
 */
final class CommitPace {
  static final long PROMPT_MILLIS = 10;
  private static final long CAUGHT_UP_MILLIS = 100;
  private static final long UPDATES_MILLIS = 250;
  private static final long LAST_UPDATES_MILLIS = 50;
  private static final long BACKLOG_RECORDS_PER_MILLI = 1_000;
  private static final long NEW_ROWS_MILLIS = 200;
  private static final long OUTPUT_BESIDE_CATCHING_UP_MILLIS = 500;
  private static final long BURST_MILLIS = 1_000;
  private static final long CATCHING_UP_MILLIS = 10_000;
  private static final long LARGE_LOAD_MILLIS = 60_000;
  private static final long LOGGED_BYTES_PER_MILLI = 20_000;

  private CommitPace() {}

  static long intervalMillis(RunningJobs jobs, Set<RunningJob> catchingUp, long dirtyBytes) {
    boolean liveOutputWaits =
        jobs.inOrder().stream()
            .filter(job -> job.unflushedBytes() > 0)
            .anyMatch(job -> Collections.disjoint(jobs.withUpstream(List.of(job)), catchingUp));
    if (catchingUp.isEmpty()) {
      return liveOutputWaits ? liveOutputMillis(jobs) : CAUGHT_UP_MILLIS;
    } else if (jobs.inOrder().stream().anyMatch(CommitPace::hasUpdatesWaiting)) {
      return updatesMillis(
          catchingUp.stream()
              .flatMap(job -> job.inputs(RunningInput.class).stream())
              .mapToLong(RunningInput::recordsToCome)
              .sum());
    } else if (jobs.inOrder().stream().anyMatch(RunningJob::hasNewRowsToPublish)) {
      // New rows do not net out, so waiting saves nothing. Sending early keeps the outbox small.
      return NEW_ROWS_MILLIS;
    }
    return liveOutputWaits ? OUTPUT_BESIDE_CATCHING_UP_MILLIS : catchingUpMillis(dirtyBytes);
  }

  private static long liveOutputMillis(RunningJobs jobs) {
    if (!onlyWaitsInBurst(jobs)) {
      return PROMPT_MILLIS;
    }
    // What is queued already, such as a dead letter, cannot net out.
    boolean queuedOutputWaits =
        jobs.inOrder().stream().anyMatch(job -> job.outbox().awaitsCommit());
    return queuedOutputWaits ? CAUGHT_UP_MILLIS : BURST_MILLIS;
  }

  /**
   * Whether all output that waits is of rows that may change again at once, since a job that they
   * come from has more input than its turn took. It so waits no longer than that input does.
   */
  private static boolean onlyWaitsInBurst(RunningJobs jobs) {
    return jobs.inOrder().stream()
        .filter(job -> job.unflushedBytes() > 0)
        .allMatch(
            job ->
                !hasUpdatesWaiting(job)
                    && !job.hasNewRowsToPublish()
                    && jobs.withUpstream(List.of(job)).stream().anyMatch(RunningJob::wantsMore));
  }

  /** Shorter near a backlog's end, since the last transaction is sent while nothing else works. */
  static long updatesMillis(long backlogRecords) {
    return Math.max(
        LAST_UPDATES_MILLIS, Math.min(UPDATES_MILLIS, backlogRecords / BACKLOG_RECORDS_PER_MILLI));
  }

  /** A load that changes much of a large state would otherwise write all of it again and again. */
  static long catchingUpMillis(long dirtyBytes) {
    return Math.max(
        CATCHING_UP_MILLIS, Math.min(LARGE_LOAD_MILLIS, dirtyBytes / LOGGED_BYTES_PER_MILLI));
  }

  /**
   * Whether a query has output waiting. It publishes every update, so waiting nets out nothing, and
   * updates that are sent early travel while the query goes on.
   */
  private static boolean hasUpdatesWaiting(RunningJob job) {
    return job.job().plan() instanceof Plan.Sink && job.unflushedBytes() > 0;
  }
}
