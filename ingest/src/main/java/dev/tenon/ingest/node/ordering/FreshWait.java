package dev.tenon.ingest.node.ordering;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.job.input.TopicInput;
import dev.tenon.ingest.node.jobs.RelationInput;
import dev.tenon.ingest.node.jobs.RunningJob;
import dev.tenon.ingest.node.jobs.RunningJobs;
import dev.tenon.ingest.node.loop.Stepper;
import dev.tenon.ingest.node.outbox.Outbox;
import dev.tenon.ingest.source.Broker;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.plan.Feed;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.thread.Failures;
import dev.tenon.rollup.thread.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One wait for jobs to have merged what their inputs hold. It works upstream first: where an input
 * is a topic that this node publishes, that publication is made fresh before the topic's end is
 * asked for.
 */
public final class FreshWait {
  private final Stepper stepper;
  private final RunningJobs jobs;
  private final long askedAtMicros;

  /** Says which jobs to skip. Null if it waits for all. */
  private final @Nullable Stalls stalls;

  /** By topic. Those of this node's own topics hold only while their publishers stay idle. */
  private final Map<Object, CompletableFuture<Topics.Bounds>> earlyBounds =
      new ConcurrentHashMap<>();

  private boolean isForDeletes;
  private final CompletableFuture<Void> outcome = new CompletableFuture<>();
  private volatile String waitingFor = "The broker has not said where the inputs end.";

  private final TakenChanges taken = new TakenChanges();

  private record Goal(RunningJob job, TopicInput input, Topics.Bounds bounds) {}

  private FreshWait(Stepper stepper, @Nullable Stalls stalls) {
    this.stalls = stalls;
    this.stepper = stepper;
    jobs = stepper.jobs();
    askedAtMicros = stepper.runtime().nowMicros();
  }

  public static CompletableFuture<Void> await(
      Stepper stepper, Collection<Long> jobIds, Duration patience) {
    return new FreshWait(stepper, null).await(jobIds, patience);
  }

  /** While memory is full, it waits only for the deletes that tables still take. */
  public static CompletableFuture<Void> awaitDeletes(
      Stepper stepper, Collection<Long> jobIds, Duration patience) {
    FreshWait wait = new FreshWait(stepper, null);
    wait.isForDeletes = true;
    return wait.await(jobIds, patience);
  }

  /**
   * Skips the jobs that cannot catch up. It fails while Kafka is down, since then nobody can tell.
   */
  public static CompletableFuture<Void> awaitAllThatCan(
      Stepper stepper, Collection<Long> jobIds, Duration patience) {
    boolean needsBroker =
        stepper.jobs().inOrder().stream()
            .flatMap(job -> job.inputs(TopicInput.class).stream())
            .anyMatch(input -> input.input().feed().isTopic());
    CompletableFuture<?> answered =
        needsBroker ? stepper.runtime().broker().list() : CompletableFuture.allOf();
    return answered.thenCompose(
        any -> new FreshWait(stepper, new Stalls(stepper)).await(jobIds, patience));
  }

  private CompletableFuture<Void> await(Collection<Long> jobIds, Duration patience) {
    List<RunningJob> targets =
        jobs.inOrder().stream().filter(job -> jobIds.contains(job.job().id())).toList();
    reach(TopicDependencies.leadingTo(targets, jobs));
    return Waits.within(patience, outcome, () -> waitingFor);
  }

  private boolean isSkipped(Predicate<Stalls> isBlocked) {
    return stalls != null && isBlocked.test(stalls);
  }

  /**
   * The step's result, or nothing once it is blocked. A step that fails while its job is stalled
   * waits to see whether the stall lasts.
   */
  private <T> CompletableFuture<Optional<T>> unlessBlocked(
      RunningJob job, CompletableFuture<T> step, Predicate<Stalls> isBlocked) {
    CompletableFuture<Optional<T>> result = step.thenApply(Optional::ofNullable);
    if (stalls == null) {
      return result;
    }
    CompletableFuture<Optional<T>> settled = new CompletableFuture<>();
    BooleanSupplier settles =
        () -> {
          if (result.isDone() && !result.isCompletedExceptionally()) {
            Futures.relay(result, settled);
          } else if (outcome.isDone() || isSkipped(isBlocked)) {
            settled.complete(Optional.empty());
          } else if (result.isDone() && job.stallReason() == null) {
            Futures.relay(result, settled);
          }
          return settled.isDone();
        };
    return stepper.submit(() -> stepper.when(settles)).thenCompose(nothing -> settled);
  }

