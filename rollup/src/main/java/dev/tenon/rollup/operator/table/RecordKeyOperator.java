package dev.tenon.rollup.operator.table;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Rank;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.operator.Operator;
import dev.tenon.rollup.plan.Exchange;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.plan.Retention;
import dev.tenon.rollup.plan.TableRules;
import dev.tenon.rollup.state.Timers;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * For a table with a primary key: remembers what was last written under each record key, since that
 * is all that a tombstone says. It forgets the {@link SupersededKeys}, and stores nothing for the
 * {@link ImpliedKeys}.
 */
public final class RecordKeyOperator implements Operator {
  private final TableRules rules;
  private final WriteOrder order;
  private final Truncations truncations;
  private final ChangeEventRouter events;
  private final ImpliedKeys implied;
  private final ByteWriter out = new ByteWriter();

  public RecordKeyOperator(Plan.RecordKeys plan) {
    rules = plan.rules();
    order = new WriteOrder(rules);
    truncations = new Truncations(order);
    events = new ChangeEventRouter(rules, order, truncations);
    implied = new ImpliedKeys(rules);
  }

  @Override
  public boolean relaysRecords() {
    return true;
  }

  @Override
  public void apply(Key recordKey, List<Change> changes, Context context) {
    if (recordKey.equals(Exchange.EVERY_SHARD)) {
      truncations.addAll(changes, context);
      return;
    }
    if (recordKey.asArray().get(0).isMissing()) {
      changes.forEach(change -> pass(change.write(), null, null, context));
      return;
    }
    RecordKeyEntry stored = load(recordKey, context);
    RecordKeyEntry last = stored;
    // In a cluster, a tombstone whose key has no entry is sent to every partition.
    Key spelled =
        context.mayReorder() && !order.readsEvents()
            ? null
            : implied.rowSpelledBy(recordKey, changes.get(0).write());
    for (int i = 0; i < changes.size(); i++) {
      last = pass(changes.get(i).write(), last, spelled, context);
    }
    if (last == null && stored != null) {
      context.delete(recordKey.bytes());
    } else if (last != null && !last.equals(stored)) {
      out.clear();
      last.writeTo(out, order);
      context.put(recordKey.bytes(), out);
      if (last.expiryMicros() < (stored == null ? Timers.NEVER : stored.expiryMicros())) {
        context.schedule(recordKey, last.expiryMicros());
      }
    }
  }

  private @Nullable RecordKeyEntry load(Key recordKey, Context context) {
    byte[] entry = context.get(recordKey.bytes());
    return entry == null ? null : RecordKeyEntry.read(entry, order);
  }

  /**
   * Passes the write on, and returns what to store after it.
   *
   * @param spelled the row that the record key spells, if it may be implied
   */
  private @Nullable RecordKeyEntry pass(
      TableWrite write, @Nullable RecordKeyEntry stored, @Nullable Key spelled, Context context) {
    if (write.action() == TableWrite.Action.TRUNCATE) {
      context.emit(null, write);
      return stored;
    }
    boolean mayHaveMoved = stored != null && mayHaveLeftUnnoticed(stored, spelled);
    if (write.action() == TableWrite.Action.FORGET) {
      return stored != null && !mayHaveMoved && isSuperseded(stored, write) ? null : stored;
    }
    if (mayHaveMoved) {
      forgetIn(requireNonNull(spelled), write, context);
    }
    RecordKeyEntry last = stored != null ? stored : implied.entryFor(write, spelled, context);
    RecordKeyEntry next =
        order.readsEvents() ? events.pass(write, last, context) : passRecord(write, last, context);
    if (next == null || spelled == null) {
      return next;
    }
    // Once an event has named another row, it takes an entry to know that event's replay.
    if (spelled.equals(next.rowKey()) && (stored == null || !order.readsEvents())) {
      implied.noteUse(context);
      return null;
    }
    if (!order.readsEvents() && last != null && spelled.equals(last.rowKey())) {
      forgetIn(spelled, write, context);
    }
    return next;
  }

