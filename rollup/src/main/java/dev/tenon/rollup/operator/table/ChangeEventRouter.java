package dev.tenon.rollup.operator.table;

import static java.nio.file.StandardOpenOption.CREATE;

import dev.tenon.rollup.data.row.SourcePosition;
import dev.tenon.rollup.data.row.SourcePosition.Log;
import dev.tenon.rollup.data.row.SourcePosition.Operation;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.value.BooleanValue;
import dev.tenon.rollup.data.value.DateValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.TimestampValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.operator.Operator;
import dev.tenon.rollup.operator.ShardCounters;
import dev.tenon.rollup.plan.Exchange;
import dev.tenon.rollup.plan.TableRules;
import dev.tenon.rollup.state.StateReader;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that a change event is about, in a table with a primary key.
 *
 * <p>An event's old row may be missing or, from PostgreSQL, hold filler outside the replica
 * identity. The record key then names the row, unless several rows have been seen to share it.
 */
final class ChangeEventRouter {
  private static final List<Value> FILLER =
      List.of(
          new IntValue(0),
          TextValue.of(""),
          BooleanValue.FALSE,
          new DateValue(0),
          new TimestampValue(0),
          TextValue.of(new UUID(0, 0).toString()));

  private final TableRules rules;
  private final WriteOrder order;
  private final Truncations truncations;

  ChangeEventRouter(TableRules rules, WriteOrder order, Truncations truncations) {
    this.rules = rules;
    this.order = order;
    this.truncations = truncations;
  }

  /** Passes the event on to its rows, and returns what to remember after it. */
  @Nullable RecordKeyEntry pass(
      TableWrite write, @Nullable RecordKeyEntry last, Operator.Context context) {
    Key lastRow = last == null ? null : last.rowKey();
    Key named = write.rowKey();
    if (write.isTombstone()) {
      emit(write, rowDeletedBy(write, last, context), context);
      return named != null && named.equals(lastRow) ? withoutRow(last, context) : last;
    }
    SequenceKey sequence = order.sequenceOf(write);
    boolean isReplay = isReplay(sequence, last);
    boolean isShared = isShared(last, context);
    Key soleRow = isReplay || isShared ? null : lastRow;
    if (named == null && write.action() == TableWrite.Action.UPSERT) {
      // The update cleared the row's primary key, so the row is deleted and the event is a dead
      // letter.
      context.reject(write, Exchange.lackOfKey(rules.keyColumns()));
      Key former = formerRow(write, last, soleRow, isShared);
      if (former != null) {
        context.emit(null, write.asDeleteOf(former, 0));
      }
      return former != null && former.equals(lastRow) && !isReplay
          ? withoutRow(last, context)
          : last;
    }
    if (named == null || sequence.position().operation() == Operation.DELETE) {
      Key target = rowDeletedBy(write, last, context);
      emit(write, target, context);
      boolean endsLastRow = !isReplay && target != null && target.equals(lastRow);
      return last == null || endsLastRow ? withoutRow(last, context) : last.after(true);
    }

    if (last != null && isReplay && !isShared && !named.equals(lastRow)) {
      // The row's key has changed since. The rest of the replay would not delete the old row, so it
      // is skipped.
      context.counters().add(ShardCounters.Counter.STALE_RECORDS, 1);
      return last.after(false);
    }
    Key former = formerRow(write, last, soleRow, isShared);
    if (former == null || former.equals(named)) {
      context.emit(null, write);
    } else {
      write.asMoveFrom(former).forEach(half -> context.emit(null, half));
    }
    if (last != null && isReplay) {
      return last.after(false);
    }
    long expiryMicros = rules.retention().expiryMicros(write.eventTimeMicros());
    if (last == null) {
      return new RecordKeyEntry(named, sequence, expiryMicros, null, false);
    }
    boolean leavesSibling = lastRow != null && !lastRow.equals(named) && !lastRow.equals(former);
    return new RecordKeyEntry(
        named,
        sequence.orPositionOf(last.sequence()),
        Math.max(expiryMicros, last.expiryMicros()),
        leavesSibling ? last.sequence() : last.sibling(),
        false);
  }

