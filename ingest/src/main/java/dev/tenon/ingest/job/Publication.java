package dev.tenon.ingest.job;

import dev.tenon.ingest.flow.StoredRows;
import dev.tenon.rollup.engine.Topics;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.store.Parallel;
import dev.tenon.rollup.store.Space;
import dev.tenon.rollup.store.Store;
import dev.tenon.rollup.value.Key;
import java.util.function.Predicate;

/** Puts a relation's net changes into an outbox, for a {@link Plan.Publish}. */
final class Publication {
  private static final int LEAST_BYTES_WORTH_SHARING = 64 << 10;

  private final Publishing publishing;
  private final Outbox outbox;
  private final Space sentOnce;
  final NetChanges changes = new NetChanges();

  Publication(Plan.Publish plan, Outbox outbox, Space sentOnce) {
    this.publishing = new Publishing(plan);
    this.outbox = outbox;
    this.sentOnce = sentOnce;
  }

  void flush(RunningJob relation, Parallel parallel) {
    if (changes.bytes() > 0) {
      outbox.expect(changes.bytes());
      (changes.bytes() < LEAST_BYTES_WORTH_SHARING ? Parallel.SERIAL : parallel)
          .forEach(Store.SHARDS, shard -> flush(relation, shard));
    }
  }

  private void flush(RunningJob relation, int shard) {
    StoredRows rows = relation.rows();
    boolean expires = ((Plan.Stored) relation.job().plan()).retention().isLimited();
    Predicate<Key> hasExpired = key -> expires && !rows.isStored(key);
    Outbox.Batcher batcher = outbox.new Batcher();
    changes.take(
        shard,
        rows,
        net -> {
          Topics.Outgoing record =
              publishing.recordFor(net, rows.keyColumns(), sentOnce.shard(shard), hasExpired);
          if (record != null) {
            batcher.add(record);
          }
        });
    batcher.flush();
  }
}
