package dev.tenon.rollup.operator.table;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.row.TableWrite.Action;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.operator.DocumentRows;
import dev.tenon.rollup.operator.Operator;
import dev.tenon.rollup.operator.ShardCounters;
import dev.tenon.rollup.plan.Exchange;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.plan.Retention;
import dev.tenon.rollup.plan.TableRules;
import dev.tenon.rollup.state.EntryKind;
import dev.tenon.rollup.state.Timers;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps the latest row for each key, and emits every change to it. */
public final class TableOperator implements Operator {
  private static final Comparator<Change> IN_TOPIC_ORDER =
      Comparator.comparing(change -> requireNonNull(change.after()).origin());

  private final TableRules rules;
  private final LayerCodec codec;
  private final WriteOrder order;
  private final Truncations truncations;

  /** Null without a primary key, and for change events, whose record key names a source's row. */
  private final @Nullable SupersededKeys superseded;

  private final ByteWriter out = new ByteWriter();

  public TableOperator(Plan.Table plan, Job job) {
    rules = plan.rules();
    codec = new LayerCodec(rules, job);
    order = new WriteOrder(rules);
    truncations = new Truncations(order);
    superseded = order.followsRecordKeys() ? new SupersededKeys() : null;
  }

  @Override
  public void apply(Key key, List<Change> changes, Context context) {
    if (key.equals(Exchange.EVERY_SHARD)) {
      if (truncations.addAll(changes, context)) {
        context.sweep();
      }
      return;
    }
    TableRow row = load(key, context);
    if (superseded != null) {
      superseded.begin(row.newestRecord());
    }
    // One row's records can come through different record keys, and so out of their order.
    List<Change> ordered =
        changes.size() == 1 ? changes : changes.stream().sorted(IN_TOPIC_ORDER).toList();
    int done = 0;
    do {
      TableWrite write = ordered.get(done++).write();
      switch (write.action()) {
        case OFFER, CLAIM -> Handovers.meet(write, context);
        case FORGET -> row.loseRecordKeyOf(write);
        case EVICT, HIDE -> evict(row, write, context);
        default -> row = write(key, row, write, context);
      }
      if (superseded != null) {
        superseded.note(write, row.newestRecord() != null);
      }
      context.slice().countBytes(row.rewriteBytes());
    } while (done < ordered.size() && context.slice().hasRoomFor(0));
    if (done < ordered.size()) {
      context.slice().postpone(key, ordered.subList(done, ordered.size()), null);
    }
    if (superseded != null) {
      superseded.forgetAllBut(row.newestRecord(), key, context);
    }
    save(key, row, context);
  }

  private TableRow load(Key key, Context context) {
    TableRow row = TableRow.read(key, context.get(key.bytes()), context, codec, order);
    if (order.readsEvents()) {
      Predicate<Layer> isTruncated =
          layer -> truncations.cover(layer.sequence(), layer.row().eventTimeMicros(), context);
      if (row.hasAny(isTruncated)) {
        DocumentRow before = row.render();
        row.removeIf(isTruncated);
        announce(before, row.render(), context);
      }
    }
    return row;
  }

  /** In a cluster an eviction can come after the pause, when the row has had other writes. */
  private static void evict(TableRow row, TableWrite eviction, Context context) {
    if (((ArrayValue) eviction.version()).toList().containsAll(row.origins().toList())) {
      announce(row.render(), null, context);
      row.evict(eviction.action() == Action.HIDE);
    }
  }

  /** The row after the write. */
  private TableRow write(Key key, TableRow old, TableWrite write, Context context) {
    if (old.ignores(write)) {
      old.noteRecord(write.origin(), false);
      return old;
    }
    DocumentRow before = old.render();
    SequenceKey sequence = order.sequenceOf(write);
    // A delete that had to ask other partitions for its row can arrive after the write that
    // followed it.
    if (context.mayReorder()
        && write.action() != Action.UPSERT
        && !rules.primaryKey().isEmpty()
        && before != null
        && sequence.version() == Missing.ABSENT
        && write.origin().precedesInPartition(before.origin())) {
      return old;
    }
    TableRow row = old.copy();
    boolean counted =
        switch (write.action()) {
          case UPSERT -> upsert(key, row, write, sequence, context);
          case INHERIT -> inherit(row, write, context);
          default ->
              WriteOrder.onlyHides(write)
                  ? upsert(key, row, write, sequence, context)
                  : delete(row, write, sequence, context);
        };
    DocumentRow after = row.render();
    String passedLimit = after == null ? null : DocumentRows.passedLimit(after.document());
    if (passedLimit != null) {
      context.reject(write, passedLimit);
      return old;
    }
    if (after != null
        && rules.retention().hasExpired(after.eventTimeMicros(), context.nowMicros())) {
      context.counters().add(ShardCounters.Counter.EXPIRED_RECORDS, 1);
      row.delete(sequence.withVersion(Missing.ABSENT), Missing.NULL, remembersDeletes());
      after = null;
    }
    if (after != null) {
      row.endMicros = rules.retention().expiryMicros(after.eventTimeMicros());
    } else if (counted && !row.isEvicted()) {
      // An evicted row's delete has yet to be met, and is remembered from then on.
      row.endMicros = new Retention(rules.deleteMemoryMicros()).expiryMicros(context.nowMicros());
      if (!remembersDeletes()) {
        // The timer would leave a soft-deleted row to the rest of this batch.
        row.removeIf(layer -> true);
      }
    }
    announce(before, after, context);
    return row;
  }

