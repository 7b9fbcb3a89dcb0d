package dev.tenon.rollup.operator.latest;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.RowCodec;
import dev.tenon.rollup.data.row.Tombstone;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.operator.Operator;
import dev.tenon.rollup.operator.RowExpiry;
import dev.tenon.rollup.plan.Emit;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.state.Timers;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Plan.Latest}. A key's entry is one tuple: the row as it came, or under a view what
 * {@link LatestRows} makes of it. A tuple of no values is a remembered delete.
 */
public final class LatestOperator implements Operator {
  /** For so long a delete keeps a row that it has overtaken from coming back. */
  private static final long DELETE_MEMORY_MICROS = Duration.ofDays(1).toMillis() * 1000;

  private final Plan.Latest plan;
  private final RowExpiry expiry;
  private final boolean followsForeignKey;
  private final @Nullable LatestRows view;
  private final ByteWriter out = new ByteWriter();

  public LatestOperator(Plan.Latest plan, Job job) {
    this.plan = plan;
    expiry = new RowExpiry(plan.retention());
    followsForeignKey = plan.followsForeignKey();
    view = plan.view() == null ? null : new LatestRows(plan, job);
  }

  @Override
  public void apply(Key key, List<Change> changes, Context context) {
    if (plan.emit() != Emit.NET_CHANGES) {
      for (int i = 0; i < changes.size(); i++) {
        replace(key, load(key, context), changes.get(i), context);
      }
      return;
    }
    Tuple stored = load(key, context);
    Runnable afterBatch =
        context.slice().isMidBatch() ? () -> context.schedule(key, Timers.AFTER_BATCH) : null;
    Change net =
        isOfJoin()
            ? PendingRows.net(key, stored, changes, context, afterBatch)
            : Change.net(changes);
    if (net != null) {
      replace(key, stored, net, context);
    }
  }

  private boolean isOfJoin() {
    return view != null && view.isOfJoin();
  }

  private void replace(Key key, @Nullable Tuple stored, Change change, Context context) {
    Row record = change.row();
    // A row's upserts come through the partitions of its foreign keys, and can overtake each other.
    boolean checksOrder = followsForeignKey && context.mayReorder();
    if (checksOrder && stored != null && record.origin().precedesInPartition(stored.origin())) {
      return;
    }
    Tuple before = isRememberedDelete(stored) ? null : stored;
    Tuple after = expiry.admit(change, context);
    if (after != null && view != null) {
      after = view.entryOf(key, after, before, context);
    }

    if (after != null) {
      save(key, after, context);
      expiry.watch(key, before, after, context);
    } else if (checksOrder) {
      save(key, Tuple.from(record, new Value[0]), context);
      context.schedule(key, context.nowMicros() + DELETE_MEMORY_MICROS);
    } else if (stored != null) {
      context.delete(key.bytes());
    }

    if (view != null) {
      view.publish(key, before, after, context);
    } else if (before != null) {
      context.emit(Tuple.from(record, before.values()), after);
    } else if (after != null || record instanceof Tombstone) {
      context.emit(after == null ? record : null, after);
    }
  }

  @Override
  public void onTimer(Key key, long dueMicros, Context context) {
    if (isOfJoin()) {
      apply(key, List.of(), context);
      return;
    }
    Tuple stored = load(key, context);
    if (isRememberedDelete(stored)) {
      context.delete(key.bytes());
    } else if (expiry.hasExpired(stored, context)) {
      // The delete keeps the row's time, so that it prolongs the life of nothing downstream.
      replace(key, stored, new Change(0, stored, null), context);
    } else {
      expiry.watch(key, null, stored, context);
    }
  }

  private static boolean isRememberedDelete(@Nullable Tuple stored) {
    return stored != null && stored.width() == 0;
  }

  private static @Nullable Tuple load(Key key, Context context) {
    byte[] entry = context.get(key.bytes());
    return entry == null ? null : RowCodec.readTuple(new ByteReader(entry));
  }

  private void save(Key key, Tuple row, Context context) {
    out.clear();
    RowCodec.writeTuple(row, out);
    context.put(key.bytes(), out);
  }
}
