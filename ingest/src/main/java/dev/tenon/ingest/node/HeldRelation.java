package dev.tenon.ingest.node;

import dev.tenon.ingest.node.jobs.RunningJob;
import dev.tenon.ingest.node.loop.Stepper;
import dev.tenon.rollup.api.Explanation;
import dev.tenon.rollup.api.Relation;
import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.dataflow.StoredRows;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.operator.IndexOperator;
import dev.tenon.rollup.operator.RowReader;
import dev.tenon.rollup.operator.ShardCounters;
import dev.tenon.rollup.plan.IndexBuckets;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.store.Shard;
import dev.tenon.rollup.store.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A job's rows, held for one reader. */
final class HeldRelation implements Relation {

  private static final int PAGE_BYTES = 4 << 20;

  /** Bounds a page's time where nearly all rows are hidden. */
  private static final int SLICES_PER_PAGE = 3 * Store.SHARDS;

  private final RunningJob job;
  private final Stepper stepper;
  private final AtomicBoolean closed = new AtomicBoolean();

  /** The caller has taken a hold on {@code job}, which this gives back. */
  HeldRelation(RunningJob job, Stepper stepper) {
    this.job = job;
    this.stepper = stepper;
  }

  @Override
  public Job job() {
    return job.job();
  }

  @Override
  public List<String> keyColumns() {
    return job.rows().keyColumns();
  }

  @Override
  public @Nullable DocumentRow get(Key key) {
    return job.rows().get(key);
  }

  @Override
  public void prefetch(List<Key> keys) {
    job.rows().prefetch(keys);
  }

  @Override
  public @Nullable Explanation explain(Key key) {
    return job.rows().explain(key);
  }

  @Override
  public long size() {
    return job.rows().stage().total(ShardCounters.Counter.VISIBLE_ROWS);
  }

  @Override
  public boolean mayHaveDecimalText() {
    return job.rows().stage().total(counters -> counters.mayHaveDecimalText() ? 1 : 0) > 0;
  }

  @Override
  public Parts parts(List<Expression> columns, List<Expression> conditions) {
    RowReader reader = job.rows().reader();
    Supplier<RowReader.Picker> pickers = reader.pickers(columns);
    return new Parts(
        IntStream.range(0, Store.SHARDS).mapToObj(shard -> placeInPart(shard, 0)).toList(),
        pickers != null,
        after -> excerpt(after, pickers == null ? reader.wholeRows() : pickers.get()));
  }

  private Excerpt excerpt(Key after, RowReader.Picker picker) {
    int shard = shardIn(after);
    List<Row> rows = new ArrayList<>();
    long next =
        job.rows().scanSegment(shard, ByteReader.longAt(after.bytes(), 1), picker, rows::add);
    return new Excerpt(rows, next == 0 ? null : placeInPart(shard, next));
  }

  private static Key placeInPart(int shard, long position) {
    ByteWriter out = new ByteWriter(16);
    out.writeByte(shard);
    out.writeLong(position);
    return Key.ofBytes(out.toByteArray());
  }

  @Override
  public Page scan(@Nullable Key after, int limit) {
    int shard = after == null ? 0 : shardIn(after);
    byte[] last = after == null ? null : entryIn(after);
    List<DocumentRow> rows = new ArrayList<>();
    long bytes = 0;
    for (int slices = 0; shard < Store.SHARDS; slices++) {
      if (rows.size() >= limit || bytes > PAGE_BYTES || slices > SLICES_PER_PAGE) {
        return new Page(rows, cursor(shard, last));
      }
      StoredRows.Slice slice =
          job.rows().scan(shard, last, limit - rows.size(), limit - rows.size());
      for (DocumentRow row : slice.rows()) {
        rows.add(row);
        bytes += row.document().byteCount();
      }
      last = slice.last();
      shard += last == null ? 1 : 0;
    }
    return new Page(rows, null);
  }

  private static int shardIn(Key cursor) {
    return Math.floorMod(cursor.bytes()[0], Store.SHARDS);
  }

  private static byte @Nullable [] entryIn(Key cursor) {
    byte[] bytes = cursor.bytes();
    return bytes.length == 1 ? null : Arrays.copyOfRange(bytes, 1, bytes.length);
  }

  /** A page ends at an entry of some shard, which need not be a row; the cursor names both. */
  private static Key cursor(int shard, byte @Nullable [] last) {
    ByteWriter out = new ByteWriter();
    out.writeByte(shard);
    out.writeBytes(last == null ? new byte[0] : last);
    return Key.ofBytes(out.toByteArray());
  }

  @Override
  public @Nullable List<Key> search(String indexName, List<Range> ranges, int limit) {
    RunningJob index = stepper.jobs().byName().get(indexName);
    if (index == null || !index.hold()) {
      return null;
    }
    try {
      if (!index.isLoaded() || job.isTakingOver()) {
        return null;
      }
      Set<Key> found = new LinkedHashSet<>();
      for (Key bucket : IndexBuckets.ALL) {
        Shard shard = index.rootStage().space().shard(StoredRows.shardOf(bucket));
        if (!shard.read(state -> IndexOperator.search(state, bucket, ranges, limit, found))) {
          return null;
        }
      }
      return job.isReplaced() ? null : List.copyOf(found);
    } finally {
      index.release();
    }
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      job.release();
    }
  }
}
