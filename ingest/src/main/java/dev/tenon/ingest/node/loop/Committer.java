package dev.tenon.ingest.node.loop;

import dev.tenon.ingest.node.jobs.NodeContext;
import dev.tenon.ingest.node.jobs.RunningJob;
import dev.tenon.ingest.node.jobs.RunningJobs;
import dev.tenon.ingest.node.subscriptions.Subscriptions;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.store.Store;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when to commit. A commit is cut between two steps and synced in the background while
 * steps go on; whatever must not run ahead of it waits here. Only the stepping thread calls this.
 */
public final class Committer {
  private static final Logger LOG = LoggerFactory.getLogger(Committer.class);

  private static final long RETRY_MILLIS = 1_000;
  // The keys of changed entries and of unflushed rows are on the heap, so these follow the quota.
  private static final int QUOTA_BYTES_PER_LISTED_KEY = 8;
  private static final int UNFLUSHED_BYTES_PER_QUOTA_BYTE = 10;
  private static final long LEAST_QUOTA_BYTES = 1 << 20;

  private final Store store;
  private final NodeContext node;
  private final Subscriptions subscriptions;
  private final CommitPreparation preparation;
  private final Timer cutTime;
  private final Timer syncTime;

  private List<CompletableFuture<Void>> awaitingCut = new ArrayList<>();
  private @Nullable Sync sync;
  private boolean changed;
  private long lastCutMillis;
  private long listedKeysWhenPrepared;
  private volatile @Nullable TenonException error;

  private record Sync(
      CompletableFuture<Void> done,
      List<Runnable> effects,
      List<CompletableFuture<Void>> waiters) {}

  Committer(NodeContext node, Subscriptions subscriptions, MeterRegistry meters) {
    this.subscriptions = subscriptions;
    this.node = node;
    store = node.store();
    preparation = new CommitPreparation(node);
    lastCutMillis = node.runtime().clock().millis();
    cutTime =
        Timer.builder("tenon.commit.cut")
            .description(
                "Time that ingestion stands still while changed rows are copied to the log")
            .register(meters);
    syncTime =
        Timer.builder("tenon.commit.sync")
            .description("Time to make a commit durable, while ingestion goes on")
            .register(meters);
  }

  void noteChange() {
    changed = true;
  }

  /** Completes, on the stepping thread, when all so far is durable. Fails if the next try does. */
  public CompletableFuture<Void> commit() {
    CompletableFuture<Void> durable = new CompletableFuture<>();
    awaitingCut.add(durable);
    return durable;
  }

  /** Like {@link #commit}, but it waits through failures. */
  CompletableFuture<Void> commitEventually() {
    return commit().exceptionallyCompose(failure -> commitEventually());
  }

  /** Why commits fail just now, if they do. */
  public @Nullable TenonException error() {
    return error;
  }

  /**
   * Returns whether it did anything.
   *
   * @param mayCut whether the jobs' state is one that a restart could go on from
   */
  boolean step(RunningJobs jobs, Set<RunningJob> catchingUp, boolean mayCut) {
    if (sync != null) {
      if (!sync.done.isDone()) {
        return false;
      }
      Sync finished = sync;
      sync = null;
      finish(finished);
      return true;
    }
    if (mayCut && subscriptions.awaitsCut() && isAllDurable() && awaitingCut.isEmpty()) {
      subscriptions.cut();
      subscriptions.deliver();
      return true;
    }
    if (millisUntilDue(jobs, catchingUp) > 0
        || !(mayCut || preparation.isUnderWay() || strainsHeap(jobs))) {
      return false;
    }
    Timer.Sample pause = Timer.start();
    try {
      if (preparation.step(jobs)) {
        preparation.end();
        listedKeysWhenPrepared = store.listedKeys();
        if (mayCut) {
          cut(jobs);
        }
      }
    } catch (TenonException failure) {
      preparation.end();
      lastCutMillis = node.runtime().clock().millis();
      fail(failure, takeWaiters());
    } finally {
      pause.stop(cutTime);
    }
    return true;
  }

  private boolean strainsHeap(RunningJobs jobs) {
    long quotaBytes = Math.max(LEAST_QUOTA_BYTES, node.runtime().quota().bytes());
    return jobs.unflushedBytes() > UNFLUSHED_BYTES_PER_QUOTA_BYTE * quotaBytes
        || store.listedKeys() - listedKeysWhenPrepared > quotaBytes / QUOTA_BYTES_PER_LISTED_KEY;
  }

  private List<CompletableFuture<Void>> takeWaiters() {
    List<CompletableFuture<Void>> waiters = awaitingCut;
    awaitingCut = new ArrayList<>();
    return waiters;
  }

  private boolean isAllDurable() {
    return !changed && error == null && store.dirtyEntries() == 0;
  }

  long millisUntilDue(RunningJobs jobs, Set<RunningJob> catchingUp) {
    if (sync != null) {
      return Long.MAX_VALUE;
    }

    long interval;
    if (preparation.isUnderWay()) {
      return 0;
    } else if (error != null) {
      interval = RETRY_MILLIS;
    } else if (!awaitingCut.isEmpty() || strainsHeap(jobs)) {
      return 0;
    } else if (subscriptions.awaitsCut() || (store.awaitsCommit() && store.isMaintenanceUrgent())) {
      interval = CommitPace.PROMPT_MILLIS;
    } else if (!changed && !store.awaitsCommit()) {
      return Long.MAX_VALUE;
    } else {
      interval = CommitPace.intervalMillis(jobs, catchingUp, store.dirtyBytes());
    }
    // The clock may be set back.
    return interval - Math.abs(node.runtime().clock().millis() - lastCutMillis);
  }

  private void cut(RunningJobs jobs) {
    List<Runnable> effects = new ArrayList<>();
    jobs.inOrder().forEach(job -> effects.add(job.prepareCommit()));
    subscriptions.cut();
    effects.add(subscriptions::deliver);
    store.cut(node.parallel());
    lastCutMillis = node.runtime().clock().millis();
    listedKeysWhenPrepared = 0;
    changed = false;
    CompletableFuture<Void> done =
        CompletableFuture.runAsync(
            () ->
                syncTime.record(
                    () -> {
                      store.sync();
                    }),
            node.runtime().background());
    var unused = done.whenComplete((nothing, failure) -> node.runtime().wake().run());
    sync = new Sync(done, effects, takeWaiters());
  }

  private void finish(Sync finished) {
    try {
      finished.done.join();
    } catch (CompletionException failure) {
      if (!(failure.getCause() instanceof TenonException expected)) {
        throw failure;
      }
      fail(expected, finished.waiters);
      return;
    }
    if (error != null) {
      LOG.info("Commits work again, and ingestion goes on.");
      error = null;
    }
    finished.effects.forEach(Runnable::run);
    finished.waiters.forEach(waiter -> waiter.complete(null));
  }

  private void fail(TenonException failure, List<CompletableFuture<Void>> waiters) {
    if (error == null) {
      LOG.error("Ingestion is paused, and reads go on. {}", failure.getMessage());
    }
    error = failure;
    waiters.forEach(waiter -> waiter.completeExceptionally(failure));
  }
}
