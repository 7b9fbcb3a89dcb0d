package dev.tenon.ingest.node.ordering;

import dev.tenon.ingest.node.jobs.RunningJob;
import dev.tenon.ingest.node.loop.Stepper;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.thread.Futures;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** One wait for jobs to publish all that they have merged. It ends early if one of them cannot. */
public final class PublishWait {
  /** More than one, since the first attempt may have begun before its cause was fixed. */
  private static final int MOST_FAILURES = 3;

  private final Stepper stepper;
  private final List<RunningJob> jobs;
  private final Map<RunningJob, Long> earlierFailures;
  private final CompletableFuture<Void> outcome = new CompletableFuture<>();

  private PublishWait(Stepper stepper, Collection<Long> jobIds) {
    this.stepper = stepper;
    jobs =
        stepper.jobs().inOrder().stream().filter(job -> jobIds.contains(job.job().id())).toList();
    earlierFailures =
        jobs.stream().collect(Collectors.toMap(job -> job, job -> job.outbox().failures()));
  }

  public static CompletableFuture<Void> await(
      Stepper stepper, Collection<Long> jobIds, Duration patience) {
    PublishWait wait = new PublishWait(stepper, jobIds);
    Futures.relay(stepper.submit(() -> stepper.when(wait::watch)), wait.outcome);
    Futures.relay(wait.publish(), wait.outcome);
    return Waits.within(patience, wait.outcome, () -> stallReasonOf(wait.jobs));
  }

  /** Waits for the output. With none it needs no commit, and so works on a full disk. */
  private CompletableFuture<Void> publish() {
    return stepper
        .submit(
            () ->
                stepper.when(() -> watch() || jobs.stream().noneMatch(RunningJob::hasUnqueuedRows)))
        .thenCompose(
            loaded -> stepper.submit(() -> CompletableFuture.completedFuture(hasBacklog())))
        .thenCompose(any -> any ? published() : CompletableFuture.allOf())
        .thenCompose(published -> stepper.submit(() -> stepper.when(this::check)));
  }

  private boolean hasBacklog() {
    return jobs.stream().anyMatch(job -> job.backlogBytes() > 0);
  }

  private CompletableFuture<Void> published() {
    CompletableFuture<Void> published = FreshWait.published(stepper, jobs);
    var unused = outcome.whenComplete((nothing, failure) -> published.cancel(false));
    return published;
  }

  private boolean watch() {
    return check() && outcome.isDone();
  }

  /** Throws if a job cannot publish, and otherwise returns true. */
  private boolean check() {
    earlierFailures.forEach(
        (job, failures) -> {
          boolean keepsFailing = job.outbox().failures() >= failures + MOST_FAILURES;
          if (job.outbox().isWithholding() || keepsFailing) {
            throw new TenonException(ErrorCode.NOT_FRESH, stallReasonOf(List.of(job)));
          }
        });
    return true;
  }

  public static String stallReasonOf(List<RunningJob> jobs) {
    return jobs.stream()
        .filter(job -> job.outputError() != null)
        .map(job -> job.job().name() + ": " + job.outputError())
        .findFirst()
        .orElse("The commit or its output is still being written.");
  }
}
