package dev.tenon.ingest.node.jobs;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.job.Pipeline;
import dev.tenon.ingest.job.context.RuntimeContext;
import dev.tenon.ingest.job.input.BatchFeeder;
import dev.tenon.ingest.job.input.SourceInputs;
import dev.tenon.ingest.job.input.TopicInput;
import dev.tenon.ingest.job.state.JobMetadata;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.dataflow.Dispatch;
import dev.tenon.rollup.dataflow.StoredRows;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.operator.table.EarlyDeletes;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.state.StateReader;
import dev.tenon.rollup.store.Parallel;
import org.jspecify.annotations.Nullable;

/**
 * Reads ahead in a table's topic while memory is full, and applies only its {@link EarlyDeletes}
 * and truncations, which free some. The table's position stays. It later meets those records again
 * in their order, and so ends with the rows that it would have had anyway.
 */
final class DeleteScout {
  private final Pipeline pipeline;
  private final EarlyDeletes deletes;
  private final SourceInputs sources;
  private final TopicInput input;

  /**
   * @param positions holds the table's position as it is now. It is only read
   */
  DeleteScout(Job table, JobMetadata positions, Pipeline pipeline, RuntimeContext runtime) {
    this.pipeline = pipeline;
    deletes = new EarlyDeletes(table, key -> shardOf(0, key), key -> shardOf(1, key));
    // On one thread, since EarlyDeletes must see the records in their order.
    sources =
        new SourceInputs(
            table.name(),
            null,
            runtime,
            targets -> new BatchFeeder(targets, Parallel.SERIAL, metLater -> {}));
    input = sources.add(0, (Input.Records) table.inputs().get(0), positions, this::take);
    sources.open();
  }

  static boolean canServe(Job job) {
    return job.plan() instanceof Plan.Table
        && job.inputs().get(0) instanceof Input.Records records
        && records.feed().isTopic();
  }

  private StateReader shardOf(int stage, Key key) {
    return pipeline.stage(stage).space().shard(StoredRows.shardOf(key));
  }

  private void take(int shard, @Nullable Row before, @Nullable Row after, Dispatch dispatch) {
    TableWrite record = (TableWrite) requireNonNull(after);
    if (record.action() == TableWrite.Action.TRUNCATE) {
      // It covers the earlier writes whenever they come.
      pipeline.recordFeed(0).changed(shard, before, record, dispatch);
      return;
    }
    TableWrite eviction = deletes.evictionFor(record);
    if (eviction != null) {
      pipeline
          .stage(0)
          .enter(requireNonNull(eviction.rowKey()), new Change(0, null, eviction), dispatch);
    }
  }

  SourceInputs sources() {
    return sources;
  }

  TopicInput input() {
    return input;
  }

  @Nullable Origin firstHeldDelete() {
    return deletes.firstHeld();
  }
}
