package dev.tenon.rollup.operator.join;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.row.RowCodec;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.operator.Operator;
import dev.tenon.rollup.plan.Plan;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The join itself: it pairs edits of one side with each row of the other. It can stop between any
 * two pairs, and go on from a cursor if neither side has changed meanwhile. So the edits reach
 * their side's state only at the end.
 *
 * <pre>
 * cursor: the next partner's tuple | varints: its next copy, its next edit, its partners so far,
 *         each edit's partners so far
 * </pre>
 */
final class Pairing {
  /** So few pairs cost about what reading their key again would. */
  private static final int QUICK_PAIRS = 16;

  /** A foreign key has one partner, or two while that one's retraction is on its way. */
  private static final int QUICK_PARTNERS = 2;

  private final Side side;
  private final Side other;
  private final Expression residual;
  private final boolean hasResidual;
  private final JoinOutput output;
  private final Operator.Context context;
  private final List<Edit> edits = new ArrayList<>(1);

  /** How many different rows the side has after the edits so far. */
  private long sideSize;

  private @Nullable Boolean isQuick;

  // The next pair to make.
  private @Nullable Tuple nextPartner;
  private long nextCopy;
  private int nextEdit;
  private long partnersOfPartner;

  /** Whether its pairs were made before, and so have had their dead letters. */
  private boolean repeats;

  /** The next pair to make. */
  record Place(Tuple partner, long copy, int edit) {}

  /** So many copies of {@code old} leave the side, and of {@code row} enter it. */
  private static final class Edit {
    private final @Nullable JoinMember stored;
    private final @Nullable Tuple old;
    private final @Nullable Tuple row;
    private final long copies;
    private boolean findsSideEmpty;
    private boolean leavesSideEmpty;
    private long partners;

    Edit(@Nullable JoinMember stored, @Nullable Tuple old, @Nullable Tuple row, long copies) {
      this.stored = stored;
      this.old = old;
      this.row = row;
      this.copies = copies;
    }

    long added() {
      return (row == null ? 0 : copies) - (old == null ? 0 : copies);
    }

    long remaining() {
      return added() + (stored == null ? 0 : stored.copies());
    }
  }

  Pairing(Plan.Join plan, Side side, Side other, JoinOutput output, Operator.Context context) {
    this.side = side;
    this.other = other;
    this.output = output;
    this.context = context;
    residual = plan.residual();
    hasResidual = !residual.equals(Expression.Constant.TRUE);
    sideSize = side.state().size();
  }

  /**
   * Adds an edit of a row that no other edit has.
   *
   * @param stored the member that the side has for it
   */
  void edit(@Nullable JoinMember stored, @Nullable Tuple old, @Nullable Tuple row, long copies) {
    Edit edit = new Edit(stored, old, row, copies);
    edit.findsSideEmpty = sideSize == 0;
    sideSize += (edit.remaining() > 0 ? 1 : 0) - (stored == null ? 0 : 1);
    edit.leavesSideEmpty = sideSize == 0;
    edits.add(edit);
  }

  /** Whether it makes hardly more rows than it was given. Ask once it has all its edits. */
  boolean isQuick() {
    if (isQuick == null) {
      isQuick =
          edits.isEmpty() || other.hasAtMost(Math.max(QUICK_PARTNERS, QUICK_PAIRS / edits.size()));
    }
    return isQuick;
  }

  /** Makes pairs while the slice has room, and at least one. Returns whether it has made all. */
  boolean run() {
    if (edits.isEmpty()) {
      return true;
    }
    List<JoinMember> recounted = new ArrayList<>(0);
    boolean isDone = meetPartners(recounted);
    recounted.forEach(partner -> other.state().replace(partner, partner));
    for (int i = 0; isDone && i < edits.size(); i++) {
      Edit edit = edits.get(i);
      if (edit.partners == 0) {
        side.pad(edit.old, edit.row, edit.copies, output);
      }
    }
    return isDone;
  }

