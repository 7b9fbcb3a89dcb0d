package dev.tenon.ingest.job;

import dev.tenon.ingest.flow.StoredRows;
import dev.tenon.ingest.format.Encoder;
import dev.tenon.rollup.bytes.ByteWriter;
import dev.tenon.rollup.engine.Topics;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.row.DocumentRow;
import dev.tenon.rollup.store.Parallel;
import dev.tenon.rollup.store.Shard;
import dev.tenon.rollup.store.Space;
import dev.tenon.rollup.store.Store;

/** Puts a relation's net changes into an outbox, for a {@link Plan.Publish}. */
final class Publication {
  private static final int LEAST_BYTES_WORTH_SHARING = 64 << 10;
  private static final ByteWriter NOTHING = new ByteWriter(0);

  private final Plan.Publish plan;
  private final Encoder encoder;
  private final Outbox outbox;
  private final Space sentOnce;
  final NetChanges changes = new NetChanges();

  /**
   * @param sentOnce holds an empty entry for each row that was sent and must not be again
   */
  Publication(Plan.Publish plan, Outbox outbox, Space sentOnce) {
    this.plan = plan;
    this.encoder = new Encoder(plan);
    this.outbox = outbox;
    this.sentOnce = sentOnce;
  }

  void flush(RunningJob relation, Parallel parallel) {
    if (changes.bytes() > 0) {
      (changes.bytes() < LEAST_BYTES_WORTH_SHARING ? Parallel.SERIAL : parallel)
          .forEach(Store.SHARDS, shard -> flush(relation, shard));
    }
  }

  private void flush(RunningJob relation, int shard) {
    StoredRows rows = relation.rows();
    Outbox.Batcher batcher = outbox.new Batcher();
    changes.take(
        shard,
        rows,
        net -> {
          DocumentRow row = net.row();
          if (isWanted(net, relation, sentOnce.shard(shard))) {
            byte[] key = encoder.key(net.key(), rows.keyColumns());
            byte[] value = row == null ? null : encoder.value(row.document());
            batcher.add(new Topics.Outgoing(plan.topic(), key, value));
          }
        });
    batcher.flush();
  }

  private boolean isWanted(NetChanges.Net net, RunningJob relation, Shard sent) {
    return switch (plan.mode()) {
      case CHANGES -> true;
      case UPSERTS -> net.row() != null;
      case ONCE -> isFirstSight(net, relation, sent);
    };
  }

  /** A key is remembered for good, unless its row expires: retention must free all the space. */
  private static boolean isFirstSight(NetChanges.Net net, RunningJob relation, Shard sent) {
    byte[] key = net.key().bytes();
    if (net.row() == null) {
      boolean expires = ((Plan.Stored) relation.job().plan()).retention().isLimited();
      if (expires && !relation.rows().isStored(net.key())) {
        sent.write(() -> sent.delete(key));
      }
      return false;
    }
    boolean first = sent.read(state -> state.get(key)) == null;
    if (first) {
      sent.write(() -> sent.put(key, NOTHING));
    }
    return first;
  }
}
