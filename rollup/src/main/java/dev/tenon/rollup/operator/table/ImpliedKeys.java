package dev.tenon.rollup.operator.table;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.SourcePosition;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.FieldName;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.plan.TableRules;
import dev.tenon.rollup.state.EntryKind;
import dev.tenon.rollup.state.State;
import dev.tenon.rollup.state.StateReader;
import dev.tenon.rollup.state.Timers;
import dev.tenon.rollup.store.Space;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Most record keys only spell their row's primary key, as {@code 7} and {@code {"id":7}} do. Such a
 * key needs no {@link RecordKeyEntry}: having none, it stands for the row that it spells. A shard
 * notes that it has left an entry out, so a table whose keys are of another kind pays nothing.
 */
public final class ImpliedKeys {
  private static final byte[] IN_USE = EntryKind.NOTE.key(0, new byte[] {'I'});
  private static final SequenceKey NO_SEQUENCE =
      new SequenceKey(Missing.ABSENT, SourcePosition.UNKNOWN, Origin.NONE);

  private final WriteOrder order;
  private final int keyWidth;

  /** Those of the primary key's parts that are plain columns. */
  private final List<FieldName> columns = new ArrayList<>();

  private @Nullable Boolean areInUse;

  public ImpliedKeys(TableRules rules) {
    order = new WriteOrder(rules);
    keyWidth = rules.primaryKey().size();
    for (Expression part : rules.primaryKey()) {
      if (part instanceof Expression.Field field
          && field.object() instanceof Expression.Slot slot
          && slot.index() == DocumentRow.DOCUMENT) {
        columns.add(field.name());
      }
    }
  }

  /**
   * A change event's key must name the columns: one that equals a primary key by chance needs its
   * entry, to follow the row when that key changes.
   *
   * @param recordKey the canonical form of the write's
   */
  @Nullable Key rowSpelledBy(Key recordKey, TableWrite write) {
    if (!(write.record().key() instanceof Document fields)) {
      return keyWidth == 1 && !order.readsEvents() ? recordKey : null;
    } else if (columns.size() != keyWidth || fields.size() != keyWidth) {
      return null;
    }
    Value[] parts = new Value[keyWidth];
    for (int i = 0; i < keyWidth; i++) {
      parts[i] = fields.get(columns.get(i));
      if (parts[i].isMissing()) {
        return null;
      }
    }
    return Key.of(parts);
  }

  /**
   * Whether it is an upsert of the row that its record key spells, and of no other. If that key has
   * no entry, the write then passes as it is and leaves none.
   */
  public boolean leavesNoEntry(Key recordKey, TableWrite write) {
    Key row = write.rowKey();
    Key former = write.event().formerKey();
    return write.action() == TableWrite.Action.UPSERT
        && row != null
        && (former == null || former.equals(row))
        && row.equals(rowSpelledBy(recordKey, write));
  }

  /**
   * Whether each shard of the stage has its note of them, and no other entry.
   *
   * @param hasNotes whether the notes are known to be there. They are never deleted
   */
  public static boolean areAllThatIsIn(Space stage, boolean hasNotes) {
    return stage.entries() == stage.shardCount()
        && (hasNotes
            || IntStream.range(0, stage.shardCount())
                .allMatch(shard -> stage.shard(shard).get(IN_USE) != null));
  }

  /** What a record key without an entry counts as having. The row has the rest of what it would. */
  @Nullable RecordKeyEntry entryFor(TableWrite write, @Nullable Key spelled, StateReader state) {
    if (spelled == null || !areInUse(state) || startsElsewhere(write, spelled)) {
      return null;
    }
    SequenceKey sequence = order.readsEvents() ? order.sequenceOf(write) : NO_SEQUENCE;
    return new RecordKeyEntry(spelled, sequence, Timers.NEVER, null, false);
  }

  /** Whether a change event says that its row was not the spelled one before. */
  private static boolean startsElsewhere(TableWrite write, Key spelled) {
    Key former = write.event().formerKey();
    return write.event().position().introducesRow() || (former != null && !former.equals(spelled));
  }

  private boolean areInUse(StateReader state) {
    if (areInUse == null) {
      areInUse = state.get(IN_USE) != null;
    }
    return areInUse;
  }

  /** Call it for each entry that is left out. */
  void noteUse(State state) {
    if (!areInUse(state)) {
      ByteWriter mark = new ByteWriter(1);
      mark.writeByte(1);
      state.put(IN_USE, mark);
      areInUse = true;
    }
  }
}
