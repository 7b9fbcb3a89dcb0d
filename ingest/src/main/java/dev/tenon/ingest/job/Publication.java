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

  void flush(StoredRows rows, Parallel parallel) {
    if (changes.bytes() > 0) {
      (changes.bytes() < LEAST_BYTES_WORTH_SHARING ? Parallel.SERIAL : parallel)
          .forEach(Store.SHARDS, shard -> flush(rows, shard));
    }
  }

  private void flush(StoredRows rows, int shard) {
    Outbox.Batcher batcher = outbox.new Batcher();
    changes.take(
        shard,
        rows,
        net -> {
          DocumentRow row = net.row();
          if (isWanted(net, rows, sentOnce.shard(shard))) {
            byte[] key = encoder.key(net.key(), rows.keyColumns());
            byte[] value = row == null ? null : encoder.value(row.document());
            batcher.add(new Topics.Outgoing(plan.topic(), key, value));
          }
        });
    batcher.flush();
  }

  private boolean isWanted(NetChanges.Net net, StoredRows rows, Shard sent) {
    return switch (plan.mode()) {
      case CHANGES -> true;
      case UPSERTS -> net.row() != null;
      case ONCE -> isFirstSight(net, rows, sent);
    };
  }

  /**
   * A row that is only hidden is still the same row when it returns; one that was removed is not.
   */
  private static boolean isFirstSight(NetChanges.Net net, StoredRows rows, Shard sent) {
    byte[] key = net.key().bytes();
    if (net.row() == null) {
      if (!rows.isStored(net.key())) {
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
