package dev.tenon.ingest.job.input;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.job.context.RuntimeContext;
import dev.tenon.ingest.job.state.JobMetadata;
import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.dataflow.ChangeListener;
import dev.tenon.rollup.dataflow.Dispatch;
import dev.tenon.rollup.dataflow.Vertex;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.operator.table.EarlyDeletes;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.store.Parallel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads ahead in a table's topic while memory is full, and passes on only its {@link EarlyDeletes}
 * and truncations, which free some. The table's position stays. It later meets those records again
 * in their order, and so ends with the rows that it would have had anyway.
 */
public final class DeleteScout implements AutoCloseable {
  private final EarlyDeletes.Shards shards;
  private final EarlyDeletes deletes;
  private final SourceInputs sources;
  private final TopicInput input;
  private final List<TableWrite> records = new ArrayList<>();

  /**
   * @param positions holds the table's position as it is now. It is only read
   */
  public DeleteScout(
      Job table, JobMetadata positions, EarlyDeletes.Shards shards, RuntimeContext runtime) {
    this.shards = shards;
    deletes = new EarlyDeletes(table, shards);
    sources =
        new SourceInputs(
            table.name(),
            null,
            runtime,
            targets -> new BatchFeeder(targets, Parallel.SERIAL, metLater -> {}));
    input =
        sources.add(
            0,
            (Input.Records) table.inputs().get(0),
            positions,
            (shard, before, after, dispatch) ->
                dispatch.inOrder(0, () -> records.add((TableWrite) requireNonNull(after))));
  }

  public static boolean canServe(Job job) {
    return job.plan() instanceof Plan.Table
        && job.inputs().get(0) instanceof Input.Records records
        && records.feed().isTopic();
  }

  /** Starts reading at the {@link #input}'s position. */
  public void open() {
    sources.open();
  }

  /**
   * Reads some records, and returns whether any had come.
   *
   * @param entrance takes the truncations, which cover the earlier writes whenever those come
   * @param rows takes the evictions
   */
  public boolean step(Budget budget, ChangeListener entrance, Vertex rows) {
    records.clear();
    if (!sources.step(budget)) {
      return false;
    }
    shards.prefetch(records);
    Dispatch.run(
        Parallel.SERIAL,
        1,
        (dispatch, task) -> records.forEach(record -> pass(record, entrance, rows, dispatch)));
    return true;
  }

  private void pass(TableWrite record, ChangeListener entrance, Vertex rows, Dispatch dispatch) {
    if (record.action() == TableWrite.Action.TRUNCATE) {
      entrance.changed(ChangeListener.NO_SHARD, null, record, dispatch);
      return;
    }
    for (TableWrite eviction : deletes.evictionsFor(record)) {
      rows.take(requireNonNull(eviction.rowKey()), new Change(0, null, eviction), dispatch);
    }
  }

  /** Advances the {@link #input}, once what was passed on has been applied. */
  public void settle() {
    sources.settle();
  }

  public TopicInput input() {
    return input;
  }

  public @Nullable Origin firstHeldDelete() {
    return deletes.firstHeld();
  }

  @Override
  public void close() {
    sources.close();
  }
}
