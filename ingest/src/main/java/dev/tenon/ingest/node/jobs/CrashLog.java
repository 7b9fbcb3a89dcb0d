package dev.tenon.ingest.node.jobs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers which jobs were at work when the process ended itself, as for lack of heap. A job that
 * is so twice in a row is quarantined, so that the next start serves the rest. A kill says nothing
 * about any job, and is not noted.
 *
 * <p>The file has a line for each job: its id, a space, and the number of crashes.
 */
public final class CrashLog {
  private static final Logger LOG = LoggerFactory.getLogger(CrashLog.class);
  private static final int CRASHES_TO_QUARANTINE = 2;

  public static final String QUARANTINED =
      "It is quarantined, because the process ended twice while it was at work. The log has the cause, which a larger heap may remove.";

  /** A crash after a run of this length does not repeat the last one. */
  private static final long HEALTHY_RUN_NANOS = Duration.ofMinutes(10).toNanos();

  private final @Nullable Path file;
  private final long startNanos = System.nanoTime();
  private final Map<Long, Integer> crashes = new TreeMap<>();

  /** How many threads are at work on each job, if any are. */
  private final Map<Long, Integer> atWork = new ConcurrentHashMap<>();

  private boolean hasCrashed;

  private CrashLog(@Nullable Path file) {
    this.file = file;
  }

  /** For a node without a data folder. */
  public static CrashLog none() {
    return new CrashLog(null);
  }

  public static CrashLog in(Path file) {
    CrashLog log = new CrashLog(file);
    try {
      for (String line : Files.readAllLines(file)) {
        String[] words = line.split(" ");
        log.crashes.put(Long.valueOf(words[0]), Integer.valueOf(words[words.length - 1]));
      }
    } catch (NoSuchFileException neverCrashed) {
      return log;
    } catch (IOException | NumberFormatException unreadable) {
      LOG.warn("Cannot read {}, so earlier crashes are forgotten: {}", file, unreadable.toString());
    }
    return log;
  }

  /** Does some of a job's work. If that throws, the job stays the one to blame. */
  public boolean run(long jobId, BooleanSupplier work) {
    beginWork(jobId);
    boolean result = work.getAsBoolean();
    endWork(jobId);
    return result;
  }

  /** The calling thread is at work on the job until {@link #endWork}. */
  public void beginWork(long jobId) {
    atWork.merge(jobId, 1, Integer::sum);
  }

  public void endWork(long jobId) {
    atWork.computeIfPresent(jobId, (id, threads) -> threads == 1 ? null : threads - 1);
  }

  /** Forgets the job's threads, which have ended in the middle of work and left the process up. */
  public void acquit(long jobId) {
    atWork.remove(jobId);
  }

  /** The process is about to end. Any thread may call it. */
  public synchronized void noteCrash() {
    if (!hasCrashed) {
      hasCrashed = true;
      boolean repeats = System.nanoTime() - startNanos < HEALTHY_RUN_NANOS;
      crashes.keySet().removeIf(id -> !isQuarantined(id) && !(repeats && atWork.containsKey(id)));
      atWork.keySet().forEach(id -> crashes.merge(id, 1, Integer::sum));
      save();
    }
  }

  public synchronized void noteCleanStop() {
    if (!hasCrashed && crashes.keySet().removeIf(id -> !isQuarantined(id))) {
      save();
    }
  }

  public synchronized boolean isQuarantined(long jobId) {
    return crashes.getOrDefault(jobId, 0) >= CRASHES_TO_QUARANTINE;
  }

  /** Lets a quarantined job run. One more crash then quarantines it again. */
  public synchronized void release(long jobId) {
    if (isQuarantined(jobId)) {
      crashes.put(jobId, CRASHES_TO_QUARANTINE - 1);
      save();
    }
  }

  private void save() {
    if (file != null) {
      try {
        Files.write(
            file,
            crashes.entrySet().stream().map(job -> job.getKey() + " " + job.getValue()).toList());
      } catch (IOException failure) {
        LOG.warn("Cannot write {}: {}", file, failure.toString());
      }
    }
  }
}
