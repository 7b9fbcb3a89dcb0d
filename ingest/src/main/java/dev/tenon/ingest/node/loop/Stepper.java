package dev.tenon.ingest.node.loop;

import dev.tenon.ingest.adhoc.PushQueries;
import dev.tenon.ingest.job.context.RuntimeContext;
import dev.tenon.ingest.node.jobs.Changeover;
import dev.tenon.ingest.node.jobs.NodeContext;
import dev.tenon.ingest.node.jobs.RunningJob;
import dev.tenon.ingest.node.jobs.RunningJobs;
import dev.tenon.ingest.node.jobs.Takeover;
import dev.tenon.ingest.node.subscriptions.SubscriptionLimits;
import dev.tenon.ingest.node.subscriptions.Subscriptions;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.store.Store;
import dev.tenon.rollup.thread.Failures;
import dev.tenon.rollup.thread.Futures;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The node's duty cycle. One thread calls {@link #step} again and again; others hand it work and
 * wait on conditions. It starts no thread itself, so a test can step it by hand.
 */
public final class Stepper {
  // Records and requests wake the loop, so a rest delays only timed work such as expiry.
  private static final long SHORT_REST_MILLIS = 100;
  private static final long LONG_REST_MILLIS = 500;
  private static final int IDLE_STEPS_BEFORE_LONG_RESTS = 20;

  private final NodeContext node;
  private final RuntimeContext runtime;
  private final Committer committer;
  private final SnapshotScheduler snapshots;
  private final Subscriptions subscriptions;
  private final PushQueries pushQueries;
  private final Backpressure backpressure;
  private final ReadGate gate;
  private final ProgressLog progress = new ProgressLog();
  private final MemoryUpkeep memory;
  private final StepTimer timer;
  private final TurnSize turnSize;
  private final Queue<Takeover> takeovers = new ArrayDeque<>();

  /** Bounded by the number of requests in flight, which the server limits. */
  private final Queue<Runnable> commands = new ConcurrentLinkedQueue<>();

  private final List<Condition> conditions = new ArrayList<>();
  private final Map<Object, CompletableFuture<?>> unanswered = new ConcurrentHashMap<>();

  /** The ids of dropped jobs whose state somebody is still reading. */
  private final Set<Long> stopping = new HashSet<>();

  /** Jobs that do not run, but whose state stays. */
  private Set<Long> keptIds = Set.of();

  // The same for all of a step, since each job must merge what an earlier one has sent it.
  private boolean takesTurns;
  private Quota turnQuota;

  private long idleSteps;
  private @Nullable CompletableFuture<Void> loading;
  private volatile RunningJobs jobs = RunningJobs.NONE;
  private volatile boolean reading = true;
  private volatile @Nullable TenonException ended;

  private record Condition(BooleanSupplier holds, CompletableFuture<Void> met) {}

  public Stepper(
      NodeContext node,
      long maxStateBytes,
      SubscriptionLimits limits,
      Function<Stepper, ReadGate> newGate,
      MeterRegistry meters) {
    this.node = node;
    runtime = node.runtime();
    turnSize = new TurnSize(runtime.quota());
    turnQuota = turnSize.next(0);
    subscriptions = new Subscriptions(limits, runtime.clock(), runtime.wake(), meters);
    committer = new Committer(node, subscriptions, meters);
    snapshots = new SnapshotScheduler(node);
    pushQueries = new PushQueries(runtime, meters);
    backpressure = new Backpressure(node.store(), maxStateBytes);
    memory = new MemoryUpkeep(node);
    timer = new StepTimer(meters);
    gate = newGate.apply(this);
  }

  public NodeContext node() {
    return node;
  }

  public RuntimeContext runtime() {
    return runtime;
  }

  public Committer committer() {
    return committer;
  }

  public SnapshotScheduler snapshots() {
    return snapshots;
  }

  public Subscriptions subscriptions() {
    return subscriptions;
  }

  public PushQueries pushQueries() {
    return pushQueries;
  }

  public Backpressure backpressure() {
    return backpressure;
  }

  public RunningJobs jobs() {
    return jobs;
  }

