package dev.tenon.rollup.operator.join;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.Tombstone;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.operator.Operator;
import dev.tenon.rollup.plan.Emit;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.state.Pages;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Plan.Join}. A row that changes is paired with the other side's rows under its key,
 * and never looks at those of its own side.
 *
 * <pre>
 * entry:  the left side's {@link SideState} | the right side's | pages
 * cursor: for net changes, the side that is being paired; for updates, 1 if the first change leaves
 * a row | the {@link Pairing}'s cursor
 * or:     2 | such a cursor, sized | the {@link PairingUndo}'s cursor
 * </pre>
 */
public final class JoinOperator implements Operator {
  private static final int UNDOING = 2;

  private final Plan.Join plan;
  private final Pages pages = new Pages();
  private final Side left;
  private final Side right;
  private final NetOutput netOutput;
  private final ByteWriter out = new ByteWriter();

  public JoinOperator(Plan.Join plan) {
    this.plan = plan;
    left = Side.of(plan.left(), true, pages);
    right = Side.of(plan.right(), false, pages);
    netOutput = new NetOutput(plan);
  }

  @Override
  public void apply(Key key, List<Change> changes, Context context) {
    if (plan.emit() == Emit.NET_CHANGES) {
      applyNet(key, changes, null, context);
    } else {
      for (int i = 0; i < changes.size(); i++) {
        applyOne(key, changes.get(i), context);
      }
    }
  }

  @Override
  public void resume(Key key, List<Change> changes, byte[] cursor, Context context) {
    ByteReader in = new ByteReader(cursor);
    if (isUndoing(cursor)) {
      undo(key, changes, in, context);
      return;
    } else if (plan.emit() == Emit.NET_CHANGES) {
      applyNet(key, changes, in, context);
      return;
    }
    Change first = changes.get(0);
    Tuple row = in.readByte() == 1 ? (Tuple) first.after() : null;
    boolean wasStored = load(key, context);
    boolean isDone = upsert(key, changes, row, in, context);
    save(key, wasStored, context);
    if (isDone) {
      apply(key, changes.subList(1, changes.size()), context);
    }
  }

  /**
   * Nets the changes before they are joined, and the results after. At first it pairs only what is
   * quick, and postpones the rest.
   *
   * @param cursor null unless it resumes
   */
  private void applyNet(
      Key key, List<Change> changes, @Nullable ByteReader cursor, Context context) {
    netOutput.begin();
    NetRows[] bySide = {new NetRows(), new NetRows()};
    for (Change change : changes) {
      gather(sideOf(change), change.before(), -1, bySide[change.side()], cursor == null);
      gather(sideOf(change), change.after(), 1, bySide[change.side()], cursor == null);
    }
    // With a parent before its children, each row meets one partner at most.
    int first = cursor != null ? cursor.readByte() : bySide[0].size() <= bySide[1].size() ? 0 : 1;
    boolean wasStored = load(key, context);
    for (int turn = 0; turn < 2; turn++) {
      Side side = side(first ^ turn);
      if (bySide[side.number()].size() == 0) {
        continue;
      }
      Pairing pairing = pairingOf(side, bySide[side.number()], netOutput, context);
      if (cursor != null) {
        pairing.readCursor(cursor);
      }
      if (!((cursor != null || pairing.isQuick()) && pairing.run())) {
        List<Change> unfinished =
            side.number() == first
                ? changes
                : changes.stream().filter(change -> change.side() != first).toList();
        postpone(key, unfinished, side.number(), pairing, context);
        break;
      }
      pairing.keep();
    }
    save(key, wasStored, context);
    netOutput.flush(context);
  }

  /**
   * @param isNew false if the row has been through here before, and is padded already
   */
  private void gather(Side side, @Nullable Row arrived, int weight, NetRows input, boolean isNew) {
    if (arrived == null) {
      return;
    }
    Tuple row = side.plan().columnsOf(arrived);
    if (side.plan().canMatch(arrived)) {
      input.add(row, weight);
    } else if (isNew) {
      side.pad(weight < 0 ? row : null, weight > 0 ? row : null, 1, netOutput);
    }
  }

  /**
   * The cursor with which the same net changes take back what they have done under this one. They
   * may then be applied anew. Null if they have done nothing.
   */
  public static byte @Nullable [] undoing(byte[] cursor) {
    ByteWriter undoing = new ByteWriter();
    undoing.writeByte(UNDOING);
    undoing.writeSized(cursor);
    return cursor.length == 1 ? null : undoing.toByteArray();
  }

  public static boolean isUndoing(byte[] cursor) {
    return cursor[0] == UNDOING;
  }

  private void undo(Key key, List<Change> changes, ByteReader cursor, Context context) {
    cursor.skip(1);
    byte[] reached = cursor.readSized();
    Side side = side(reached[0]);
    NetRows rows = new NetRows();
    for (Change change : changes) {
      if (change.side() == side.number()) {
        gather(side, change.before(), -1, rows, false);
        gather(side, change.after(), 1, rows, false);
      }
    }
    netOutput.begin();
    boolean wasStored = load(key, context);
    PairingUndo undo = new PairingUndo(netOutput, opposite(side), context.slice(), cursor);
    Pairing done = pairingOf(side, rows, undo, context);
    done.readCursor(new ByteReader(reached, 1, reached.length));
    if (!undo.run(done)) {
      out.clear();
      out.writeBytes(requireNonNull(undoing(reached)));
      undo.writeCursor(out);
      context.slice().postpone(key, changes, out.toByteArray());
    }
    save(key, wasStored, context);
    netOutput.flush(context);
  }

