package dev.tenon.rollup.operator.aggregate;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Label;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.operator.DocumentRows;
import dev.tenon.rollup.operator.FailedRow;
import dev.tenon.rollup.operator.Operator;
import dev.tenon.rollup.operator.ShardCounters;
import dev.tenon.rollup.plan.Emit;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.plan.Retention;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Plan.Aggregation} without windows: one read, merge and write of the key's {@link
 * GroupRow}, however many inputs meet in it.
 */
public final class AggregateOperator implements Operator {
  /** Room beyond the limit for a parent, without which a row that its children fill is hidden. */
  private static final int PARENT_BYTES = 1 << 20;

  private final Emit emit;
  private final boolean hasView;
  private final Retention retention;
  private final Label label;
  private final GroupChecks checks;
  private final GroupRow row;

  /** The stored state of a row that fails, which tells whether the failure is new. */
  private final GroupRow earlier;

  public AggregateOperator(Plan.Aggregation plan, Job job) {
    emit = plan.emit();
    hasView = plan.view() != null;
    retention = plan.retention();
    label = Label.of(job.name(), null);
    checks = new GroupChecks(plan.view());
    row = new GroupRow(plan, job.inputs().size());
    earlier = new GroupRow(plan, job.inputs().size());
  }

  @Override
  public void apply(Key key, List<Change> arrivals, Context context) {
    List<Change> changes = withoutExpired(arrivals, context);
    // Changes that are merged together give one result.
    int together = emit == Emit.NET_CHANGES ? changes.size() : 1;
    for (int from = 0; from < changes.size(); from += together) {
      update(
          key,
          together == changes.size() ? changes : changes.subList(from, from + together),
          context);
    }
  }

  private void update(Key key, List<Change> changes, Context context) {
    byte[] entry = context.get(key.bytes());
    row.load(key, entry, context);
    if (!hasView && entry != null && hasExpired(context)) {
      // Its timer is due, and readers of the result have already dropped it.
      row.erase(context);
      row.load(key, null, context);
    }
    boolean followed = context.isFollowed(key);
    Row before = followed && emit != Emit.EVERY_UPSERT ? render() : null;
    boolean hadTimer = row.hasEventTime();
    if (entry != null) {
      count(-1, context);
    } else if (hasView) {
      context.counters().noteNewRow(key);
    }

    for (int i = 0; i < changes.size(); i++) {
      merge(changes.get(i));
    }
    boolean hasMerged = row.group.passedLimit() == null || mergeThoseThatFit(key, changes, context);
    if (save(key, changes.get(changes.size() - 1), context)) {
      count(1, context);
      if (retention.isLimited() && !hadTimer && row.hasEventTime()) {
        context.schedule(key, retention.expiryMicros(row.eventTimeMicros()));
      }
    }
    if (followed && (hasMerged || hasView)) {
      emit(key, before, context);
    }
  }

  private @Nullable Row render() {
    if (hasView) {
      return row.render(label);
    }
    return row.isVisible() ? row.toTuple() : null;
  }

  private void emit(Key key, @Nullable Row before, Context context) {
    if (hasView) {
      if (!(row.isVisible()
          && context.announce(key, (DocumentRow) before, row.group.resultBytes()))) {
        DocumentRows.emitIfChanged((DocumentRow) before, row.render(label), context);
      }
    } else if (row.isVisible()) {
      Tuple after = row.toTuple();
      context.emit(before instanceof Tuple old ? Tuple.from(after, old.values()) : null, after);
    }
  }

  /** Only a view's rows are counted. */
  private void count(int sign, Context context) {
    if (hasView) {
      row.count(context.counters(), sign);
    }
  }

  private boolean hasExpired(Context context) {
    return retention.hasExpired(row.eventTimeMicros(), context.nowMicros());
  }

  private List<Change> withoutExpired(List<Change> arrivals, Context context) {
    if (!retention.isLimited()) {
      return arrivals;
    }
    List<Change> fresh = new ArrayList<>(arrivals.size());
    for (Change change : arrivals) {
      Row record = change.after();
      if (record != null && retention.hasExpired(record.eventTimeMicros(), context.nowMicros())) {
        context.counters().add(ShardCounters.Counter.EXPIRED_RECORDS, 1);
      } else {
        fresh.add(change);
      }
    }
    return fresh;
  }

  private void merge(Change change) {
    if (change.before() != null) {
      row.retract(change.before());
    }
    if (change.after() != null) {
      row.add(change.after());
    }
  }

  /**
   * Starts again from what is stored, and saves after each record, so that one can be undone.
   * Returns whether anything was merged.
   */
  private boolean mergeThoseThatFit(Key key, List<Change> changes, Context context) {
    boolean hasMerged = false;
    for (Change change : changes) {
      row.load(key, context.get(key.bytes()), context);
      merge(change);
      Row record = change.after();
      String passedLimit =
          row.group.passedLimit(record != null && row.isAloneOnItsSide(record) ? PARENT_BYTES : 0);
      hasMerged |= passedLimit == null || change.before() != null;
      if (passedLimit != null && record != null) {
        context.reject(record, passedLimit);
        row.load(key, context.get(key.bytes()), context);
        merge(new Change(change.side(), change.before(), null));
        row.refuse(record);
      }
      save(key, change, context);
    }
    row.load(key, context.get(key.bytes()), context);
    return hasMerged;
  }

  @Override
  public boolean refuse(Key key, Change change, Context context) {
    if (change.before() != null) {
      update(key, List.of(new Change(change.side(), change.before(), null)), context);
    }
    byte[] entry = context.get(key.bytes());
    row.load(key, entry, context);
    if (entry != null) {
      count(-1, context);
    }
    row.refuse(requireNonNull(change.after()));
    if (save(key, change, context)) {
      count(1, context);
    }
    return true;
  }

  /** Returns whether the row still exists. */
  private boolean save(Key key, Change last, Context context) {
    if (row.isEmpty()) {
      row.erase(context);
      return false;
    }
    List<String> failures = row.settle(checks);
    if (!failures.isEmpty()) {
      reportNew(key, failures, last, context);
    }
    row.save(context);
    return true;
  }

  private void reportNew(Key key, List<String> failures, Change last, Context context) {
    byte[] entry = context.get(key.bytes());
    earlier.load(key, entry, context);
    List<String> known = entry == null ? List.of() : earlier.settle(checks);
    Row record = last.after() != null ? last.after() : last.before();
    for (String failure : failures) {
      if (!known.contains(failure)) {
        FailedRow.report(
            row.shownKey(), record == null ? Origin.NONE : record.origin(), failure, context);
      }
    }
  }

  @Override
  public void onTimer(Key key, long dueMicros, Context context) {
    byte[] entry = context.get(key.bytes());
    if (entry == null) {
      return;
    }
    row.load(key, entry, context);
    if (!hasExpired(context)) {
      context.schedule(key, retention.expiryMicros(row.eventTimeMicros()));
      return;
    }
    if (!hasView) {
      // Whoever reads the result's topic ends the row by the same rule, so nothing is emitted.
      row.erase(context);
      return;
    }
    DocumentRow before = context.isFollowed(key) ? row.render(label) : null;
    row.count(context.counters(), -1);
    row.erase(context);
    // An aggregate without GROUP BY keeps its one row, which starts again from no records.
    row.load(key, null, context);
    if (save(key, new Change(0, null, null), context)) {
      row.count(context.counters(), 1);
    }
    DocumentRows.emitIfChanged(before, row.render(label), context);
  }
}
