package dev.tenon.rollup.operator;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.bytes.ByteWriter;
import dev.tenon.rollup.plan.Exchange;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.plan.Retention;
import dev.tenon.rollup.plan.TableRules;
import dev.tenon.rollup.row.DocumentRow;
import dev.tenon.rollup.row.TableWrite;
import dev.tenon.rollup.state.EntryKind;
import dev.tenon.rollup.state.Timers;
import dev.tenon.rollup.value.Document;
import dev.tenon.rollup.value.Fields;
import dev.tenon.rollup.value.Key;
import dev.tenon.rollup.value.Missing;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps the latest row for each key, and emits every change to it. */
final class TableOperator implements Operator {
  private static final Comparator<Change> IN_TOPIC_ORDER =
      Comparator.comparing(change -> requireNonNull(change.after()).origin());

  private final TableRules rules;

  private final KeptRows rows;
  private final ByteWriter out = new ByteWriter();
  private @Nullable Truncation truncation;
  private boolean truncationIsLoaded;

  TableOperator(Plan.Table plan, Job job) {
    rules = plan.rules();
    rows = new KeptRows(job);
  }

  @Override
  public void apply(Key key, List<Change> changes, Context context) {
    if (key.equals(Exchange.EVERY_SHARD)) {
      changes.forEach(change -> truncate((TableWrite) requireNonNull(change.after()), context));
      return;
    }
    TableRow row = load(key, context);
    // One row's records can come through different record keys, and so out of their order.
    List<Change> ordered =
        changes.size() == 1 ? changes : changes.stream().sorted(IN_TOPIC_ORDER).toList();
    for (int i = 0; i < ordered.size(); i++) {
      row = write(key, row, (TableWrite) requireNonNull(ordered.get(i).after()), context);
    }
    save(key, row, context);
  }

  private TableRow load(Key key, Context context) {
    Truncation last = lastTruncation(context);
    TableRow row = TableRow.read(key, context.get(key.bytes()), rows);
    if (last != null) {
      DocumentRow before = row.render();
      if (row.truncate(last)) {
        announce(before, row.render(), context);
      }
    }
    return row;
  }

  /** The row after the write. */
  private TableRow write(Key key, TableRow old, TableWrite write, Context context) {
    boolean upserts = write.action() == TableWrite.Action.UPSERT;
    if (upserts && rules.retention().hasExpired(write.eventTimeMicros(), context.nowMicros())) {
      context.tally().add(Tally.Figure.EXPIRED_RECORDS, 1);
      return old;
    }
    TableRow row = old.copy();
    if (write.action() == TableWrite.Action.TOMBSTONE
        && rules.tombstonesTrailDeletes()
        && !old.lacksDeleteFrom(write.origin())) {
      row.noteRecord(write.origin(), false);
      return row;
    }
    DocumentRow before = old.render();
    // A delete that had to ask other partitions for its row can arrive after the write that
    // followed it.
    if (context.mayReorder()
        && before != null
        && write.version() == Missing.ABSENT
        && write.origin().precedesInPartition(before.origin())) {
      return old;
    }
    boolean counted =
        !isTruncated(write)
            && (upserts
                ? row.upsert(stored(key, write, before), write.version(), rules.patches())
                : row.delete(write.version(), write.origin(), rules.deleteMemoryMicros() > 0));
    row.noteRecord(write.origin(), write.action() == TableWrite.Action.DELETE);
    context.tally().add(Tally.Figure.STALE_RECORDS, counted ? 0 : 1);
    DocumentRow after = row.render();
    String passedLimit = after == null ? null : KeptRows.passedLimit(after.document());
    if (passedLimit != null) {
      context.reject(write, passedLimit);
      return old;
    }
    if (counted) {
      row.endMicros = endAfter(write, row, before != null, context.nowMicros());
    }
    announce(before, after, context);
    return row;
  }

  private long endAfter(TableWrite write, TableRow row, boolean wasLive, long nowMicros) {
    if (!row.isLive()) {
      return new Retention(rules.deleteMemoryMicros()).expiryMicros(nowMicros);
    }
    long expiryMicros = rules.retention().expiryMicros(write.eventTimeMicros());
    return wasLive ? Math.max(row.endMicros, expiryMicros) : expiryMicros;
  }

  private DocumentRow stored(Key key, TableWrite write, @Nullable DocumentRow current) {
    DocumentRow record = write.record();
    Document document = record.document();
    if (current != null && !write.unchanged().isEmpty()) {
      Document.Builder whole = Document.builder().addAll(document);
      for (Fields field = current.document().fields(); field.next(); ) {
        if (write.unchanged().contains(field.name())) {
          whole.add(field);
        }
      }
      document = whole.build();
    }
    return new DocumentRow(
        document,
        record.key(),
        record.eventTimeMicros(),
        record.origin(),
        record.headers(),
        rows.labelOf(record.origin()),
        key,
        record.raw());
  }

  private static void announce(
      @Nullable DocumentRow before, @Nullable DocumentRow after, Context context) {
    KeptRows.count(before, after, context.tally());
    KeptRows.emitIfChanged(before, after, context);
  }

  private void save(Key key, TableRow row, Context context) {
    if (!row.isLive() && row.deleted() == null) {
      context.delete(key.bytes());
      return;
    }
    if (row.endMicros < row.timerMicros) {
      row.timerMicros = row.endMicros;
      context.schedule(key, row.timerMicros);
    }
    out.clear();
    row.writeTo(out);
    context.put(key.bytes(), out);
  }

  @Override
  public void onTimer(Key key, long dueMicros, Context context) {
    TableRow row = load(key, context);
    if (row.endMicros <= context.nowMicros()) {
      announce(row.render(), null, context);
      context.delete(key.bytes());
      return;
    }
    if (row.timerMicros == dueMicros) {
      row.timerMicros = Timers.NEVER;
    }
    save(key, row, context);
  }

  @Override
  public void onSweep(Key key, Context context) {
    save(key, load(key, context), context);
  }

  private void truncate(TableWrite write, Context context) {
    lastTruncation(context);
    if (!isTruncated(write)) {
      truncation =
          new Truncation(new Stamp(write.version(), write.origin()), write.eventTimeMicros());
      out.clear();
      truncation.writeTo(out);
      context.put(EntryKind.NOTE.key(), out);
      context.sweep();
    }
  }

  private boolean isTruncated(TableWrite write) {
    return truncation != null
        && truncation.covers(new Stamp(write.version(), write.origin()), write.eventTimeMicros());
  }

  private @Nullable Truncation lastTruncation(Context context) {
    if (!truncationIsLoaded) {
      byte[] entry = context.get(EntryKind.NOTE.key());
      truncation = entry == null ? null : Truncation.read(entry);
      truncationIsLoaded = true;
    }
    return truncation;
  }
}
