package dev.tenon.rollup.dataflow;

import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.state.Timers;
import dev.tenon.rollup.store.Parallel;
import dev.tenon.rollup.store.Space;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A job's plan, ready to run: a stage for each keyed node, and the stateless steps between them.
 *
 * <p>It works in slices. While a stage has a backlog, the job is busy and should be given no input,
 * and the stages before that one stand still. So no stage holds more than one slice's output.
 */
public final class Dataflow {
  private final JobGraph graph;
  private final JobFault fault;
  private final boolean keepsInputsInOrder;

  /** Each comes after those that feed it, so one pass drains them all. The root is last. */
  private final List<Stage> stages = new ArrayList<>();

  private @Nullable RecordKeyBypass bypass;

  /**
   * @param output takes the rows of a continuous query, which has no root stage
   * @param spaces the state of the stage with that number, as {@link JobGraph} counts them
   */
  public Dataflow(
      Job job,
      @Nullable ChangeListener output,
      IntFunction<Space> spaces,
      KeyOwnership ownership,
      Consumer<Rejection> deadLetters) {
    fault = new JobFault(job);
    JobGraph.Vertices open =
        (number, node) -> {
          Stage.Setup setup =
              new Stage.Setup(
                  number,
                  number == 0 ? null : root(),
                  node,
                  job,
                  spaces.apply(number),
                  ownership,
                  deadLetters,
                  fault);
          stages.add(
              0, job.plan() instanceof Plan.Sink ? new RecordStage(setup) : new BatchStage(setup));
          if (node instanceof Plan.RecordKeys keys && ownership.equals(KeyOwnership.ALL)) {
            bypass =
                new RecordKeyBypass(keys.rules(), (BatchStage) stages.get(0), (BatchStage) root());
            return bypass;
          }
          return stages.get(0);
        };
    graph = new JobGraph(job, output, open, deadLetters);
    if (stages.size() > 1) {
      root().setFeeder(stage(1));
    }
    List<Plan.Keyed> nodes = JobGraph.nodesOf(job);
    keepsInputsInOrder =
        nodes.stream()
            .limit(Math.max(0, nodes.size() - 1))
            .allMatch(node -> node.exchanges().size() == 1);
  }

  public JobFault fault() {
    return fault;
  }

  /** Where the rows of one of the job's inputs go. */
  public ChangeListener entrance(int input) {
    return graph.entrance(input);
  }

  public Stage stage(int number) {
    return stages.get(stages.size() - 1 - number);
  }

  public Stage root() {
    return stage(0);
  }

  /** Gives each stage a new budget. */
  public void beginSlice(Quota quota) {
    stages.forEach(stage -> stage.beginSlice(quota));
  }

  /**
   * Takes a run of a continuous query's records through one stage after another, with the results
   * of taking each record through all stages.
   *
   * @param intake pays for the bytes of the rows that the records become, and may end the run early
   * @param feed passes the record with that number to its entrance. Any thread may call it
   * @return how many records it has taken, which is at least one
   */
  public int feedInOrder(
      Parallel parallel,
      int records,
      Budget intake,
      long nowMicros,
      ObjIntConsumer<Dispatch> feed) {
    if (records == 1) {
      Dispatch dispatch = Dispatch.atOnce(nowMicros);
      feed.accept(dispatch, 0);
      intake.spend(0, dispatch.bytes());
      return 1;
    }
    int taken = OrderedPass.runWithin(parallel, records, intake, feed);
    stages.forEach(stage -> stage.drain(parallel, nowMicros));
    return taken;
  }

  /**
   * Whether one run may have records of several inputs. That needs all of them to enter at one
   * stage, since a record that enters further on would overtake the run's earlier ones.
   */
  public boolean keepsInputsInOrder() {
    return keepsInputsInOrder;
  }

  /** Whether it has yet to finish the input that it has taken. */
  public boolean isBusy() {
    return fault.isSet()
        || lastWithBacklog() >= 0
        || stages.stream().anyMatch(Stage::hasTimersAfterBatch);
  }

  /** Whether a continuous query may take another record in this slice. */
  public boolean hasRoom() {
    for (int i = 0; i < stages.size(); i++) {
      if (stages.get(i).hasBacklog() || stages.get(i).budget().isSpent()) {
        return false;
      }
    }
    return !fault.isSet();
  }

