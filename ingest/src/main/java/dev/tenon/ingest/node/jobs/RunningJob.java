package dev.tenon.ingest.node.jobs;

import dev.tenon.ingest.job.Pipeline;
import dev.tenon.ingest.job.context.RuntimeContext;
import dev.tenon.ingest.job.input.BatchFeeder;
import dev.tenon.ingest.job.input.DeleteScout;
import dev.tenon.ingest.job.input.Feeder;
import dev.tenon.ingest.job.input.RunningInput;
import dev.tenon.ingest.job.input.SourceInputs;
import dev.tenon.ingest.job.input.TopicInput;
import dev.tenon.ingest.job.ordering.OrderedFeeder;
import dev.tenon.ingest.job.output.JobOutput;
import dev.tenon.ingest.job.output.QueryOutput;
import dev.tenon.ingest.job.state.DeadLetterStore;
import dev.tenon.ingest.job.state.JobMetadata;
import dev.tenon.ingest.node.outbox.Outbox;
import dev.tenon.rollup.api.JobStatus;
import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.dataflow.JobGraph;
import dev.tenon.rollup.dataflow.KeyOwnership;
import dev.tenon.rollup.dataflow.Stage;
import dev.tenon.rollup.dataflow.StoredRows;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.store.Space;
import dev.tenon.rollup.upgrade.Format1Converter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job on a single node: its {@link Pipeline}, inputs and outbox. One thread at a time steps it,
 * and others may read it while they {@link #hold} it.
 *
 * <p>Its spaces are numbered from {@code id × 256}: the metadata, then each stage.
 */
public final class RunningJob {
  private static final int SPACES_PER_JOB = 256;

  private final NodeContext node;
  private final RuntimeContext runtime;
  private final Pipeline pipeline;
  private final List<RunningInput> inputs = new ArrayList<>();
  private final List<RelationInput> relations;
  private final JobMetadata metadata;
  private final Inbox inbox;
  private final JobHalt halt;
  private final boolean fansOut;
  private final JobPause pause = new JobPause(this::newScout);
  private final SourceInputs sources;
  private final InitialLoad initialLoad;
  private final Outbox outbox;
  private final DeadLetterStore deadLetters;

  /** Null unless the job publishes a relation. */
  private final @Nullable LocalPublication publication;

  /** How many turns have begun with all earlier input finished. */
  private long idleTurns;

  private boolean wantsMore;

  private boolean handedOver;

  private volatile Job job;

  private volatile boolean replaced;
  private volatile boolean isTakingOver;
  private boolean isFrozen;
  private volatile boolean loaded;

  /** A reference count: one for the node until the job is dropped, and one for each reader. */
  private final AtomicInteger holders = new AtomicInteger(1);

  private final CompletableFuture<Void> released = new CompletableFuture<>();

  public RunningJob(Job job, NodeContext node) {
    this(job, node, null);
  }

  private RunningJob(Job job, NodeContext node, @Nullable RunningJob earlier) {
    this.job = job;
    this.node = node;
    runtime = node.runtime();
    metadata = new JobMetadata(space(job, 0, node).shard(0));
    Format1Converter.inPlace(job, metadata.shard(), stage -> space(job, 1 + stage, node));
    if (earlier == null) {
      outbox =
          new Outbox(
              job,
              metadata,
              runtime,
              node.nodeId(),
              refused -> deadLetters().addUnpublished(refused));
      deadLetters =
          new DeadLetterStore(
              job,
              metadata.shard(),
              outbox::add,
              runtime.clock(),
              node.deadLetterBytes().applyAsLong(1));
    } else {
      outbox = earlier.outbox;
      outbox.redefine(job);
      deadLetters = earlier.deadLetters;
      deadLetters.redefine(job);
    }
    publication =
        job.plan() instanceof Plan.Publish publish
            ? new LocalPublication(publish, this::published, stageSpace(0), outbox, runtime)
            : null;
    JobOutput output =
        publication != null
            ? publication.output()
            : QueryOutput.of(job, runtime.schemas(), outbox, deadLetters::add);
    pipeline =
        new Pipeline(
            job, output, this::stageSpace, KeyOwnership.ALL, node.parallel(), deadLetters::add);
    fansOut = JobGraph.fansOut(job);
    inbox = new Inbox(job, pipeline, metadata, runtime.quota());
    halt = new JobHalt(job, pipeline.fault(), inbox, outbox, node.crashes());
    inbox.endTurn(true);
    String group = "tenon-" + node.nodeId() + "-" + job.name();
    sources = new SourceInputs(job.name(), group, runtime, this::feederFor);
    for (Input input : job.inputs()) {
      int number = inputs.size();
      inputs.add(
          input instanceof Input.Records records
              ? sources.add(number, records, metadata, pipeline.recordFeed(number))
              : new RelationInput(job, number, metadata, pipeline.relationFeed(number), inbox));
    }
    relations = inputs(RelationInput.class);
    initialLoad = new InitialLoad(job, pipeline, relations, node);
    if (job.plan() instanceof Plan.Table) {
      sources.markAsTable();
    }
    sources.open();
  }

  /**
   * Called at a start, with the topics that only this node's jobs write and that were thus idle.
   */
  public void discountDowntime(Set<String> idleTopics) {
    if (!job.paused()) {
      sources.discountDowntime(idleTopics);
    }
  }

  private Feeder feederFor(Map<Integer, Feeder.Target> targets) {
    if (!(job.plan() instanceof Plan.Sink sink)) {
      return new BatchFeeder(targets, node.parallel(), deadLetters::add);
    }
    OrderedFeeder.Upstream upstream =
        new OrderedFeeder.Upstream() {
          @Override
          public boolean isLoading() {
            return !loaded
                || !inbox.isEmpty()
                || followed().anyMatch(it -> !it.loaded || it.isBusy());
          }

          @Override
          public List<TopicInput> topics() {
            return followed()
                .flatMap(it -> it.inputs(TopicInput.class).stream())
                .filter(it -> it.input().feed().isTopic())
                .toList();
          }
        };
    return new OrderedFeeder(
        sink,
        pipeline,
        targets,
        upstream,
        (deliveryNumber, deliveries) -> pipeline.hasRoom(),
        runtime,
        deadLetters::add);
  }

  /** The jobs that this one follows, directly or not. */
  private Stream<RunningJob> followed() {
    return relations.stream()
        .map(RelationInput::upstream)
        .flatMap(
            upstream ->
                Stream.concat(
                    Stream.of(upstream), upstream.replaced ? Stream.of() : upstream.followed()));
  }

  /** A query's next version, which goes on from this one's positions, state and output. */
  public RunningJob upgradeTo(Job next) {
    var unused = prepareCommit();
    handedOver = true;
    return new RunningJob(next, node, this);
  }

  private Space stageSpace(int stage) {
    Space space = space(job, 1 + stage, node);
    space.expect(() -> inputs.stream().mapToLong(RunningInput::recordsToCome).sum());
    return space;
  }

  private static Space space(Job job, int number, NodeContext node) {
    return node.store().space(job.id() * SPACES_PER_JOB + number);
  }

  /** The job that a space belongs to; 0 for the node's own. */
  public static long ownerOf(long spaceId) {
    return spaceId / SPACES_PER_JOB;
  }

  public Job job() {
    return job;
  }

  /** The same job, after it has left standby or its options have changed. */
  public void redefine(Job newJob) {
    job = newJob;
    deadLetters.redefine(newJob);
  }

  /** Whether it is a query that meets other jobs only through topics. */
  public boolean readsOnlyTopics() {
    return job.plan() instanceof Plan.Sink && relations.isEmpty();
  }

  /** Whether one change can make any number of rows, as in a join. */
  public boolean fansOut() {
    return fansOut;
  }

  public boolean hasRows() {
    return pipeline.hasRows();
  }

  public StoredRows rows() {
    return pipeline.rows();
  }

  public Stage rootStage() {
    return pipeline.stage(0);
  }

  public Outbox outbox() {
    return outbox;
  }

  public DeadLetterStore deadLetters() {
    return deadLetters;
  }

  public <T extends RunningInput> List<T> inputs(Class<T> kind) {
    return inputs.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  /**
   * Does one slice of work: it goes on with what is unfinished, or else takes more input, and then
   * fires timers. Returns whether there was any.
   *
   * @param mayRead whether it may take more from its sources, and load more rows
   */
  public boolean turn(Quota quota, boolean mayRead) {
    if (isFrozen) {
      inbox.endTurn(false);
      return false;
    }
    pipeline.beginSlice(quota);
    Budget intake = quota.open();
    boolean worked = false;
    if (!pipeline.isBusy()) {
      idleTurns++;
      boolean reads = mayRead && pause.reason() == null;
      worked = reads && inbox.storedBytes() == 0 && initialLoad.step(quota);
      worked |= inbox.feed(quota.open(), runtime.nowMicros());
      worked |= reads && !job.paused() && sources.step(intake);
      worked |= mayRead && pause.readDeletes(intake, pipeline);
    } else if (isStuckInFanOut()) {
      worked =
          pipeline.workAroundFanOuts(runtime.nowMicros())
              || (pipeline.hasRoomForDeletes() && inbox.feedDeletes(quota));
    }
    worked |= drain();
    if (pipeline.fireTimers(runtime.nowMicros())) {
      worked = true;
      drain();
    }
    inbox.endTurn(true);
    halt.review();
    wantsMore = worked && (intake.isSpent() || !loaded || isBusy());
    if (!loaded && relations.stream().noneMatch(RelationInput::isLoading) && !isBusy()) {
      loaded = true;
      runtime.wake().run();
    }
    return worked;
  }

  private boolean isStuckInFanOut() {
    return pause.stopsFanOuts()
        && hasRows()
        && !pipeline.fault().isSet()
        && pipeline.hasGrowingBacklog();
  }

  /**
   * Whether it is stuck, but has applied all the deletes that it has been sent. Only a table's
   * updates are known not to stem from one.
   */
  public boolean isStuckWithoutDeletes() {
    return isStuckInFanOut()
        && !pipeline.mayHoldDeletes()
        && !inbox.mayHoldDeletes()
        && relations.stream().allMatch(it -> it.upstream().job.plan() instanceof Plan.Table);
  }

  private boolean drain() {
    long nowMicros = runtime.nowMicros();
    // What a table has left is at most a slice, and its deletes wait behind that.
    boolean worked =
        pipeline.drainUntilFault(nowMicros, pause.letsFinish() || job.plan() instanceof Plan.Table);
    sources.settle();
    pause.settle();
    return worked;
  }

  /** Whether its last turn ended for want of budget. */
  public boolean wantsMore() {
    return wantsMore;
  }

  /** Whether it has taken input, or been sent changes, that it has yet to finish. */
  public boolean isBusy() {
    return pipeline.isBusy() || !inbox.isEmpty();
  }

  /** Holds once it has finished all that it has now, even if it is then busy with more. */
  public BooleanSupplier whenFinished() {
    BooleanSupplier isFed = inbox.whenFed();
    long[] idleTurnsWhenFed = {Long.MAX_VALUE};
    return () -> {
      if (!isFed.getAsBoolean()) {
        return false;
      }
      idleTurnsWhenFed[0] = Math.min(idleTurnsWhenFed[0], idleTurns);
      return !pipeline.isBusy() || idleTurns > idleTurnsWhenFed[0];
    };
  }

  /** The size of the changes that wait for it. */
  public long inboxBytes() {
    return inbox.storedBytes();
  }

  public boolean hasDueTimers(long nowMicros) {
    return pipeline.hasDueTimers(nowMicros);
  }

  /** Whether it has merged all the rows that the relations it follows held when it began. */
  public boolean isLoaded() {
    return loaded;
  }

  public boolean publish() {
    boolean worked = outbox.step();
    return (publication != null && publication.step(loaded, node.parallel())) || worked;
  }

  /** Whether it has yet to queue rows that were merged before it began, or before a RESUME. */
  public boolean hasUnqueuedRows() {
    return publication != null && (!loaded || outbox.needsRepair());
  }

  /** How much output waits for a commit or for the broker. */
  public long backlogBytes() {
    return outbox.bytes() + unflushedBytes();
  }

  public long unflushedBytes() {
    return pipeline.unflushedBytes();
  }

  /** Whether it has output waiting, and mostly for rows that it has not published before. */
  public boolean hasNewRowsToPublish() {
    return publication != null && publication.output().hasMostlyNewRows();
  }

  public void flushOutput(Budget budget) {
    if (unflushedBytes() > 0) {
      node.crashes()
          .run(
              job.id(),
              () -> {
                pipeline.flushOutput(budget);
                return true;
              });
    }
  }

  private RunningJob published() {
    return relations.get(0).upstream();
  }

  /** Saves positions and output into the store, and returns what to do once they are durable. */
  public Runnable prepareCommit() {
    inbox.endTurn(!isFrozen);
    pipeline.prepareCommit();
    inputs.forEach(RunningInput::savePosition);
    Runnable letPublish = outbox.prepareCommit(!job.writtenTopics().isEmpty());
    Runnable acknowledge = sources.acknowledgement();
    return () -> {
      letPublish.run();
      acknowledge.run();
    };
  }

  /** Goes past its inputs' gaps, or tries again what failed. Returns whether it had stopped. */
  public boolean resume() {
    return halt.resume() || sources.skipGaps();
  }

  /** Why it has stopped at a failure of its own, if it has. */
  public @Nullable String failure() {
    return halt.reason();
  }

  public JobPause pause() {
    return pause;
  }

  private @Nullable DeleteScout newScout() {
    if (!DeleteScout.canServe(job)) {
      return null;
    }
    inputs.forEach(RunningInput::savePosition);
    DeleteScout scout = new DeleteScout(job, metadata, new LocalShards(pipeline), runtime);
    scout.open();
    return scout;
  }

  public void refresh() {
    sources.refresh();
  }

  public boolean hasReadError() {
    return sources.error() != null;
  }

  public @Nullable String stallReason() {
    return Stream.of(
            failure(),
            job.paused() ? "It is paused. To go on, run: RESUME " + job.name() + ";" : null,
            pause.reason(),
            sources.error(),
            outputError())
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** Why it publishes nothing just now, if that is so. */
  public @Nullable String outputError() {
    String error = outbox.error();
    return error != null || publication == null ? error : publication.error();
  }

  /** Notes that the indexes on its name now describe its successor's rows. */
  public void markReplaced() {
    replaced = true;
  }

  public boolean isReplaced() {
    return replaced;
  }

  /** Whether its followers, such as indexes, still describe some of its predecessor's rows. */
  public boolean isTakingOver() {
    return isTakingOver;
  }

  void setTakingOver(boolean takingOver) {
    isTakingOver = takingOver;
  }

  /** A frozen job's rows do not change. What is sent to it waits in its inbox. */
  void setFrozen(boolean frozen) {
    isFrozen = frozen;
    inbox.endTurn(!frozen);
  }

  /** Keeps the state readable until {@link #release}. Fails if it is already gone. */
  public boolean hold() {
    return holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
  }

  public void release() {
    if (holders.decrementAndGet() == 0) {
      released.complete(null);
    }
  }

  /** Cuts it off from its inputs. */
  public void disconnect() {
    pause.takeDeletes(false);
    sources.close();
    relations.forEach(input -> input.connect(null));
  }

  /** Stops it. The future completes when nothing reads its state any more. */
  public CompletableFuture<Void> stop() {
    disconnect();
    if (publication != null) {
      publication.close();
    }
    if (handedOver) {
      release();
    } else {
      outbox.close(this::release);
    }
    return released;
  }

  public JobStatus status() {
    List<JobStatus.InputStatus> inputStatus =
        IntStream.range(0, inputs.size())
            .mapToObj(number -> inputs.get(number).status(pipeline.rowsWith(number)))
            .map(input -> input.stoppedBy(failure()))
            .toList();
    return pipeline.figures(deadLetters).toStatus(job, stallReason(), outbox.bytes(), inputStatus);
  }
}
