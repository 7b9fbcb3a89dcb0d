package dev.tenon.ingest.node;

import dev.tenon.ingest.job.RunningJob;
import dev.tenon.rollup.error.TenonException;
import dev.tenon.rollup.store.Store;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Pauses reading where going on would fill memory or could not be committed, and says why. */
final class Brakes {
  private static final Logger LOG = LoggerFactory.getLogger(Brakes.class);
  private static final long MOST_BACKLOG_BYTES = 512 << 20;

  private final Store store;
  private final long maxStateBytes;
  private boolean memoryIsFull;

  Brakes(Store store, long maxStateBytes) {
    this.store = store;
    this.maxStateBytes = maxStateBytes;
  }

  void apply(Jobs jobs, @Nullable TenonException storageTrouble) {
    String everyone = storageTrouble != null ? storageTrouble.getMessage() : memoryTrouble();
    jobs.inOrder().forEach(job -> job.pause(everyone));
    for (RunningJob job : jobs.inOrder()) {
      if (everyone == null && job.backlogBytes() > MOST_BACKLOG_BYTES) {
        String reason = "Paused until " + job.job().name() + " has published more of its backlog.";
        jobs.withUpstream(List.of(job)).forEach(feeder -> feeder.pause(reason));
      }
    }
  }

  private @Nullable String memoryTrouble() {
    boolean full = store.memoryBytes() > maxStateBytes;
    String reason =
        full
            ? "The state has reached --max-state-memory ("
                + (maxStateBytes >> 20)
                + " MiB). Raise it, use --store disk, or drop a collection."
            : null;
    if (full != memoryIsFull) {
      memoryIsFull = full;
      if (full) {
        LOG.error("Ingestion is paused, and reads go on. {}", reason);
      } else {
        LOG.info("The state fits in memory again, and ingestion goes on.");
      }
    }
    return reason;
  }
}