  private boolean meetPartners(List<JoinMember> recounted) {
    boolean isQuick = isQuick();
    boolean hasRoom = true;
    Iterator<JoinMember> partners =
        nextPartner == null ? other.state().iterator() : other.state().from(nextPartner);
    while (partners.hasNext()) {
      JoinMember partner = partners.next();
      for (; nextCopy < partner.copies(); nextCopy++, nextEdit = 0) {
        partnersOfPartner = nextEdit == 0 ? partner.partners() : partnersOfPartner;
        for (; nextEdit < edits.size(); nextEdit++) {
          if (!hasRoom && !completesUpdate(nextEdit)) {
            nextPartner = partner.row();
            return false;
          }
          pair(edits.get(nextEdit), partner.row());
          hasRoom =
              (isQuick || context.slice().countResult())
                  && context.slice().hasRoomFor(output.heldBytes());
        }
      }
      nextCopy = 0;
      if (hasResidual && other.plan().preserved() && partnersOfPartner != partner.partners()) {
        recounted.add(new JoinMember(partner.row(), partner.copies(), partnersOfPartner));
      }
    }
    return true;
  }

  /** An insert that follows a retraction is likely its new version, and belongs in its slice. */
  private boolean completesUpdate(int edit) {
    return edit > 0 && edits.get(edit - 1).row == null && edits.get(edit).old == null;
  }

  private void pair(Edit edit, Tuple partner) {
    Tuple before = edit.old == null ? null : side.join(edit.old, partner, output);
    Tuple after = edit.row == null ? null : side.join(edit.row, partner, output);
    if (hasResidual && !holds(before, after)) {
      return;
    }
    boolean wasAlone = hasResidual ? partnersOfPartner == 0 : edit.findsSideEmpty;
    partnersOfPartner += edit.added();
    boolean isAlone = hasResidual ? partnersOfPartner == 0 : edit.leavesSideEmpty;
    if (other.plan().preserved() && edit.old == null && wasAlone) {
      before = side.join(null, partner, output);
    }
    if (other.plan().preserved() && edit.row == null && isAlone) {
      after = side.join(null, partner, output);
    }
    output.replace(
        before, edit.old == null ? 1 : edit.copies, after, edit.row == null ? 1 : edit.copies);
    edit.partners++;
  }

  /** A pair for which the condition fails does not match, and is a dead letter when it comes. */
  private boolean holds(@Nullable Tuple before, @Nullable Tuple after) {
    try {
      return residual.holds(after != null ? after : requireNonNull(before));
    } catch (TenonException failure) {
      if (after != null && !repeats) {
        context.reject(after, "ON: " + failure.getMessage());
      }
      return false;
    }
  }

  /** For one that has stopped between two pairs. */
  Place place() {
    return new Place(requireNonNull(nextPartner), nextCopy, nextEdit);
  }

  /** Pairs the first edits once more with one copy of a partner, which had so many partners. */
  void meetAgain(Tuple partner, long partners, int mostEdits) {
    repeats = true;
    partnersOfPartner = partners;
    edits.stream().limit(mostEdits).forEach(edit -> pair(edit, partner));
  }

  /** What the edits add to the count that is stored with a partner. It pairs them to find out. */
  long partnersGainedBy(Tuple partner) {
    if (!hasResidual || !other.plan().preserved()) {
      return 0;
    }
    meetAgain(partner, 0, edits.size());
    return partnersOfPartner;
  }

  /** Puts the edits into their side's state, once all pairs are made. */
  void keep() {
    boolean countsPartners = hasResidual && side.plan().preserved();
    for (Edit edit : edits) {
      Tuple row = edit.row != null ? edit.row : edit.old;
      side.state()
          .replace(
              edit.stored,
              edit.remaining() <= 0
                  ? null
                  : new JoinMember(
                      requireNonNull(row), edit.remaining(), countsPartners ? edit.partners : 0));
    }
  }

  /** Writes nothing if it has not begun. */
  void writeCursor(ByteWriter out) {
    if (nextPartner != null) {
      RowCodec.writeTuple(nextPartner, out);
      out.writeVarint(nextCopy);
      out.writeVarint(nextEdit);
      out.writeSignedVarint(partnersOfPartner);
      edits.forEach(edit -> out.writeVarint(edit.partners));
    }
  }

  /** Call it with the same edits as when the cursor was written. */
  void readCursor(ByteReader in) {
    if (in.hasMore()) {
      nextPartner = RowCodec.readTuple(in);
      nextCopy = in.readVarint();
      nextEdit = in.readCount();
      partnersOfPartner = in.readSignedVarint();
      edits.forEach(edit -> edit.partners = in.readVarint());
    }
  }
}