  /** Waits, for as long as it takes, until the topics that a job reads are up to date. */
  static CompletableFuture<Void> awaitFeeders(Stepper stepper, RunningJob job) {
    FreshWait wait = new FreshWait(stepper, null);
    List<TopicDependencies.Level> levels = TopicDependencies.leadingTo(List.of(job), wait.jobs);
    List<TopicDependencies.Level> earlier = levels.subList(0, levels.size() - 1);
    List<RunningJob> feeders = earlier.stream().flatMap(level -> level.jobs().stream()).toList();
    // In a cycle of queries, each would wait for the other.
    boolean feedsThem =
        TopicDependencies.leadingTo(feeders, wait.jobs).stream()
            .anyMatch(level -> level.jobs().contains(job));
    wait.reach(feedsThem ? List.of() : earlier);
    return wait.outcome;
  }

  /** Completes when all that has been merged so far is durable, and published by {@code jobs}. */
  public static CompletableFuture<Void> published(Stepper stepper, Collection<RunningJob> jobs) {
    CompletableFuture<Void> published = new CompletableFuture<>();
    Supplier<CompletableFuture<Void>> commitAndWait =
        () ->
            stepper
                .committer()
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
    Futures.relay(stepper.submit(commitAndWait), published);
    return published;
  }

  private CompletableFuture<Void> awaitPublished(List<RunningJob> publishers) {
    RunningJob slowest =
        publishers.stream()
            .filter(job -> job.stallReason() != null)
            .findFirst()
            .orElse(publishers.get(0));
    notYet(slowest, "has yet to publish");
    return CompletableFuture.allOf(
        publishers.stream().map(this::awaitPublished).toArray(CompletableFuture<?>[]::new));
  }

  private CompletableFuture<?> awaitPublished(RunningJob publisher) {
    CompletableFuture<Void> published = published(stepper, List.of(publisher));
    var unused = outcome.whenComplete((nothing, failure) -> published.cancel(false));
    return unlessBlocked(publisher, published, known -> known.blockPublishing(publisher));
  }

  private void reach(List<TopicDependencies.Level> levels) {
    Map<RunningJob, Long> firstBatches = new HashMap<>();
    levels.forEach(
        level ->
            level.publishers().forEach(job -> firstBatches.put(job, job.outbox().firstBatch())));
    // Mostly nothing is on its way, and then all levels share one round trip to the broker.
    boolean isQuiet = firstBatches.keySet().stream().allMatch(job -> job.outbox().bytes() == 0);
    askEarly(levels.stream().limit(isQuiet ? levels.size() : 1).toList());
    CompletableFuture<Void> reached = CompletableFuture.allOf();
    for (TopicDependencies.Level level : levels) {
      reached =
          reached
              .thenCompose(earlier -> goalsOf(level.jobs()))
              .thenCompose(
                  goals ->
                      stepper.submit(
                          () ->
                              stepper
                                  .when(() -> isReached(level.jobs(), goals))
                                  .thenApply(
                                      merged -> withOutput(level.publishers(), firstBatches))))
              .thenCompose(
                  publishers ->
                      publishers.isEmpty()
                          ? CompletableFuture.allOf()
                          : awaitPublished(publishers));
    }
    Futures.relay(reached, outcome);
  }

