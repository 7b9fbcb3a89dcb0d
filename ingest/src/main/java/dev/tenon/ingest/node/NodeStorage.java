package dev.tenon.ingest.node;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.tenon.ingest.node.jobs.RunningJob;
import dev.tenon.ingest.node.loop.Stepper;
import dev.tenon.ingest.node.ordering.FreshWait;
import dev.tenon.ingest.node.ordering.TakenChanges;
import dev.tenon.rollup.api.Storage;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.thread.Failures;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A node's data folder. */
record NodeStorage(Stepper stepper, boolean startedFromBackup) implements Storage {
  private static final Duration PATIENCE_WITH_DELETES = Duration.ofSeconds(30);

  @Override
  public CompletableFuture<Void> vacuum() {
    // It compacts even if a job is stuck, since that may be what frees the disk.
    return awaitEarlyDeletes()
        .thenCompose(
            unread ->
                TakenChanges.awaitAllThatCan(stepper).thenApply(stuck -> stuck.or(() -> unread)))
        .thenCompose(
            trouble -> compact().thenRun(() -> trouble.ifPresent(NodeStorage::failBecause)));
  }

  /**
   * While memory is full no CHECKPOINT can say that the deletes in a table's topic have been read,
   * so VACUUM waits for them itself. Gives the reason if some have not been applied.
   */
  private CompletableFuture<Optional<String>> awaitEarlyDeletes() {
    return stepper
        .submit(
            () ->
                completedFuture(
                    stepper.jobs().inOrder().stream()
                        .filter(job -> job.pause().takesDeletes())
                        .map(job -> job.job().id())
                        .toList()))
        .thenCompose(tables -> FreshWait.awaitDeletes(stepper, tables, PATIENCE_WITH_DELETES))
        .thenCompose(read -> stepper.submit(() -> completedFuture(heldDelete())))
        .exceptionally(unread -> Optional.ofNullable(Failures.unwrap(unread).getMessage()));
  }

  private Optional<String> heldDelete() {
    for (RunningJob job : stepper.jobs().inOrder()) {
      Origin held = job.pause().heldDelete();
      if (held != null) {
        return Optional.of(
            "The delete at partition %d, offset %d of %s waits for earlier records, which may change its row's key or version. %s"
                .formatted(held.partition(), held.offset(), job.job().name(), job.stallReason()));
      }
    }
    return Optional.empty();
  }

  private static void failBecause(String reason) {
    throw new TenonException(
        ErrorCode.NOT_FRESH, "The files are compacted, but may still hold deleted rows. " + reason);
  }

  private CompletableFuture<Void> compact() {
    // Outboxes and dropped jobs hold rows too, so they must be emptied first.
    return FreshWait.published(stepper, stepper.jobs().inOrder())
        .thenCompose(
            published -> stepper.submit(() -> stepper.when(() -> !stepper.hasStoppingJobs())))
        .thenCompose(dropped -> stepper.submit(stepper.committer()::commit))
        .thenCompose(committed -> stepper.compact());
  }

  @Override
  public void backup(OutputStream out) {
    stepper.node().store().backup(out);
  }
}
