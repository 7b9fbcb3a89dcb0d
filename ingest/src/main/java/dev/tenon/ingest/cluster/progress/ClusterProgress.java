package dev.tenon.ingest.cluster.progress;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.cluster.catalog.JobCatalog;
import dev.tenon.ingest.cluster.streams.offsets.Offsets;
import dev.tenon.ingest.node.ordering.Waits;
import dev.tenon.rollup.api.Progress;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.plan.Job;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The waits of a cluster. Each {@link CatchUpWait} runs on a thread, and all callers who ask for
 * the same goal while it runs share the next one.
 */
public final class ClusterProgress implements Progress, AutoCloseable {
  /**
   * What a wait looks at.
   *
   * @param isInPlace whether its partitions are served and have their standbys, or it has failed
   * @param scouted the offsets, by partition, up to which a table's early deletes have been sent
   */
  public record Context(
      InstantSource clock,
      Supplier<JobCatalog> catalog,
      Supplier<ClusterStatus> status,
      Supplier<JobReports> recentReports,
      Predicate<Job> isInPlace,
      Function<Job, Map<Integer, Long>> scouted,
      Offsets offsets,
      RecordProbe probe) {}

  private enum Reach {
    INPUTS,
    DELETES,
    MERGED,
    FOLLOWERS,
    READINESS,
    RELATIONS,
    OUTPUTS
  }

  private record Goal(Reach reach, Set<Long> jobIds) {}

  /** One wait, which is cancelled when its last caller gives up. */
  private static final class Round {
    private final CompletableFuture<Void> reached = new CompletableFuture<>();
    private final AtomicInteger callers = new AtomicInteger();
  }

  /** The rounds towards one goal, which one thread runs one after another. */
  private static final class Rounds {
    private @Nullable Round next;
    private volatile String stallReason = "";
  }

  private final Context context;
  private final Executor background;
  private final Map<Goal, Rounds> roundsByGoal = new HashMap<>();
  private volatile boolean closed;

  public ClusterProgress(Context context, Executor background) {
    this.context = context;
    this.background = background;
  }

  @Override
  public CompletableFuture<Void> awaitFresh(Collection<Long> jobIds, Duration patience) {
    return await(new Goal(Reach.INPUTS, Set.copyOf(jobIds)), patience);
  }

  @Override
  public CompletableFuture<Void> awaitReady(Collection<Long> jobIds, Duration patience) {
    return await(new Goal(Reach.READINESS, Set.copyOf(jobIds)), patience);
  }

  @Override
  public CompletableFuture<Void> awaitDeletes(Collection<Long> jobIds, Duration patience) {
    return await(new Goal(Reach.DELETES, Set.copyOf(jobIds)), patience);
  }

  /** Completes when the job has merged all that it has read. */
  public CompletableFuture<Void> toMerged(Job job, Duration patience) {
    return await(new Goal(Reach.MERGED, Set.of(job.id())), patience);
  }

  /** The same, and then its followers, but it passes over the jobs that are stalled. */
  public CompletableFuture<Void> toFollowers(Job job, Duration patience) {
    return await(new Goal(Reach.FOLLOWERS, Set.of(job.id())), patience);
  }

  public CompletableFuture<Void> toRelations(Job job, Duration patience) {
    return await(new Goal(Reach.RELATIONS, Set.of(job.id())), patience);
  }

  @Override
  public CompletableFuture<Void> checkpoint(Duration patience) {
    return awaitPublished(context.catalog().get().jobs().stream().map(Job::id).toList(), patience);
  }

  @Override
  public CompletableFuture<Void> awaitPublished(Collection<Long> jobIds, Duration patience) {
    return await(new Goal(Reach.OUTPUTS, Set.copyOf(jobIds)), patience);
  }

  private synchronized CompletableFuture<Void> await(Goal goal, Duration patience) {
    if (closed) {
      return CompletableFuture.failedFuture(shuttingDown());
    }
    Rounds rounds =
        roundsByGoal.computeIfAbsent(
            goal,
            first -> {
              background.execute(() -> takeRounds(goal));
              return new Rounds();
            });
    Round round = rounds.next != null ? rounds.next : new Round();
    rounds.next = round;
    round.callers.incrementAndGet();
    return Waits.within(patience, round.reached.copy(), () -> rounds.stallReason)
        .whenComplete((nothing, failure) -> round.callers.decrementAndGet());
  }

  private void takeRounds(Goal goal) {
    while (true) {
      Rounds rounds;
      Round round;
      synchronized (this) {
        rounds = requireNonNull(roundsByGoal.get(goal));
        round = rounds.next;
        rounds.next = null;
        if (round == null) {
          roundsByGoal.remove(goal);
          return;
        }
      }
      take(round, goal, rounds);
    }
  }

  private void take(Round round, Goal goal, Rounds rounds) {
    CatchUpWait wait =
        new CatchUpWait(
            context,
            () -> !closed && round.callers.get() > 0,
            stallReason -> rounds.stallReason = stallReason);
    try {
      switch (goal.reach) {
        case INPUTS -> wait.toInputs(goal.jobIds);
        case DELETES -> wait.toDeletes(goal.jobIds);
        case MERGED -> goal.jobIds.forEach(wait::toMerged);
        case FOLLOWERS -> goal.jobIds.forEach(wait::toFollowers);
        case READINESS -> wait.toReadiness(goal.jobIds);
        case RELATIONS -> goal.jobIds.forEach(wait::toRelations);
        case OUTPUTS -> wait.toOutputs(goal.jobIds);
      }
      round.reached.complete(null);
    } catch (RuntimeException failure) {
      round.reached.completeExceptionally(closed ? shuttingDown() : failure);
    }
  }

  private static TenonException shuttingDown() {
    return new TenonException(ErrorCode.SHUTTING_DOWN, "Tenon is shutting down.");
  }

  @Override
  public synchronized void close() {
    closed = true;
  }
}