  /** The key's entry will go some day, and the key must not then mean the spelled row again. */
  private static void forgetIn(Key spelled, TableWrite write, Context context) {
    context.emit(null, write.bare(TableWrite.Action.FORGET, write.record().key(), spelled));
  }

  /** Format 1, whose entries have no origin, did not tell a row that its record key had moved. */
  private boolean mayHaveLeftUnnoticed(RecordKeyEntry stored, @Nullable Key spelled) {
    return !order.readsEvents()
        && spelled != null
        && !stored.sequence().origin().isRecord()
        && !spelled.equals(stored.rowKey());
  }

  private @Nullable RecordKeyEntry passRecord(
      TableWrite write, @Nullable RecordKeyEntry last, Context context) {
    Key named = write.rowKey();
    if (named != null) {
      context.emit(null, write);
    } else if (last != null) {
      context.emit(null, asTombstoneFor(write, last));
    }
    if (write.action() != TableWrite.Action.UPSERT || named == null) {
      return afterRemoval(write, last, context.nowMicros());
    }
    long expiryMicros = rules.retention().expiryMicros(write.eventTimeMicros());
    if (last == null || !named.equals(last.rowKey())) {
      return RecordKeyEntry.of(named, write.version(), write.origin(), expiryMicros);
    }
    expiryMicros = Math.max(expiryMicros, last.expiryMicros());
    return isOlder(write, last)
        ? RecordKeyEntry.of(named, last.version(), last.sequence().origin(), expiryMicros)
        : RecordKeyEntry.of(named, write.version(), write.origin(), expiryMicros);
  }

  /** A delete that names no row, as it goes on to the one that its record key stands for. */
  static TableWrite asTombstoneFor(TableWrite delete, @Nullable RecordKeyEntry last) {
    return delete.as(
        TableWrite.Action.TOMBSTONE, versionOf(delete, last), last == null ? null : last.rowKey());
  }

  /**
   * Whether the table means the write that the entry is of. A later one may have passed here and
   * not yet have reached the row: in a cluster, or when the row takes its writes in several turns.
   */
  private static boolean isSuperseded(RecordKeyEntry last, TableWrite forget) {
    Origin origin = last.sequence().origin();
    return Objects.equals(last.rowKey(), forget.rowKey())
        && (!origin.isRecord() || origin.equals(forget.origin()));
  }

  /** The record key's entry after a delete or a tombstone. */
  private @Nullable RecordKeyEntry afterRemoval(
      TableWrite write, @Nullable RecordKeyEntry last, long nowMicros) {
    Key named = write.rowKey();
    boolean elsewhere = last != null && named != null && !named.equals(last.rowKey());
    if (write.action() == TableWrite.Action.ERASE) {
      return elsewhere ? last : null;
    }
    if (elsewhere || (last != null && isOlder(write, last))) {
      return last;
    }
    // A versioned delete is remembered here for as long as it is under its row.
    Key rowKey = last != null ? last.rowKey() : named;
    if (rowKey == null || rules.version() == null || rules.deleteMemoryMicros() == 0) {
      return null;
    }
    long expiryMicros = new Retention(rules.deleteMemoryMicros()).expiryMicros(nowMicros);
    return RecordKeyEntry.of(rowKey, versionOf(write, last), Origin.NONE, expiryMicros);
  }

  private static Value versionOf(TableWrite write, @Nullable RecordKeyEntry last) {
    return last != null && write.version() == Missing.ABSENT ? last.version() : write.version();
  }

  private static boolean isOlder(TableWrite write, RecordKeyEntry last) {
    return write.version() != Missing.ABSENT && Rank.compare(write.version(), last.version()) < 0;
  }

  @Override
  public void onTimer(Key recordKey, long dueMicros, Context context) {
    RecordKeyEntry last = load(recordKey, context);
    if (last == null || last.expiryMicros() == Timers.NEVER) {
      return;
    }
    if (last.expiryMicros() > context.nowMicros()) {
      context.schedule(recordKey, last.expiryMicros());
    } else {
      context.delete(recordKey.bytes());
    }
  }
}
