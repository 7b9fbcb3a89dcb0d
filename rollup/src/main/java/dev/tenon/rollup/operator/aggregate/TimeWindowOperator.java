package dev.tenon.rollup.operator.aggregate;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.operator.Operator;
import dev.tenon.rollup.operator.ShardCounters;
import dev.tenon.rollup.plan.Emit;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.plan.Windows;
import dev.tenon.rollup.state.EntryKind;
import java.util.List;

/**
 * Runs a {@link Plan.Aggregation} with tumbling or hopping windows. Each open window is a {@link
 * GroupRow} under its start and its key, and a timer removes it when it closes.
 */
public final class TimeWindowOperator implements Operator {
  private final Windows windows;
  private final boolean showsBefore;
  private final GroupRow group;

  public TimeWindowOperator(Plan.Aggregation plan, Windows windows) {
    this.windows = windows;
    showsBefore = plan.emit() == Emit.EVERY_UPDATE && !windows.emitsFinal();
    group = new GroupRow(plan, 1);
  }

  @Override
  public void apply(Key key, List<Change> changes, Context context) {
    for (int i = 0; i < changes.size(); i++) {
      apply(key, changes.get(i), context);
    }
  }

  private void apply(Key key, Change change, Context context) {
    Row record = requireNonNull(change.after());
    long timeMillis = record.eventTimeMicros() / 1000;
    long advance = windows.advanceMillis();
    long first = Math.max(0, timeMillis - windows.sizeMillis() + advance) / advance * advance;
    for (long start = first; start <= timeMillis; start += advance) {
      if (closeMicros(start) > context.nowMicros()) {
        add(key, start, record, context);
      } else {
        context
            .counters()
            .add(ShardCounters.Counter.EXPIRED_RECORDS, start + advance > timeMillis ? 1 : 0);
      }
    }
  }

  private void add(Key key, long startMillis, Row record, Context context) {
    boolean existed = group.loadWindow(key, startMillis, context);
    Tuple before = existed && showsBefore ? row(startMillis) : null;
    group.add(record);
    if (!group.saveWindow(record, context)) {
      return;
    }
    if (!existed) {
      context.schedule(key, closeMicros(startMillis));
    }
    if (!windows.emitsFinal()) {
      Tuple after = row(startMillis);
      context.emit(before == null ? null : Tuple.from(after, before.values()), after);
    }
  }

  @Override
  public void onTimer(Key key, long dueMicros, Context context) {
    long startMillis = (dueMicros - closeMicros(0)) / 1000;
    if (group.loadWindow(key, startMillis, context)) {
      if (windows.emitsFinal()) {
        context.emit(null, row(startMillis));
      }
      group.erase(context);
    }
  }

  /** The entry of the latest window that a record of that time falls into. */
  public static byte[] entryKey(Windows windows, Key key, long eventTimeMicros) {
    long timeMillis = eventTimeMicros / 1000;
    return EntryKind.WINDOW.key(timeMillis - timeMillis % windows.advanceMillis(), key.bytes());
  }

  private long closeMicros(long startMillis) {
    return 1000 * (startMillis + windows.sizeMillis() + windows.graceMillis());
  }

  private Tuple row(long startMillis) {
    return group.toTuple(startMillis, startMillis + windows.sizeMillis());
  }
}
