package dev.tenon.ingest.node.jobs;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.node.outbox.Outbox;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.dataflow.JobFault;
import dev.tenon.rollup.plan.Job;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether a job has stopped by itself, and why. Its rows are still served, and other jobs go on.
 */
final class JobHalt {
  private static final Logger LOG = LoggerFactory.getLogger(JobHalt.class);

  /**
   * Beyond this a stopped job loses the changes that wait for it, since they would pause others.
   */
  private static final long MOST_INBOX_BYTES = 128 << 20;

  private final Job job;
  private final JobFault fault;
  private final Inbox inbox;
  private final Outbox outbox;
  private final CrashLog crashes;
  private @Nullable String logged;

  JobHalt(Job job, JobFault fault, Inbox inbox, Outbox outbox, CrashLog crashes) {
    this.job = job;
    this.fault = fault;
    this.inbox = inbox;
    this.outbox = outbox;
    this.crashes = crashes;
    if (inbox.isAbandoned()) {
      fault.set(new TenonException(ErrorCode.INTERNAL_ERROR, "It failed before this start."));
    } else if (crashes.isQuarantined(job.id())) {
      fault.set(new TenonException(ErrorCode.INTERNAL_ERROR, CrashLog.QUARANTINED));
    }
  }

  /** Called after each of the job's turns. */
  void review() {
    if (fault.isSet() && inbox.storedBytes() > MOST_INBOX_BYTES) {
      inbox.abandon();
    }
    String reason = reason();
    if (reason != null && !reason.equals(logged)) {
      LOG.error("{}", reason, requireNonNull(fault.get()).getCause());
    }
    logged = reason;
  }

  @Nullable String reason() {
    TenonException failure = fault.get();
    if (failure == null) {
      return null;
    }
    String remedy =
        inbox.isAbandoned() && !outbox.isRepairedFromRows()
            ? "Too many changes have passed it by since. Drop it and create it again."
            : "To try again, run: RESUME " + job.relation() + ";";
    return job.name() + " has stopped. " + failure.getMessage() + " " + remedy;
  }

  /** Returns whether it had stopped, and will now try again. */
  boolean resume() {
    crashes.release(job.id());
    if (inbox.isAbandoned() && outbox.beginRepair()) {
      inbox.reopen();
    }
    return !inbox.isAbandoned() && fault.clear();
  }
}
