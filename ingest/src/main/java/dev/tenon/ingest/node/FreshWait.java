package dev.tenon.ingest.node;

import dev.tenon.ingest.job.Outbox;
import dev.tenon.ingest.job.RelationInput;
import dev.tenon.ingest.job.RunningJob;
import dev.tenon.ingest.job.TopicInput;
import dev.tenon.rollup.engine.Topics;
import dev.tenon.rollup.error.ErrorCode;
import dev.tenon.rollup.error.TenonException;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.thread.Failures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * One wait for jobs to have merged what their inputs hold. It works upstream first: where an input
 * is a topic that this node publishes, that publication is made fresh before the topic's end is
 * asked for.
 */
final class FreshWait {
  private final Stepper stepper;
  private final Jobs jobs;
  private final long askedAtMicros;
  private final CompletableFuture<Void> outcome = new CompletableFuture<>();
  private volatile String waitingFor = "The broker has not said where the inputs end.";

  private record Goal(RunningJob job, TopicInput input, Topics.Bounds bounds) {}

  private FreshWait(Stepper stepper) {
    this.stepper = stepper;
    jobs = stepper.jobs();
    askedAtMicros = stepper.surroundings.nowMicros();
  }

  static CompletableFuture<Void> await(
      Stepper stepper, Collection<Long> jobIds, Duration patience) {
    FreshWait wait = new FreshWait(stepper);
    List<RunningJob> targets =
        wait.jobs.inOrder().stream().filter(job -> jobIds.contains(job.job().id())).toList();
    wait.reach(Tiers.leadingTo(targets, wait.jobs));
    return Waits.within(patience, wait.outcome, () -> wait.waitingFor);
  }

  /** Waits, for as long as it takes, until the topics that a job reads are up to date. */
  static CompletableFuture<Void> awaitFeeders(Stepper stepper, RunningJob job) {
    FreshWait wait = new FreshWait(stepper);
    List<Tiers.Tier> tiers = Tiers.leadingTo(List.of(job), wait.jobs);
    List<Tiers.Tier> earlier = tiers.subList(0, tiers.size() - 1);
    List<RunningJob> feeders = earlier.stream().flatMap(tier -> tier.jobs().stream()).toList();
    // In a circle of queries, each would wait for the other.
    boolean feedsThem =
        Tiers.leadingTo(feeders, wait.jobs).stream().anyMatch(tier -> tier.jobs().contains(job));
    wait.reach(feedsThem ? List.of() : earlier);
    return wait.outcome;
  }

  /** Completes when all that has been merged so far is durable, and published by {@code jobs}. */
  static CompletableFuture<Void> published(Stepper stepper, Collection<RunningJob> jobs) {
    CompletableFuture<Void> published = new CompletableFuture<>();
    Supplier<CompletableFuture<Void>> commitAndWait =
        () ->
            stepper
                .committer
                .commit()
                .thenCompose(
                    durable -> {
                      Map<Outbox, Long> ends = new HashMap<>();
                      jobs.forEach(job -> ends.put(job.outbox(), job.outbox().durableEnd()));
                      // A caller that gives up completes the future, which ends the condition too.
                      return stepper.when(
                          () ->
                              published.isDone()
                                  || ends.entrySet().stream()
                                      .allMatch(end -> end.getKey().hasPublished(end.getValue())));
                    });
    Waits.relay(stepper.submit(commitAndWait), published);
    return published;
  }

  private CompletableFuture<Void> awaitPublished(List<RunningJob> publishers) {
    RunningJob slowest =
        publishers.stream()
            .filter(job -> job.trouble() != null)
            .findFirst()
            .orElse(publishers.get(0));
    notYet(slowest, "has yet to publish");
    CompletableFuture<Void> published = published(stepper, publishers);
    var unused = outcome.whenComplete((nothing, failure) -> published.cancel(false));
    return published;
  }

  private void reach(List<Tiers.Tier> tiers) {
    CompletableFuture<Void> reached = CompletableFuture.allOf();
    for (Tiers.Tier tier : tiers) {
      reached =
          reached
              .thenCompose(earlier -> goalsOf(tier.jobs()))
              .thenCompose(
                  goals -> stepper.submit(() -> stepper.when(() -> isReached(tier.jobs(), goals))));
      if (!tier.publishers().isEmpty()) {
        reached = reached.thenCompose(merged -> awaitPublished(tier.publishers()));
      }
    }
    Waits.relay(reached, outcome);
  }

  private CompletableFuture<List<Goal>> goalsOf(List<RunningJob> involved) {
    Map<Object, CompletableFuture<Topics.Bounds>> byTopic = new HashMap<>();
    List<CompletableFuture<Goal>> goals = new ArrayList<>();
    for (RunningJob job : involved) {
      for (TopicInput input : job.inputs(TopicInput.class)) {
        goals.add(
            byTopic
                .computeIfAbsent(input.boundsKey(), topic -> boundsOf(input))
                .thenApply(bounds -> goal(job, input, bounds)));
      }
    }
    return CompletableFuture.allOf(goals.toArray(CompletableFuture<?>[]::new))
        .thenApply(all -> goals.stream().map(CompletableFuture::join).toList());
  }

  private CompletableFuture<Topics.Bounds> boundsOf(TopicInput running) {
    Input.Records input = running.input();
    waitingFor =
        input.feed().isTopic()
            ? "The broker has not said where " + input.source() + " ends."
            : input.source() + " has not been read to its end.";
    return running
        .bounds()
        .exceptionally(
            failure -> {
              throw new TenonException(
                  ErrorCode.NOT_FRESH,
                  input.source() + " may be behind. " + Failures.unwrap(failure).getMessage());
            });
  }

  private static Goal goal(RunningJob job, TopicInput input, Topics.Bounds bounds) {
    if (input.isUnawareOf(bounds)) {
      job.refresh();
    }
    return new Goal(job, input, bounds);
  }

  private boolean isReached(List<RunningJob> involved, List<Goal> goals) {
    if (outcome.isDone()) {
      return true;
    }
    // A job that was dropped or replaced meanwhile will never get there, and no longer matters.
    List<RunningJob> running = stepper.jobs().inOrder();
    for (Goal goal : goals) {
      String gap = goal.input.gap();
      if (gap != null) {
        throw new TenonException(ErrorCode.NOT_FRESH, gap);
      }
      long remaining = goal.input.remainingTo(goal.bounds);
      if (remaining > 0 && running.contains(goal.job)) {
        if (goal.job.job().paused()) {
          throw new TenonException(
              ErrorCode.NOT_FRESH,
              "The query %s is paused, with records to read. Read without fresh, or run: RESUME %1$s;"
                  .formatted(goal.job.job().name()));
        }
        return notYet(
            goal.job, "is " + remaining + " records behind on " + goal.input.input().source());
      }
    }
    for (RunningJob job : involved) {
      if (job.hasDueTimers(askedAtMicros) && running.contains(job)) {
        return notYet(job, "is still removing rows");
      }
      for (RelationInput input : job.inputs(RelationInput.class)) {
        if (input.isLoading() && running.contains(job)) {
          return notYet(job, "is still loading " + input.input().source());
        }
      }
    }
    return true;
  }

  private boolean notYet(RunningJob job, String state) {
    String trouble = job.trouble();
    waitingFor = job.job().name() + " " + state + "." + (trouble == null ? "" : " " + trouble);
    return false;
  }
}