  private boolean upsert(
      Key key, TableRow row, TableWrite write, SequenceKey sequence, Context context) {
    long awaited = write.unchanged().isEmpty() ? 0 : write.event().handover();
    Layer layer =
        new Layer(
            sequence,
            stored(key, write.record()),
            write.unchanged(),
            awaited,
            WriteOrder.onlyHides(write) ? Layer.Visibility.SOFT_DELETED : Layer.Visibility.SHOWN);
    boolean counted =
        !truncations.cover(sequence, write.eventTimeMicros(), context) && row.upsert(layer);
    row.noteRecord(write.origin(), false);
    context.counters().add(ShardCounters.Counter.STALE_RECORDS, counted ? 0 : 1);
    if (write.event().handover() != 0) {
      Handovers.claim(write, counted && awaited != 0 ? key : null, context);
    }
    return counted;
  }

  private boolean inherit(TableRow row, TableWrite inheritance, Context context) {
    row.inherit(inheritance.event().handover(), inheritance.record().document());
    Handovers.relay(inheritance, context);
    return false;
  }

  private boolean delete(TableRow row, TableWrite write, SequenceKey sequence, Context context) {
    boolean wasUnknown = row.isEmpty();
    SequenceKey remembered = row.deleted();
    List<Layer> cancelled = row.delete(sequence, WriteOrder.sourceRowOf(write), remembersDeletes());
    // Only a write that has survived the delete could be harmed by the tombstone that trails it.
    row.noteRecord(
        write.origin(),
        write.action() == Action.DELETE && row.hasWriteOf(WriteOrder.sourceRowOf(write)));
    if (write.event().handover() != 0) {
      List<Layer> earlier =
          cancelled.stream()
              .filter(layer -> layer.sequence().position().orderAgainst(sequence.position()) <= 0)
              .toList();
      // A replayed delete finds no row. It makes no offer, since an empty one could overtake the
      // real one.
      if (wasUnknown || !earlier.isEmpty()) {
        Handovers.offer(
            write,
            row.compose(earlier),
            earlier.stream()
                .filter(Layer::awaitsColumns)
                .reduce((older, newer) -> newer)
                .orElse(null),
            context);
      }
    }
    boolean counted =
        wasUnknown || !cancelled.isEmpty() || !Objects.equals(remembered, row.deleted());
    context.counters().add(ShardCounters.Counter.STALE_RECORDS, counted ? 0 : 1);
    return counted;
  }

  private boolean remembersDeletes() {
    return rules.deleteMemoryMicros() > 0;
  }

  private DocumentRow stored(Key key, DocumentRow record) {
    return new DocumentRow(
        record.document(),
        record.key(),
        record.eventTimeMicros(),
        record.origin(),
        record.headers(),
        codec.label(),
        key,
        record.raw());
  }

  /** Counts a change to a row, and passes it on. */
  static void announce(@Nullable DocumentRow before, @Nullable DocumentRow after, Context context) {
    int gained = (after == null ? 0 : 1) - (before == null ? 0 : 1);
    context.counters().add(ShardCounters.Counter.VISIBLE_ROWS, gained);
    context.counters().addRowsWith(0, gained);
    if (before == null && after != null) {
      context.counters().noteNewRow(after.id());
    }
    DocumentRows.emitIfChanged(before, after, context);
  }

  private void save(Key key, TableRow row, Context context) {
    if (row.isEmpty()) {
      context.delete(key.bytes());
      return;
    }
    if (row.endMicros < row.timerMicros) {
      row.timerMicros = row.endMicros;
      context.schedule(key, row.timerMicros);
    }
    out.clear();
    row.writeTo(out, key, context, codec);
    context.put(key.bytes(), out);
  }

  @Override
  public void onTimer(Key key, long dueMicros, Context context) {
    if (!EntryKind.isRow(key.bytes())) {
      Handovers.expire(key.bytes(), context);
      return;
    }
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
}