  private Pairing pairingOf(Side side, NetRows rows, JoinOutput output, Context context) {
    Pairing pairing = new Pairing(plan, side, opposite(side), output, context);
    rows.forEachDistinct(
        (row, weight) ->
            pairing.edit(
                side.state().find(row),
                weight < 0 ? row : null,
                weight > 0 ? row : null,
                Math.abs(weight)));
    return pairing;
  }

  private void postpone(Key key, List<Change> changes, int head, Pairing pairing, Context context) {
    out.clear();
    out.writeByte(head);
    pairing.writeCursor(out);
    context.slice().postpone(key, changes, out.toByteArray());
  }

  private void applyOne(Key key, Change change, Context context) {
    Side side = sideOf(change);
    Tuple row = side.expiry().admit(change, context);
    if (side.isStream() && row == null) {
      return;
    }
    if (opposite(side).isStream() && !side.expiry().retention().isLimited()) {
      // Nothing is stored for this row to meet, and it needs no timer, so the entry is not read.
      moveTo(key, null, context);
      side.state().replace(null, row == null ? null : new JoinMember(row, 1, 0));
      save(key, true, context);
      return;
    }
    boolean wasStored = load(key, context);
    // The other side's timer may be due and not yet fired.
    Change expiry = expiryOf(opposite(side), context);
    if (expiry == null || upsert(key, List.of(expiry, change), null, null, context)) {
      if (side.isLeft() && plan.isByForeignKey() && row == null) {
        retractReferrer(change, context);
      } else {
        upsert(key, List.of(change), row, null, context);
      }
    }
    if (expiry != null || !side.isStream()) {
      save(key, wasStored, context);
    }
  }

  /**
   * Puts {@code row}, or nothing, in place of the side's row that has the first change's key.
   * Returns false if it has postponed the changes instead.
   */
  private boolean upsert(
      Key key,
      List<Change> changes,
      @Nullable Tuple row,
      @Nullable ByteReader cursor,
      Context context) {
    Side side = sideOf(changes.get(0));
    Row record = changes.get(0).row();
    JoinMember stored = side.state().find(tupleOf(record));
    Tuple old = stored == null ? null : stored.row();
    // A row that loses its partner to time must not look expired itself.
    boolean isExpiry = changes.get(0).after() != null && row == null;
    boolean takesLaterTime =
        !side.isStream() && (side.isLeft() || !plan.isByForeignKey() || isExpiry);
    UpdateOutput output = new UpdateOutput(plan, record, side.isLeft(), takesLaterTime, context);
    Pairing pairing = new Pairing(plan, side, opposite(side), output, context);
    pairing.edit(stored, old, row, 1);
    if (cursor != null) {
      pairing.readCursor(cursor);
    }
    if (!pairing.run()) {
      postpone(key, changes, row == null ? 0 : 1, pairing, context);
      return false;
    }

    boolean isReferrer = side.isLeft() && plan.isByForeignKey();
    if (isReferrer && !output.hasEmitted()) {
      // It may have had a partner under its earlier foreign key.
      context.emit(output.unmatched(requireNonNull(row)), null);
    }
    if (!side.isStream() && (!isReferrer || side.plan().canMatch(record))) {
      pairing.keep();
      side.expiry().watch(key, old, row, context);
    }
    return true;
  }

  /** A row that moves is not deleted from the result: its new foreign key will replace it there. */
  private void retractReferrer(Change change, Context context) {
    Tuple row = tupleOf(change.row());
    left.state().replace(left.state().find(row), null);
    if (!change.isMove()) {
      context.emit(
          new Tombstone(new UpdateOutput(plan, row, true, false, context).unmatched(row)), null);
    }
  }

  /** The side's row as if it came again, if it has expired. That deletes it. */
  private static @Nullable Change expiryOf(Side side, Context context) {
    Tuple row = side.latestRow();
    return side.expiry().hasExpired(row, context) ? new Change(side.number(), null, row) : null;
  }

  @Override
  public void onTimer(Key key, long dueMicros, Context context) {
    boolean wasStored = load(key, context);
    boolean hasDropped = false;
    for (Side side : List.of(left, right)) {
      Change expiry = expiryOf(side, context);
      hasDropped |= expiry != null;
      if (expiry != null && !upsert(key, List.of(expiry), null, null, context)) {
        context.schedule(key, dueMicros);
        break;
      }
      side.expiry().watch(key, null, side.latestRow(), context);
    }
    if (hasDropped) {
      save(key, wasStored, context);
    }
  }

  private static Tuple tupleOf(Row record) {
    return (Tuple) (record instanceof Tombstone tombstone ? tombstone.row() : record);
  }

  private Side sideOf(Change change) {
    return side(change.side());
  }

  private Side side(int number) {
    return number == 0 ? left : right;
  }

  private Side opposite(Side side) {
    return side.isLeft() ? right : left;
  }

  private boolean load(Key key, Context context) {
    return moveTo(key, context.get(key.bytes()), context);
  }

  /** Returns whether there is an entry. If not, both sides are empty. */
  private boolean moveTo(Key key, byte @Nullable [] entry, Context context) {
    pages.moveTo(context, key.bytes());
    if (entry == null) {
      left.state().reset();
      right.state().reset();
      return false;
    }
    ByteReader in = new ByteReader(entry);
    left.state().load(in);
    right.state().load(in);
    pages.load(in);
    return true;
  }

  private void save(Key key, boolean wasStored, Context context) {
    out.clear();
    left.state().store(out);
    right.state().store(out);
    pages.store(out);
    if (left.state().size() + right.state().size() > 0) {
      context.put(key.bytes(), out, left.state().spareBytes() + right.state().spareBytes());
    } else if (wasStored) {
      context.delete(key.bytes());
    }
  }
}
