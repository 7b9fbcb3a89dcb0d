package dev.tenon.ingest.job;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.job.follow.RelationFeed;
import dev.tenon.ingest.job.output.JobOutput;
import dev.tenon.ingest.job.state.DeadLetterStore;
import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.dataflow.ChangeListener;
import dev.tenon.rollup.dataflow.Dataflow;
import dev.tenon.rollup.dataflow.Dispatch;
import dev.tenon.rollup.dataflow.JobFault;
import dev.tenon.rollup.dataflow.KeyOwnership;
import dev.tenon.rollup.dataflow.PlanOperators;
import dev.tenon.rollup.dataflow.Rejection;
import dev.tenon.rollup.dataflow.Stage;
import dev.tenon.rollup.dataflow.StoredRows;
import dev.tenon.rollup.operator.ShardCounters;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.state.Timers;
import dev.tenon.rollup.store.Parallel;
import dev.tenon.rollup.store.Space;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A job's plan, wired to its state and its output. Every job runs as one of these: on a single
 * node, as a push query, and in each partition of a cluster. They differ in who feeds it, where the
 * state lies, and what the {@link JobOutput} does.
 *
 * <p>One thread at a time drives it. Any thread may read its rows and figures.
 */
public final class Pipeline {
  private final Dataflow flow;
  private final JobOutput output;
  private final Parallel parallel;
  private final @Nullable StoredRows rows;
  private final Map<Integer, RelationFeed> relationFeeds = new HashMap<>();

  /**
   * @param stageState gives the state of the stage with that number
   * @param keys says which keys are this pipeline's, and sends changes to the others
   */
  public Pipeline(
      Job job,
      JobOutput output,
      IntFunction<Space> stageState,
      KeyOwnership keys,
      Parallel parallel,
      Consumer<Rejection> deadLetters) {
    this.output = output;
    this.parallel = parallel;
    flow = new Dataflow(job, output, stageState, keys, deadLetters);
    rows =
        job.plan() instanceof Plan.Stored stored
            ? new StoredRows(flow.root(), PlanOperators.readerFor(stored, job), stored.keyColumns())
            : null;
    for (int input = 0; input < job.inputs().size(); input++) {
      if (job.inputs().get(input) instanceof Input.Rows) {
        relationFeeds.put(input, new RelationFeed(job, input, flow.entrance(input)));
      }
    }
  }

  /** Where the decoded records of an input go. */
  public ChangeListener recordFeed(int input) {
    return flow.entrance(input);
  }

  /** Where the changes go of an input that is a table or collection. */
  public RelationFeed relationFeed(int input) {
    return requireNonNull(relationFeeds.get(input));
  }

  /** The root is number 0. */
  public Stage stage(int number) {
    return flow.stage(number);
  }

  /** Call it before feeding or draining. Each stage then works until it has used the quota. */
  public void beginSlice(Quota quota) {
    flow.beginSlice(quota);
  }

  /** Whether it has yet to finish the input that it has taken, and so should be given no more. */
  public boolean isBusy() {
    return flow.isBusy();
  }

  /** Whether a continuous query may be fed another record in this slice. */
  public boolean hasRoom() {
    return flow.hasRoom();
  }

  /** As {@link Dataflow#feedInOrder}. */
  public int feedInOrder(
      int records, Budget intake, long nowMicros, ObjIntConsumer<Dispatch> feed) {
    return flow.feedInOrder(parallel, records, intake, nowMicros, feed);
  }

  public int threads() {
    return parallel.threads();
  }

  /** As {@link Dataflow#keepsInputsInOrder}. */
  public boolean keepsInputsInOrder() {
    return flow.keepsInputsInOrder();
  }

  /**
   * Takes what has entered through every stage, and returns whether there was anything.
   *
   * @throws TenonException if it has a {@link #fault}
   */
  public boolean drain(long nowMicros) {
    return drain(nowMicros, true);
  }

  /**
   * @param mayGrow if not, it leaves alone any unfinished work that may add rows
   */
  public boolean drain(long nowMicros, boolean mayGrow) {
    boolean worked = drainUntilFault(nowMicros, mayGrow);
    TenonException failure = fault().get();
    if (failure != null) {
      throw failure;
    }
    return worked;
  }

  /** The same, for a caller that keeps a failed pipeline and commits its state. */
  public boolean drainUntilFault(long nowMicros, boolean mayGrow) {
    return flow.drain(parallel, nowMicros, mayGrow || flow.onlyDeletes());
  }

  /** Whether it has unfinished work that may add rows. */
  public boolean hasGrowingBacklog() {
    return !flow.onlyDeletes();
  }

  /** As {@link Dataflow#workAroundFanOuts}. Drain it afterwards. */
  public boolean workAroundFanOuts(long nowMicros) {
    return flow.workAroundFanOuts(parallel, nowMicros);
  }

  /** As {@link Dataflow#hasRoomForDeletes}. */
  public boolean hasRoomForDeletes() {
    return flow.hasRoomForDeletes();
  }

  /** As {@link Dataflow#mayHoldDeletes}. */
  public boolean mayHoldDeletes() {
    return flow.mayHoldDeletes();
  }

  /** While it has one it is busy, and does nothing. */
  public JobFault fault() {
    return flow.fault();
  }

  public boolean hasDueTimers(long nowMicros) {
    return flow.hasDueTimers(nowMicros);
  }

  /** When the next timer is due by the wall clock, or {@link Timers#NEVER}. */
  public long nextTimerMicros() {
    return flow.nextTimerMicros();
  }

  /** Fires some of the timers that are due, and returns whether there were any. */
  public boolean fireTimers(long nowMicros) {
    return flow.fireTimers(parallel, nowMicros);
  }

  public long unflushedBytes() {
    return output.unflushedBytes();
  }

  public void flushOutput(Budget budget) {
    output.flush(budget, parallel);
  }

  /** Flushes the output, and saves what the stages hold into their state. */
  public void prepareCommit() {
    flushOutput(Quota.UNLIMITED.open());
    flow.save();
  }

  /** Whether the job is a table or collection. */
  public boolean hasRows() {
    return rows != null;
  }

  public StoredRows rows() {
    return requireNonNull(rows);
  }

  public JobFigures figures(DeadLetterStore deadLetters) {
    return new JobFigures(
        countRows(counters -> counters.get(ShardCounters.Counter.VISIBLE_ROWS)),
        countRows(counters -> counters.get(ShardCounters.Counter.HIDDEN_ROWS)),
        flow.total(stage -> stage.space().bytes()),
        deadLetters.count(),
        deadLetters.dropped(),
        flow.total(stage -> stage.total(ShardCounters.Counter.EXPIRED_RECORDS)),
        flow.total(stage -> stage.total(ShardCounters.Counter.STALE_RECORDS)));
  }

  /** How many stored rows have a live record of that input. */
  public long rowsWith(int input) {
    return countRows(counters -> counters.rowsWith(input));
  }

  private long countRows(ToLongFunction<ShardCounters> figure) {
    return rows == null ? 0 : rows.stage().total(figure);
  }
}