  /** Whether its unfinished work can only free memory. */
  public boolean onlyDeletes() {
    return stages.stream()
        .flatMap(stage -> stage.backlogs().stream())
        .allMatch(Backlog::onlyDeletes);
  }

  /**
   * For a collection whose fan-out may not go on: does a slice of what can pass it, deletes above
   * all, and returns whether there was any.
   */
  public boolean workAroundFanOuts(Parallel parallel, long nowMicros) {
    for (int i = stages.size() - 1; i >= 0; i--) {
      BatchStage stage = (BatchStage) stages.get(i);
      if (stage.workAroundStuckKeys(parallel, nowMicros)) {
        return true;
      } else if (stage.isCrowded()) {
        break;
      }
    }
    // A retracted row waits for its replacement until the batch ends, which this one does not.
    Stage root = root();
    boolean hasRetractedRows = root.hasTimersAfterBatch();
    if (hasRetractedRows) {
      root.setMidBatch(false);
      root.fireTimers(parallel, nowMicros);
    }
    return hasRetractedRows;
  }

  /**
   * Whether a collection whose fan-out may not go on can be fed more deletes. An outer join turns
   * them into updates, which wait on the heap if a later join is stuck.
   */
  public boolean hasRoomForDeletes() {
    return stages.stream().noneMatch(stage -> ((BatchStage) stage).isCrowded());
  }

  /** Whether a collection's unfinished work may include a delete, or the effect of one. */
  public boolean mayHoldDeletes() {
    return stages.stream().anyMatch(stage -> ((BatchStage) stage).mayHoldDeletes());
  }

  private int lastWithBacklog() {
    int last = stages.size() - 1;
    while (last >= 0 && !stages.get(last).hasBacklog()) {
      last--;
    }
    return last;
  }

  /**
   * Runs the waiting changes through every stage, and returns whether there was anything.
   *
   * @param resumes whether to go on with backlogs too
   */
  public boolean drain(Parallel parallel, long nowMicros, boolean resumes) {
    int firstResumed = resumes && !fault.isSet() ? lastWithBacklog() : stages.size();
    boolean worked = false;
    boolean isMidBatch = false;
    for (int i = 0; i < stages.size(); i++) {
      Stage stage = stages.get(i);
      stage.setMidBatch(isMidBatch);
      worked |= drain(stage, parallel, nowMicros);
      if (i >= firstResumed && stage.hasBacklog()) {
        stage.resume(parallel, nowMicros);
        drain(stage, parallel, nowMicros);
        worked = true;
      }
      isMidBatch |= stage.hasBacklog();
    }
    if (stages.size() > 1) {
      // What the root has sent back must not be on its way at a commit.
      drain(stage(1), parallel, nowMicros);
    }
    if (bypass != null && worked) {
      bypass.review();
    }
    return worked;
  }

  /** An operator may send rows to its own other keys, so a stage is drained until it is empty. */
  private static boolean drain(Stage stage, Parallel parallel, long nowMicros) {
    boolean worked = false;
    while (stage.drain(parallel, nowMicros)) {
      worked = true;
    }
    return worked;
  }

  public boolean hasDueTimers(long nowMicros) {
    return stages.stream().anyMatch(stage -> stage.hasDueTimers(nowMicros));
  }

  /** The wall-clock time at which a timer is due, unless more records come. */
  public long nextTimerMicros() {
    return stages.stream().mapToLong(Stage::nextTimerMicros).min().orElse(Timers.NEVER);
  }

  /** Fires some of the timers that are due, and returns whether there were any. */
  public boolean fireTimers(Parallel parallel, long nowMicros) {
    boolean fired = false;
    for (Stage stage : stages) {
      if (stage.hasDueTimers(nowMicros) && lastWithBacklog() < 0 && !fault.isSet()) {
        stage.setMidBatch(false);
        stage.fireTimers(parallel, nowMicros);
        fired = true;
      }
    }
    return fired;
  }

  /** Stores what the stages hold on the heap, as a commit needs. */
  public void save() {
    stages.forEach(Stage::save);
  }

  /** A counter summed over all stages. */
  public long total(ToLongFunction<Stage> counter) {
    return stages.stream().mapToLong(counter).sum();
  }
}