  /** Returns whether it did anything; if not, it may rest. */
  public boolean step() {
    timer.start();
    boolean worked = false;
    for (int left = commands.size(); left > 0; left--) {
      commands.remove().run();
      worked = true;
    }
    if (!node.store().isLoaded()) {
      superviseLoading(worked);
      return worked;
    }
    backpressure.apply(jobs, committer.error());
    boolean changed = stepTakeover();
    changed |= stepJobs();
    if (changed) {
      committer.noteChange();
    }
    worked |= checkConditions();
    subscriptions.step(jobs::rowsOf);
    progress.look(jobs, runtime.clock().millis());
    worked |= committer.step(jobs, progress.catchingUp(), takeovers.isEmpty());
    worked |= memory.step(jobs, backpressure.isMemoryFull());
    snapshots.step();
    pushQueries.step(runtime.clock().millis());
    idleSteps = worked || changed || !conditions.isEmpty() ? 0 : idleSteps + 1;
    if (worked || changed) {
      timer.stop();
    }
    return worked || changed;
  }

  /**
   * Loading takes every core, so it begins after the first command, which deploys the jobs and so
   * lets lookups in.
   */
  private void superviseLoading(boolean hasRunCommands) {
    if (loading == null && hasRunCommands) {
      loading = node.store().load();
      var unused = loading.whenComplete((nothing, failure) -> runtime.wake().run());
    }
    if (loading != null && loading.isDone()) {
      Futures.join(loading);
    }
  }

  private boolean stepTakeover() {
    Takeover first = takeovers.peek();
    if (first != null && first.step(jobs)) {
      retire(takeovers.remove().old());
    }
    return first != null;
  }

  /**
   * Gives every job a turn. Part of a query's work is on one thread, so those with a backlog run
   * beside the other jobs. The first stays on this thread, so that the workers can join it when
   * they are free.
   */
  private boolean stepJobs() {
    takesTurns = reading || !takeovers.isEmpty();
    turnQuota = turnSize.next((int) jobs.inOrder().stream().filter(RunningJob::wantsMore).count());
    List<RunningJob> apart =
        jobs.inOrder().stream()
            .filter(job -> job.readsOnlyTopics() && progress.isFarBehind(job) && mayRead(job))
            .toList();
    if (apart.isEmpty()) {
      return stepAllBut(apart);
    }
    AtomicBoolean changed = new AtomicBoolean();
    node.parallel()
        .forEach(
            1 + apart.size(),
            task -> {
              if (task < apart.size() ? step(apart.get(task), true) : stepAllBut(apart)) {
                changed.set(true);
              }
            });
    return changed.get();
  }

  private boolean stepAllBut(List<RunningJob> others) {
    boolean changed = false;
    for (RunningJob job : jobs.inOrder()) {
      changed |= !others.contains(job) && step(job, mayRead(job));
    }
    return changed;
  }

  private boolean mayRead(RunningJob job) {
    return reading && !gate.holdsBack(job);
  }

  private boolean step(RunningJob job, boolean mayRead) {
    boolean changed =
        takesTurns && node.crashes().run(job.job().id(), () -> job.turn(turnQuota, mayRead));
    return job.publish() || changed;
  }

  public long restMillis() {
    if (!node.store().isLoaded()) {
      return LONG_REST_MILLIS;
    }
    long longest = idleSteps < IDLE_STEPS_BEFORE_LONG_RESTS ? SHORT_REST_MILLIS : LONG_REST_MILLIS;
    longest = memory.isResizing() ? MemoryUpkeep.REST_MILLIS : longest;
    return Math.min(longest, committer.millisUntilDue(jobs, progress.catchingUp()));
  }

  private boolean checkConditions() {
    boolean any = false;
    for (Condition condition : List.copyOf(conditions)) {
      try {
        if (!condition.met.isDone() && condition.holds.getAsBoolean()) {
          any |= condition.met.complete(null);
        }
      } catch (TenonException neverWill) {
        any |= condition.met.completeExceptionally(neverWill);
      }
    }
    conditions.removeIf(condition -> condition.met.isDone());
    return any;
  }

  /** Runs {@code work} between two steps. If it throws, the node stops without committing. */
  public CompletableFuture<Void> run(Runnable work) {
    return submit(
        () -> {
          work.run();
          return CompletableFuture.allOf();
        });
  }

