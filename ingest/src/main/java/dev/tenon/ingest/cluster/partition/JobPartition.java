package dev.tenon.ingest.cluster.partition;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.cluster.repartition.OrderedBatch;
import dev.tenon.ingest.cluster.repartition.PartitionOwnership;
import dev.tenon.ingest.cluster.repartition.RepartitionMessage;
import dev.tenon.ingest.cluster.repartition.RepartitionWriter;
import dev.tenon.ingest.cluster.throttle.JobThrottle;
import dev.tenon.ingest.job.Pipeline;
import dev.tenon.ingest.job.output.JobOutput;
import dev.tenon.ingest.job.output.RecordSink;
import dev.tenon.ingest.job.state.DeadLetterStore;
import dev.tenon.ingest.job.state.DurableQueue;
import dev.tenon.ingest.job.state.JobMetadata;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.dataflow.Dispatch;
import dev.tenon.rollup.dataflow.RecordStage;
import dev.tenon.rollup.dataflow.Stage;
import dev.tenon.rollup.dataflow.StoredRows;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.state.EntryKind;
import dev.tenon.rollup.state.Timers;
import dev.tenon.rollup.store.Parallel;
import dev.tenon.rollup.store.Replica;
import dev.tenon.rollup.store.Shard;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One partition of a job in a cluster: a {@link Pipeline} that the repartition topic feeds. One
 * thread drives it, and others may read it.
 *
 * <p>Its spaces are the dead letters, its metadata, and then each stage. The metadata holds its
 * followers, how far the relations that it follows are loaded, its inbox and the reorder buffer.
 */
public final class JobPartition {
  private static final int DEAD_LETTERS = 0;
  private static final int METADATA = 1;
  public static final int FIRST_STAGE = 2;

  /** The time for backlogs in one transaction, which must not time out. */
  private static final long BACKLOG_NANOS = Duration.ofMillis(100).toNanos();

  /** Beyond this the task stops taking records, however long its transaction then lasts. */
  private static final long MOST_INBOX_BYTES = 64 << 20;

  private final DeployedJob deployed;
  private final int number;
  private final RepartitionWriter writer;
  private final DeadLetterStore deadLetters;
  private final Shard metadata;
  private final Pipeline pipeline;

  /** Records that came while the pipeline was busy. */
  private final DurableQueue inbox;

  /** Null unless the job is a table or collection. */
  private final @Nullable RemoteFollowers followers;

  /** Null unless the job takes its records in the order of time. */
  private final @Nullable ReorderBuffer reorderBuffer;

  private long backlogNanosLeft = BACKLOG_NANOS;

  /** As of the last commit, so that the effects of earlier timers are known to have been sent. */
  private volatile long nextWorkMicros;

  /**
   * @param records sends each as part of the transaction that {@link #prepareCommit} ends
   */
  public JobPartition(
      DeployedJob deployed, int number, Replica state, Consumer<Topics.Outgoing> records) {
    this.deployed = deployed;
    this.number = number;
    Job job = deployed.job();
    metadata = state.space(METADATA).shard(0);
    writer = new RepartitionWriter(deployed.repartition(), records);
    Consumer<Topics.Outgoing> published =
        deployed.rejectingInvalid(records, refused -> deadLetters().addUnpublished(refused));
    deadLetters =
        new DeadLetterStore(
            job,
            state.space(DEAD_LETTERS).shard(0),
            published,
            deployed.clock(),
            deployed.deadLetterBytes() / deployed.repartition().partitions());
    JobOutput output =
        job.plan() instanceof Plan.Publish
            ? new RemotePublication(deployed, state.space(FIRST_STAGE), RecordSink.of(published))
            : deployed.queryOutput(records, deadLetters::add);
    pipeline =
        new Pipeline(
            job,
            output,
            stage -> state.space((long) FIRST_STAGE + stage),
            new PartitionOwnership(number, writer, deadLetters::add),
            Parallel.SERIAL,
            deadLetters::add);
    followers =
        pipeline.hasRows()
            ? new RemoteFollowers(number, pipeline.rows(), metadata, deployed.names(), records)
            : null;
    reorderBuffer =
        DeployedJob.isOrdered(job)
            ? new ReorderBuffer((Plan.Sink) job.plan(), job.inputs().size(), metadata)
            : null;
    inbox = new DurableQueue(new JobMetadata(metadata), JobMetadata.Section.INBOX);
    if (!isHeld()) {
      pipeline.beginSlice(deployed.quota());
      settle();
    }
    noteNextWork();
  }