  private void askEarly(List<TopicDependencies.Level> levels) {
    Set<String> topics =
        levels.stream()
            .flatMap(level -> level.jobs().stream())
            .flatMap(job -> job.inputs(TopicInput.class).stream())
            .map(input -> input.input().feed())
            .filter(Feed::isTopic)
            .map(Feed::topic)
            .collect(Collectors.toSet());
    Broker broker = stepper.runtime().broker();
    CompletableFuture<Map<String, Topics.Bounds>> together = broker.boundsAgain(topics);
    for (String topic : topics) {
      earlyBounds.put(
          topic,
          together.thenCompose(
              found ->
                  found.containsKey(topic)
                      ? CompletableFuture.completedFuture(found.get(topic))
                      : broker.bounds(topic)));
    }
  }

  /**
   * The publishers whose topics lack some of what they have merged. If any has had output since the
   * wait began, the early bounds are forgotten.
   *
   * @param firstBatches of their outboxes, when it began
   */
  private List<RunningJob> withOutput(
      List<RunningJob> publishers, Map<RunningJob, Long> firstBatches) {
    List<RunningJob> behind =
        publishers.stream().filter(job -> job.backlogBytes() > 0 || job.hasUnqueuedRows()).toList();
    if (!behind.isEmpty()
        || publishers.stream()
            .anyMatch(job -> job.outbox().endBatch() != requireNonNull(firstBatches.get(job)))) {
      earlyBounds.clear();
    }
    return behind;
  }

  private CompletableFuture<List<Goal>> goalsOf(List<RunningJob> involved) {
    Map<Object, CompletableFuture<Topics.Bounds>> byTopic = new HashMap<>();
    List<CompletableFuture<Optional<Goal>>> goals = new ArrayList<>();
    for (RunningJob job : involved) {
      for (TopicInput input : job.inputs(TopicInput.class)) {
        CompletableFuture<Goal> goal =
            byTopic
                .computeIfAbsent(input.boundsKey(), topic -> boundsOf(input))
                .thenApply(bounds -> goal(job, input, bounds));
        goals.add(unlessBlocked(job, goal, known -> known.blockReading(job, input)));
      }
    }
    return CompletableFuture.allOf(goals.toArray(CompletableFuture<?>[]::new))
        .thenApply(all -> goals.stream().flatMap(goal -> goal.join().stream()).toList());
  }

  private CompletableFuture<Topics.Bounds> boundsOf(TopicInput running) {
    Input.Records input = running.input();
    waitingFor =
        input.feed().isTopic()
            ? "The broker has not said where " + input.source() + " ends."
            : input.source() + " has not been read to its end.";
    CompletableFuture<Topics.Bounds> early = earlyBounds.get(running.boundsKey());
    return (early != null ? early : running.bounds())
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
      if (isSkipped(known -> known.blockReading(goal.job, goal.input))) {
        continue;
      }
      String gap = goal.job.failure() != null ? goal.job.failure() : goal.input.gap();
      if (gap != null) {
        throw new TenonException(ErrorCode.NOT_FRESH, gap);
      }
      long remaining =
          (isForDeletes ? goal.job.pause().deletesOf(goal.input) : goal.input)
              .remainingTo(goal.bounds);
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
    return taken.allPass(running, job -> !involved.contains(job) || hasFinished(job));
  }

  private boolean hasFinished(RunningJob job) {
    String failure = job.failure();
    if (failure != null && stalls == null) {
      throw new TenonException(ErrorCode.NOT_FRESH, failure);
    } else if (failure != null) {
      return true;
    } else if (job.inputs(RelationInput.class).stream()
        .map(RelationInput::upstream)
        .anyMatch(it -> it.isReplaced() || it.isTakingOver())) {
      return notYet(job, "is still taking over a new version of its input");
    }
    if (!taken.areNoted(job) && job.hasDueTimers(askedAtMicros)) {
      return notYet(job, "is still removing rows");
    } else if (isSkipped(known -> known.blockAnythingOf(job))) {
      return true;
    }
    for (RelationInput input : job.inputs(RelationInput.class)) {
      if (input.isLoading()) {
        return notYet(job, "is still loading " + input.input().source());
      }
    }
    return taken.areApplied(job) || notYet(job, "is still applying a large change");
  }

  private boolean notYet(RunningJob job, String state) {
    String error = job.stallReason();
    waitingFor = job.job().name() + " " + state + "." + (error == null ? "" : " " + error);
    return false;
  }
}
