package dev.tenon.ingest.cluster.partition;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.cluster.config.ClusterNames;
import dev.tenon.ingest.cluster.repartition.Repartition;
import dev.tenon.ingest.cluster.repartition.RepartitionMessage;
import dev.tenon.ingest.cluster.repartition.RepartitionWriter;
import dev.tenon.ingest.job.follow.Backfill;
import dev.tenon.ingest.job.follow.RowScan;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.dataflow.Dispatch;
import dev.tenon.rollup.dataflow.StoredRows;
import dev.tenon.rollup.state.EntryKind;
import dev.tenon.rollup.store.Shard;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/**
 * The jobs that follow one partition of a relation. They are part of its state, so whichever node
 * takes the partition over goes on serving them, whatever it knows of the catalog.
 *
 * <pre>
 * varint dropped jobs | each one's id | for each follower: varints job id, input, partitions | its {@link RowScan}
 * </pre>
 */
final class RemoteFollowers {

  private final int partition;
  private final StoredRows rows;
  private final Shard metadata;
  private final ClusterNames names;
  private final Consumer<Topics.Outgoing> records;
  private final Set<Long> dropped = new TreeSet<>();
  private final Map<RepartitionMessage.Follow, Backfill> backfills = new LinkedHashMap<>();
  private final Map<Long, RepartitionWriter> writers = new LinkedHashMap<>();
  private boolean unsaved;

  RemoteFollowers(
      int partition,
      StoredRows rows,
      Shard metadata,
      ClusterNames names,
      Consumer<Topics.Outgoing> records) {
    this.partition = partition;
    this.rows = rows;
    this.metadata = metadata;
    this.names = names;
    this.records = records;
    byte[] stored = metadata.get(EntryKind.NOTE.key());
    if (stored != null) {
      ByteReader in = new ByteReader(stored);
      for (int left = in.readCount(); left > 0; left--) {
        dropped.add(in.readVarint());
      }
      while (in.hasMore()) {
        follow(
            new RepartitionMessage.Follow(in.readVarint(), in.readCount(), in.readCount()),
            RowScan.read(1, in));
      }
    }
  }

  /** Adds a follower, unless it has been dropped: a node that is behind may still ask for it. */
  void add(RepartitionMessage.Follow follower) {
    if (!dropped.contains(follower.jobId()) && !backfills.containsKey(follower)) {
      follow(follower, new RowScan(1));
      unsaved = true;
    }
  }

  private void follow(RepartitionMessage.Follow follower, RowScan scan) {
    Backfill backfill =
        new Backfill(
            scan,
            (shard, before, after, dispatch) ->
                send(
                    follower,
                    new RepartitionMessage.RelationChange(
                        follower.input(), (DocumentRow) before, (DocumentRow) after)));
    backfills.put(follower, backfill);
    rows.stage().follow(backfill);
  }

  void drop(long jobId) {
    unsaved |= dropped.add(jobId);
    for (RepartitionMessage.Follow follower : List.copyOf(backfills.keySet())) {
      if (follower.jobId() == jobId) {
        rows.stage().unfollow(requireNonNull(backfills.remove(follower)));
      }
    }
    writers.remove(jobId);
  }

  boolean isLoading() {
    return backfills.values().stream().anyMatch(backfill -> !backfill.scan().isDone());
  }

  /** Sends each new follower some more of the stored rows, and returns their bytes. */
  long load(Quota quota) {
    long bytes = 0;
    for (var following : backfills.entrySet()) {
      RepartitionMessage.Follow follower = following.getKey();
      Backfill backfill = following.getValue();
      Budget budget = quota.open();
      while (!budget.isSpent() && !backfill.scan().isDone()) {
        backfill.load(0, rows, budget, Dispatch.atOnce());
        unsaved = true;
        if (backfill.scan().isDone()) {
          send(follower, new RepartitionMessage.BackfillDone(follower.input()));
        }
      }
      bytes += quota.bytes() - budget.bytesLeft();
    }
    return bytes;
  }

  /**
   * Sends to the follower's partition of the same number, so a join on the same key needs no
   * further hop.
   */
  private void send(RepartitionMessage.Follow follower, RepartitionMessage message) {
    RepartitionWriter writer =
        writers.computeIfAbsent(
            follower.jobId(),
            jobId ->
                new RepartitionWriter(
                    new Repartition(names.repartitionTopic(jobId), follower.partitions()),
                    records));
    writer.add(writer.target().mirrorOf(partition), message);
  }

  void sendFull() {
    writers.values().forEach(RepartitionWriter::sendFull);
  }

  void prepareCommit() {
    writers.values().forEach(RepartitionWriter::sendAll);
    if (unsaved) {
      ByteWriter out = new ByteWriter();
      out.writeVarint(dropped.size());
      dropped.forEach(out::writeVarint);
      backfills.forEach(
          (follower, backfill) -> {
            LongStream.of(follower.jobId(), follower.input(), follower.partitions())
                .forEach(out::writeVarint);
            backfill.scan().writeTo(out);
          });
      metadata.put(EntryKind.NOTE.key(), out);
      unsaved = false;
    }
  }
}