  /** Takes a record of the repartition topic through every stage, or keeps it for its turn. */
  public void accept(byte[] record) {
    if (OrderedBatch.begins(record)) {
      requireNonNull(reorderBuffer).add(record, deployed.nowMicros());
    } else if (isBusy() || isHeld()) {
      ByteWriter item = new ByteWriter(record.length);
      item.writeBytes(record);
      inbox.add(item);
    } else {
      pipeline.beginSlice(deployed.quota());
      apply(record);
      settle();
    }
    while (hasBacklog()
        && !isHeld()
        && (backlogNanosLeft > 0 || inbox.bytes() > MOST_INBOX_BYTES)) {
      long startNanos = System.nanoTime();
      workOnBacklog();
      backlogNanosLeft -= System.nanoTime() - startNanos;
    }
  }

  /**
   * Whether it must leave its work alone, and should be given no records: it is quarantined, or in
   * the middle of a fan-out that does not fit. For the thread that drives it.
   */
  public boolean isHeld() {
    JobThrottle throttle = deployed.throttle();
    return throttle.isQuarantined() || (!throttle.mayGrow() && pipeline.hasGrowingBacklog());
  }

  private boolean isBusy() {
    return pipeline.isBusy() || !inbox.isEmpty();
  }

  private boolean hasBacklog() {
    return isBusy() || (reorderBuffer != null && reorderBuffer.due() != null);
  }

  /** Does one slice of what is unfinished, or else of what waits. */
  private void workOnBacklog() {
    pipeline.beginSlice(deployed.quota());
    if (pipeline.isBusy()) {
      pipeline.fireTimers(deployed.nowMicros());
    } else if (!inbox.isEmpty()) {
      apply(inbox.take());
    } else if (reorderBuffer != null) {
      release(reorderBuffer);
    }
    settle();
  }

  private void apply(byte[] record) {
    List<RepartitionMessage> all = RepartitionMessage.readAll(record);
    if (deployed.job().plan() instanceof Plan.Sink) {
      Dispatch dispatch = Dispatch.atOnce(deployed.nowMicros());
      all.forEach(message -> take(message, dispatch));
    } else {
      Dispatch.run(
          Parallel.SERIAL, 1, (dispatch, task) -> all.forEach(message -> take(message, dispatch)));
    }
  }

  /** Applies some of the buffered messages that no older one can precede any more. */
  private void release(ReorderBuffer order) {
    Dispatch dispatch = Dispatch.atOnce(deployed.nowMicros());
    long left = deployed.quota().rows();
    for (StoredQueue queue = order.due();
        queue != null && left-- > 0 && pipeline.hasRoom();
        queue = order.due()) {
      take(queue.take(), dispatch);
    }
  }

  private void take(RepartitionMessage message, Dispatch dispatch) {
    if (message instanceof RepartitionMessage.KeyedChange keyed) {
      enter(keyed, dispatch);
    } else if (message instanceof RepartitionMessage.RelationChange change) {
      pipeline.relationFeed(change.input()).changed(0, change.before(), change.after(), dispatch);
    } else if (message instanceof RepartitionMessage.BackfillDone loaded) {
      countLoadedPartition(loaded.input());
    } else if (message instanceof RepartitionMessage.Follow follower) {
      requireNonNull(followers).add(follower);
    } else if (message instanceof RepartitionMessage.Unfollow gone) {
      requireNonNull(followers).drop(gone.jobId());
    } else if (message instanceof RepartitionMessage.Rejected rejected) {
      deadLetters.add(rejected.rejection());
    } else if (message instanceof RepartitionMessage.AdvanceTime tick) {
      ((RecordStage) pipeline.stage(tick.stage())).advance(tick.side(), tick.micros(), dispatch);
    } else if (message instanceof RepartitionMessage.DeleteDeadLetter letter) {
      deadLetters.delete(letter.number());
    }
  }