  /** The row of a tombstone, a delete event, or any other delete that names none. */
  @Nullable Key rowDeletedBy(TableWrite write, @Nullable RecordKeyEntry last, StateReader state) {
    Key named = write.rowKey();
    Key lastRow = last == null ? null : last.rowKey();
    if (write.isTombstone()) {
      return named != null || (last != null && last.followsDelete()) ? named : lastRow;
    }
    boolean isReplay = isReplay(order.sequenceOf(write), last);
    if (named == null || (!isReplay && namesNothing(write, named))) {
      return lastRow;
    }
    return isShared(last, state) ? named : oldRow(write, named, isReplay ? null : lastRow);
  }

  /** The row that a write takes to another key, if it does. */
  @Nullable Key rowLeftBy(TableWrite write, @Nullable RecordKeyEntry last, StateReader state) {
    if (last == null || write.rowKey() == null || isReplay(order.sequenceOf(write), last)) {
      return null;
    }
    boolean isShared = isShared(last, state);
    Key former = formerRow(write, last, isShared ? null : last.rowKey(), isShared);
    return write.rowKey().equals(former) ? null : former;
  }

  private static boolean isReplay(SequenceKey sequence, @Nullable RecordKeyEntry last) {
    return last != null && WriteOrder.bySource(sequence, last.sequence()) < 0;
  }

  private static void emit(TableWrite write, @Nullable Key target, Operator.Context context) {
    if (target != null) {
      context.emit(null, write.as(write.action(), write.version(), target));
    }
  }

  /** Where the row was before this write, if that is known. */
  private static @Nullable Key formerRow(
      TableWrite write, @Nullable RecordKeyEntry last, @Nullable Key soleRow, boolean isShared) {
    SourcePosition position = write.event().position();
    Key before = write.event().formerKey();
    if (before != null) {
      return isShared || before.equals(write.rowKey()) ? before : oldRow(write, before, soleRow);
    }
    // Rows of one snapshot are different rows. In a later snapshot, the same record key is the same
    // row.
    SourcePosition earlier = last == null ? position : last.sequence().position();
    return switch (position.operation()) {
      case UPDATE -> soleRow;
      case SNAPSHOT, INCREMENTAL_SNAPSHOT ->
          earlier.operation() != position.operation() || position.liesApartFrom(earlier)
              ? soleRow
              : null;
      case CREATE, DELETE -> null;
    };
  }

  /** The row that an event's old row means, if any. */
  private static @Nullable Key oldRow(TableWrite write, Key named, @Nullable Key soleRow) {
    Log log = write.event().position().log();
    if (log != Log.POSTGRESQL && log != Log.NONE) {
      return named;
    }
    return soleRow != null ? soleRow : holdsFiller(named, write.record().key()) ? null : named;
  }

  /**
   * Whether a delete's old row holds its record's key and filler, and its primary key only filler.
   */
  private static boolean namesNothing(TableWrite delete, Key named) {
    return delete.record().key() instanceof Document identity
        && FILLER.containsAll(named.parts())
        && holdsFiller(named, identity)
        && delete.record().document().toMap().entrySet().stream()
            .allMatch(
                column ->
                    column.getValue().isMissing()
                        || FILLER.contains(Key.canonical(column.getValue()))
                        || !identity.get(column.getKey()).isMissing());
  }

  private static boolean holdsFiller(Key named, Value recordKey) {
    return recordKey instanceof Document identity
        && named.parts().stream()
            .anyMatch(part -> FILLER.contains(part) && !identity.toMap().containsValue(part));
  }

  private boolean isShared(@Nullable RecordKeyEntry entry, StateReader state) {
    SequenceKey sibling = entry == null ? null : entry.sibling();
    return sibling != null && !truncations.cover(sibling, Long.MAX_VALUE, state);
  }

  private @Nullable RecordKeyEntry withoutRow(
      @Nullable RecordKeyEntry last, Operator.Context context) {
    return last != null && isShared(last, context)
        ? new RecordKeyEntry(null, last.sequence(), last.expiryMicros(), last.sibling(), false)
        : null;
  }
}
