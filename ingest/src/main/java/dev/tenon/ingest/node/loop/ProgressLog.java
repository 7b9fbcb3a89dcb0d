package dev.tenon.ingest.node.loop;

import dev.tenon.ingest.job.input.RunningInput;
import dev.tenon.ingest.node.jobs.RunningJob;
import dev.tenon.ingest.node.jobs.RunningJobs;
import dev.tenon.rollup.api.JobStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Knows which jobs are far behind their inputs, and logs a line now and then while they are. */
final class ProgressLog {
  private static final Logger LOG = LoggerFactory.getLogger(ProgressLog.class);
  private static final long FAR_BEHIND_RECORDS = 20_000;
  private static final long LOOK_MILLIS = 50;
  private static final long LINE_MILLIS = 5_000;

  /** Until then a live job's lag is taken for a burst, which hardly defers a commit. */
  private static final long BURST_MILLIS = 3_000;

  private final Map<RunningJob, Lag> laggingJobs = new HashMap<>();

  /** When each job that has been live last was. */
  private final Map<RunningJob, Long> liveMillis = new HashMap<>();

  private long lastLookMillis;

  /** A period of lag, since it began or since its last log line. */
  private record Lag(long sinceMillis, long recordsThen, boolean logged) {}

  boolean isFarBehind(RunningJob job) {
    return laggingJobs.containsKey(job);
  }

  /** The jobs that are far behind, and have not been live just now. */
  Set<RunningJob> catchingUp() {
    return laggingJobs.keySet().stream()
        .filter(
            job ->
                !liveMillis.containsKey(job)
                    || Math.abs(lastLookMillis - liveMillis.get(job)) > BURST_MILLIS)
        .collect(Collectors.toSet());
  }

  void look(RunningJobs jobs, long nowMillis) {
    if (Math.abs(nowMillis - lastLookMillis) < LOOK_MILLIS) {
      return;
    }
    lastLookMillis = nowMillis;
    Set<RunningJob> running = Set.copyOf(jobs.inOrder());
    laggingJobs.keySet().retainAll(running);
    liveMillis.keySet().retainAll(running);
    jobs.inOrder().forEach(job -> look(job, nowMillis));
  }

  private void look(RunningJob job, long nowMillis) {
    List<JobStatus.InputStatus> inputs =
        job.inputs(RunningInput.class).stream()
            .map(input -> input.status(0))
            .filter(input -> input.gap() == null)
            .toList();
    long records = inputs.stream().mapToLong(JobStatus.InputStatus::records).sum();
    long lag = inputs.stream().mapToLong(JobStatus.InputStatus::lagRecords).sum();
    boolean loading = inputs.stream().anyMatch(JobStatus.InputStatus::loading);
    String name = job.job().name() + (job.job().standby() ? " (new version)" : "");
    Lag lagging = laggingJobs.get(job);
    if (job.stallReason() != null) {
      laggingJobs.remove(job);
    } else if (lag < FAR_BEHIND_RECORDS && !loading) {
      if (records > 0) {
        liveMillis.put(job, nowMillis);
      }
      if (laggingJobs.remove(job) != null && lagging != null && lagging.logged) {
        LOG.info("{} has caught up.", name);
      }
    } else if (lagging == null) {
      laggingJobs.put(job, new Lag(nowMillis, records, false));
    } else if (nowMillis - lagging.sinceMillis >= LINE_MILLIS) {
      long perSecond = 1000 * (records - lagging.recordsThen) / (nowMillis - lagging.sinceMillis);
      String left = lag > 0 ? String.format(Locale.ROOT, ", %,d to go", lag) : "";
      LOG.info(
          "{}",
          String.format(
              Locale.ROOT,
              "%s is catching up: %,d records read, %,d a second%s.",
              name,
              records,
              perSecond,
              left));
      laggingJobs.put(job, new Lag(nowMillis, records, true));
    }
  }
}
