package dev.tenon.ingest.node.jobs;

import dev.tenon.ingest.job.Pipeline;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.dataflow.StoredRows;
import dev.tenon.rollup.operator.table.EarlyDeletes;
import dev.tenon.rollup.state.StateReader;

/** A table's entries on a single node, for the stepping thread. */
record LocalShards(Pipeline table) implements EarlyDeletes.Shards {
  @Override
  public StateReader ofRow(Key key) {
    return shardOf(0, key);
  }

  @Override
  public StateReader ofKey(Key key, Origin origin) {
    return shardOf(1, key);
  }

  private StateReader shardOf(int stage, Key key) {
    return table.stage(stage).space().shard(StoredRows.shardOf(key));
  }
}
