package dev.tenon.ingest.node.loop;

import dev.tenon.ingest.node.jobs.RunningJob;
import dev.tenon.ingest.node.jobs.RunningJobs;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.store.Store;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Pauses reading where going on would fill memory or could not be committed, and says why. */
public final class Backpressure {
  private static final Logger LOG = LoggerFactory.getLogger(Backpressure.class);
  private static final long MOST_BACKLOG_BYTES = 512 << 20;
  private static final long MOST_INBOX_BYTES = 128 << 20;

  private final Store store;
  private final long maxStateBytes;
  private @Nullable String lastCapacityError;
  private boolean holdsAll;
  private boolean isMemoryFull;

  Backpressure(Store store, long maxStateBytes) {
    this.store = store;
    this.maxStateBytes = maxStateBytes;
  }

  void apply(RunningJobs jobs, @Nullable TenonException storageError) {
    long excessBytes = store.memoryBytes() - maxStateBytes;
    isMemoryFull = excessBytes > 0;
    boolean takesDeletes = isMemoryFull && storageError == null;
    String everyone = storageError != null ? storageError.getMessage() : noticed(capacityError());
    holdsAll = everyone != null;
    for (RunningJob job : jobs.inOrder()) {
      // Deletes wait behind a job's unfinished work, so it may pass the limit to finish.
      boolean mayFinish =
          takesDeletes && (!job.fansOut() || letsFanOutFinish(excessBytes, maxStateBytes));
      boolean isCutShort = takesDeletes && !mayFinish && job.isBusy() && !job.wantsMore();
      job.pause().set(isCutShort ? cutShort(job.job().name()) : everyone, mayFinish);
      job.pause().takeDeletes(takesDeletes);
    }
    for (RunningJob job : jobs.inOrder()) {

      if (everyone == null && holdsFeedersOf(job)) {
        String reason = "Paused until " + job.job().name() + " has published more of its backlog.";
        jobs.withUpstream(List.of(job)).forEach(feeder -> feeder.pause().set(reason, false));
      } else if (everyone == null && job.inboxBytes() > MOST_INBOX_BYTES && job.failure() == null) {
        String reason = "Paused until " + job.job().name() + " has merged more of its changes.";
        jobs.withUpstream(List.of(job)).stream()
            .filter(feeder -> !feeder.equals(job))
            .forEach(feeder -> feeder.pause().set(reason, false));
      }
    }
  }

  /** A fan-out has no bound of its own, so it may take the state only an eighth over the limit. */
  public static boolean letsFanOutFinish(long excessBytes, long maxStateBytes) {
    return excessBytes < maxStateBytes / 8;
  }

  /** Whether memory or the disk is full. */
  public boolean holdsAll() {
    return holdsAll;
  }

  boolean isMemoryFull() {
    return isMemoryFull;
  }

  public static boolean holdsFeedersOf(RunningJob job) {
    return job.backlogBytes() > MOST_BACKLOG_BYTES;
  }

  private String cutShort(String name) {
    return "%s is in the middle of a change that does not fit --max-state-memory (%d MiB), and its later changes wait behind that. Raise the limit, use --store disk, delete rows, or drop %1$s."
        .formatted(name, maxStateBytes >> 20);
  }

  private @Nullable String capacityError() {
    if (isMemoryFull) {
      return "The state has reached --max-state-memory ("
          + (maxStateBytes >> 20)
          + " MiB). Raise it, use --store disk, delete rows, or drop a collection.";
    }
    if (store.lacksLogRoom()) {
      return "The data folder's disk is nearly full, and the rest is kept for a snapshot. Free some space, or drop a collection.";
    }
    return store.lacksScratchRoom()
        ? "The disk that holds --store disk's maps is nearly full. Free some space, or drop a collection."
        : null;
  }

  private @Nullable String noticed(@Nullable String error) {
    if (error != null && !error.equals(lastCapacityError)) {
      LOG.error("Ingestion is paused, and reads go on. {}", error);
    } else if (error == null && lastCapacityError != null) {
      LOG.info("The state has room again, and ingestion goes on.");
    }
    lastCapacityError = error;
    return error;
  }
}
