package dev.tenon.ingest.node;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.ingest.job.context.GuardedBroker;
import dev.tenon.ingest.node.jobs.CrashLog;
import dev.tenon.ingest.node.loop.StepWorkers;
import dev.tenon.ingest.node.loop.Stepper;
import dev.tenon.ingest.source.Broker;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.store.Store;
import dev.tenon.rollup.thread.Daemons;
import dev.tenon.rollup.thread.Failures;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The engine on one machine, with its threads. */
public final class Node extends SteppedEngine implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Node.class);
  private static final Duration LAST_COMMIT_PATIENCE = Duration.ofSeconds(60);
  private static final Duration LAST_OUTPUT_PATIENCE = Duration.ofSeconds(5);
  private static final Duration LAST_SNAPSHOT_PATIENCE = Duration.ofSeconds(10);

  private final StepWorkers workers;
  private final ExecutorService background;
  private final Semaphore wakeUps;
  private final CrashLog crashes;
  private final Thread thread = Daemons.named("tenon-node").newThread(this::run);
  private final CompletableFuture<TenonException> failure = new CompletableFuture<>();
  private volatile boolean running = true;

  private Node(
      Store store,
      Broker broker,
      NodeOptions options,
      MeterRegistry meters,
      StepWorkers workers,
      ExecutorService background,
      Semaphore wakeUps,
      CrashLog crashes) {
    super(store, broker, options, meters, workers, background, wakeUps::release, crashes);
    this.crashes = crashes;
    this.workers = workers;
    this.background = background;
    this.wakeUps = wakeUps;
  }

  public static Node start(Store store, Broker broker, NodeOptions options, MeterRegistry meters) {
    return start(store, broker, options, meters, CrashLog.none());
  }

  public static Node start(
      Store store, Broker broker, NodeOptions options, MeterRegistry meters, CrashLog crashes) {
    // As many threads as there are tasks that block: a sync, a snapshot, each publisher, replies.
    ExecutorService background = Executors.newCachedThreadPool(Daemons.named("tenon-background"));
    Node node =
        new Node(
            store,
            new GuardedBroker(broker),
            options,
            meters,
            new StepWorkers(options.threads()),
            background,
            new Semaphore(0),
            crashes);

    node.thread.start();
    return node;
  }

  /** Completes if a fault stops the node. The last commit stands, so the process should restart. */
  public CompletableFuture<TenonException> failure() {
    return failure;
  }

  private void run() {
    try {
      while (running) {
        wakeUps.drainPermits();
        if (!step()) {
          boolean unused = wakeUps.tryAcquire(stepper.restMillis(), TimeUnit.MILLISECONDS);
        }
      }
      crashes.noteCleanStop();
      stepper.end(Stepper.shuttingDown());
    } catch (InterruptedException | RuntimeException | Error fault) {
      if (fault instanceof TenonException unsound && !stepper.node().store().isLoaded()) {
        stepper.end(unsound);
        failure.complete(unsound);
        return;
      }
      crashes.noteCrash();
      LOG.error(
          "Ingestion has stopped at a fault. The last commit stands; restart Tenon to go on.",
          fault);
      TenonException reason =
          new TenonException(
              ErrorCode.INTERNAL_ERROR, "Ingestion has stopped at a fault: " + fault, fault);
      stepper.end(reason);
      failure.complete(reason);
    }
  }

  /** Commits and stops. It closes neither the store nor the broker. */
  @Override
  public void close() {
    if (!running) {
      return;
    }
    stepper.stopReading();
    if (stepper.node().store().isLoaded()) {
      commitAndPublish();
      if (stepper.node().store().hasMuchToReplay()) {
        awaitOrLog(
            stepper.compact(),
            LAST_SNAPSHOT_PATIENCE,
            "The last snapshot was given up, so the next start reads the logs");
      }
    }
    running = false;
    wakeUps.release();
    try {
      thread.join(LAST_COMMIT_PATIENCE.toMillis());
      stepper
          .jobs()
          .inOrder()
          .forEach(
              job -> {
                var unused = job.stop();
              });
      background.shutdown();
      boolean unused =
          background.awaitTermination(LAST_OUTPUT_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
    workers.close();
  }

  private void commitAndPublish() {
    awaitOrLog(
        stepper.submit(stepper.committer()::commit),
        LAST_COMMIT_PATIENCE,
        "The last commit failed, so some records will be read again");
    if (monitor().status().stream().anyMatch(job -> job.unpublishedBytes() > 0)) {
      awaitOrLog(
          progress().checkpoint(LAST_OUTPUT_PATIENCE),
          LAST_COMMIT_PATIENCE,
          "Some output will be published after the next start");
    }
  }

  private static void awaitOrLog(
      CompletableFuture<Void> work, Duration patience, String otherwise) {
    try {
      work.orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS).join();
    } catch (CompletionException failed) {
      LOG.warn("{}. {}", otherwise, requireNonNullElse(Failures.unwrap(failed).getMessage(), ""));
    }
  }
}