  /**
   * Like {@link #run}, for work that ends later. The answer completes on another thread, which may
   * block.
   */
  public <T> CompletableFuture<T> submit(Supplier<CompletableFuture<T>> work) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    Object ticket = new Object();
    unanswered.put(ticket, answer);
    var unused = answer.whenComplete((value, failure) -> unanswered.remove(ticket));
    TenonException reason = ended;
    if (reason != null) {
      answer.completeExceptionally(reason);
    } else {
      commands.add(() -> forward(work.get(), answer));
      runtime.wake().run();
    }
    return answer;
  }

  private <T> void forward(CompletableFuture<T> result, CompletableFuture<T> answer) {
    // A caller that gives up must not leave its condition behind.
    var unused = answer.whenComplete((value, failure) -> result.cancel(false));
    unused =
        result.whenCompleteAsync(
            (value, failure) -> {
              if (failure == null) {
                answer.complete(value);
              } else {
                answer.completeExceptionally(Failures.unwrap(failure));
              }
            },
            runtime.background());
  }

  /**
   * Completes, on the stepping thread, after the first step that leaves {@code condition} true.
   * Fails if the condition throws. Only for that thread.
   */
  public CompletableFuture<Void> when(BooleanSupplier condition) {
    CompletableFuture<Void> met = new CompletableFuture<>();
    conditions.add(new Condition(condition, met));
    return met;
  }

  /** Completes when a new snapshot has replaced the files so far. */
  public CompletableFuture<Void> compact() {
    return submit(
        () -> {
          long ticket = snapshots.requestCompaction();
          return when(() -> snapshots.hasCompacted(ticket));
        });
  }

  public <T> CompletableFuture<T> changeDurably(Supplier<T> change) {
    return changeDurably(change, spaceId -> false);
  }

  /**
   * Makes a change and commits it. A change cannot be undone, so it is refused unless a commit
   * succeeds first, and afterwards it waits for as long as commits fail.
   *
   * @param drops the spaces that the change drops. If the commit fails only for their size, the
   *     change is the remedy and is allowed
   */
  public <T> CompletableFuture<T> changeDurably(Supplier<T> change, LongPredicate drops) {
    Supplier<CompletableFuture<T>> changeAndCommit =
        () -> {
          T result = change.get();
          return committer.commitEventually().thenApply(durable -> result);
        };
    return submit(
            () ->
                committer
                    .commit()
                    .exceptionallyCompose(
                        failure ->
                            node.store().cutFitsOnlyWithout(drops)
                                ? CompletableFuture.allOf()
                                : CompletableFuture.failedFuture(failure)))
        .thenCompose(diskWorks -> submit(changeAndCommit));
  }

  /** Makes these the running jobs. Only for the stepping thread. */
  public void deploy(List<Job> wanted, Set<Long> stoppedIds) {
    keptIds = stoppedIds;
    RunningJobs before = jobs;
    Changeover changeover = Changeover.apply(before, wanted, node, subscriptions);
    jobs = changeover.jobs();
    turnSize.startShort();
    takeovers.addAll(changeover.takeovers());
    gate.afterChangeover(before, jobs);
    for (RunningJob job : before.inOrder()) {
      if (!jobs.inOrder().contains(job)) {
        stopping.add(job.job().id());
        job.disconnect();
        if (!job.isReplaced()) {
          retire(job);
        }
      }
    }
    dropUnusedSpaces();
  }

  private void retire(RunningJob job) {
    if (job.hasRows()) {
      subscriptions.drop(job.rows());
    }
    var unused = job.stop().thenCompose(released -> run(() -> forget(job.job().id())));
  }

  private void forget(long jobId) {
    stopping.remove(jobId);
    dropUnusedSpaces();
  }

  public boolean hasStoppingJobs() {
    return !stopping.isEmpty();
  }

  /** Drops the spaces that belong to no job, including those that a crash left behind. */
  private void dropUnusedSpaces() {
    Store store = node.store();
    for (long spaceId : List.copyOf(store.spaceIds())) {
      long owner = RunningJob.ownerOf(spaceId);
      if (owner != 0
          && jobs.withId(owner) == null
          && !stopping.contains(owner)
          && !keptIds.contains(owner)) {
        store.drop(spaceId);
        committer.noteChange();
      }
    }
  }

  /** Whether a publication that is not stalled has yet to queue rows that were merged earlier. */
  public boolean isLoadingOutput() {
    return reading
        && jobs.inOrder().stream()
            .anyMatch(
                job -> job.hasUnqueuedRows() && (job.isLoaded() || job.stallReason() == null));
  }

  public static TenonException shuttingDown() {
    return new TenonException(ErrorCode.SHUTTING_DOWN, "Tenon is shutting down.");
  }

  public void stopReading() {
    reading = false;
  }

  /** Ends the loop for good, and fails every request that waits or comes later. */
  public void end(TenonException reason) {
    ended = reason;
    pushQueries.end(reason);
    subscriptions.end(reason);
    unanswered.values().forEach(answer -> answer.completeExceptionally(reason));
  }
}