  private void enter(RepartitionMessage.KeyedChange keyed, Dispatch dispatch) {
    Stage stage = pipeline.stage(keyed.stage());
    if (!keyed.isRelayed()
        && keyed.change().after() instanceof TableWrite write
        && mayBeKnownElsewhere(write, keyed.key(), stage)) {
      for (int other = 0; other < deployed.repartition().partitions(); other++) {
        if (other != number) {
          writer.add(
              other,
              new RepartitionMessage.KeyedChange(keyed.stage(), keyed.key(), keyed.change(), true));
        }
      }
    }
    stage.enter(keyed.key(), keyed.change(), dispatch);
  }

  /**
   * Whether another partition may know the record key of this delete. It is kept in the partition
   * that mirrors its source partition, which changes when the topic gains partitions.
   */
  private boolean mayBeKnownElsewhere(TableWrite write, Key recordKey, Stage stage) {
    return write.rowKey() == null
        && write.action() != TableWrite.Action.TRUNCATE
        && !((Plan.Table) deployed.job().plan()).rules().readsChangeEvents()
        && stage.space().shard(0).get(recordKey.bytes()) == null;
  }

  private void settle() {
    pipeline.drain(deployed.nowMicros(), deployed.throttle().mayGrow());
    writer.sendFull();
    if (followers != null) {
      followers.sendFull();
    }
  }

  /** Whether {@link #work} has something to do now. */
  public boolean hasWork() {
    return (pipeline.nextTimerMicros() <= deployed.nowMicros()
            || (isLoadingFollowers() && deployed.throttle().mayTake())
            || hasBacklog())
        && !isHeld();
  }

  private boolean isLoadingFollowers() {
    return followers != null && followers.isLoading();
  }

  /** Whether it may get work without a record: from a timer, or when its throttle opens. */
  public boolean expectsWork() {
    return pipeline.nextTimerMicros() != Timers.NEVER || isLoadingFollowers() || hasBacklog();
  }

  /** Does a bounded amount of the work that no record triggers: backlogs, timers and backfills. */
  public void work() {
    if (hasBacklog()) {
      workOnBacklog();
    }
    pipeline.beginSlice(deployed.quota());
    pipeline.fireTimers(deployed.nowMicros());
    settle();
    if (followers != null && deployed.throttle().mayTake()) {
      Quota quota = deployed.quota();
      Quota slice = new Quota(quota.rows(), Math.min(quota.bytes(), JobThrottle.SLICE_BYTES));
      deployed.throttle().noteTaken(followers.load(slice));
    }
  }

  /** Sends all that it has buffered, and saves the rest into its state. */
  public void prepareCommit() {
    backlogNanosLeft = BACKLOG_NANOS;
    writer.sendAll();
    pipeline.prepareCommit();
    if (followers != null) {
      followers.prepareCommit();
    }

    if (reorderBuffer != null) {
      reorderBuffer.save();
    }
    noteNextWork();
  }

  private void noteNextWork() {
    nextWorkMicros =
        Math.min(
            isBusy() ? Timers.AFTER_BATCH : pipeline.nextTimerMicros(),
            reorderBuffer == null ? Timers.NEVER : reorderBuffer.waitingSinceMicros());
  }

  public StoredRows rows() {
    return pipeline.rows();
  }

  /** A stage's entry, as it is stored. */
  public byte @Nullable [] entry(int stage, byte[] key) {
    return pipeline.stage(stage).space().shard(0).read(state -> state.get(key));
  }

  public DeadLetterStore deadLetters() {
    return deadLetters;
  }

  public PartitionFigures figures() {
    return new PartitionFigures(
        number,
        nextWorkMicros,
        pipeline.figures(deadLetters),
        IntStream.range(0, deployed.job().inputs().size()).mapToObj(this::figuresOf).toList());
  }

  private PartitionFigures.OfInput figuresOf(int input) {
    long changes =
        deployed.followed().containsKey(input) ? pipeline.relationFeed(input).changes() : 0;
    return new PartitionFigures.OfInput(pipeline.rowsWith(input), changes, loadedPartitions(input));
  }

  /** How many partitions of the relation behind an input have sent all their rows here. */
  private long loadedPartitions(int input) {
    byte[] stored = metadata.get(loadedKey(input));
    return stored == null ? 0 : new ByteReader(stored).readVarint();
  }

  private void countLoadedPartition(int input) {
    ByteWriter out = new ByteWriter();
    out.writeVarint(loadedPartitions(input) + 1);
    metadata.put(loadedKey(input), out);
  }

  private static byte[] loadedKey(int input) {
    return EntryKind.NOTE.key(input, new byte[0]);
  }
}
