package dev.tenon.rollup.operator.join;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.RowCodec;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.operator.Slice;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes back the pairs of an unfinished {@link Pairing}, so that its key may change. It makes each
 * partner's pairs again, and passes them on reversed.
 *
 * <pre>
 * cursor: nothing, or the next partner's tuple | varint its next copy
 * </pre>
 */
final class PairingUndo implements JoinOutput {
  private final JoinOutput output;
  private final Side other;
  private final Slice slice;
  private final Deque<Runnable> reversals = new ArrayDeque<>();
  private @Nullable Tuple nextPartner;
  private long nextCopy;

  PairingUndo(JoinOutput output, Side other, Slice slice, ByteReader cursor) {
    this.output = output;
    this.other = other;
    this.slice = slice;
    if (cursor.hasMore()) {
      nextPartner = RowCodec.readTuple(cursor);
      nextCopy = cursor.readVarint();
    }
  }

  /**
   * Goes on while the slice has room, and returns whether it has taken all back.
   *
   * @param done has this as its output, and has read its cursor
   */
  boolean run(Pairing done) {
    Pairing.Place end = done.place();
    List<JoinMember> recounted = new ArrayList<>(0);
    Iterator<JoinMember> partners =
        nextPartner == null ? other.state().iterator() : other.state().from(nextPartner);
    boolean hasRoom = true;
    boolean isDone = false;
    while (hasRoom && !isDone) {
      JoinMember partner = partners.next();
      boolean isLast = partner.row().equals(end.partner());
      // A partner's count is stored once all its pairs are made.
      long gained = isLast ? 0 : done.partnersGainedBy(partner.row());
      long copies = isLast ? end.copy() + 1 : partner.copies();
      for (; hasRoom && nextCopy < copies; nextCopy++) {
        reversals.clear();
        int edits = isLast && nextCopy == end.copy() ? end.edit() : Integer.MAX_VALUE;
        done.meetAgain(partner.row(), partner.partners() - gained, edits);
        hasRoom = reverse();
      }
      nextPartner = partner.row();
      if (nextCopy == copies) {
        isDone = isLast;
        if (gained != 0) {
          recounted.add(new JoinMember(partner.row(), copies, partner.partners() - gained));
        }
        nextCopy = 0;
        nextPartner = hasRoom || isDone ? null : partners.next().row();
      }
    }
    recounted.forEach(partner -> other.state().replace(partner, partner));
    return isDone;
  }

  /** Returns whether the slice has room for more. */
  private boolean reverse() {
    boolean hasRoom = slice.countResult();
    for (Runnable reversal : reversals) {
      reversal.run();
      hasRoom = slice.countResult();
    }
    return hasRoom && slice.hasRoomFor(output.heldBytes());
  }

  void writeCursor(ByteWriter out) {
    RowCodec.writeTuple(requireNonNull(nextPartner), out);
    out.writeVarint(nextCopy);
  }

  @Override
  public @Nullable Tuple join(@Nullable Tuple left, @Nullable Tuple right) {
    return output.join(left, right);
  }

  @Override
  public void replace(
      @Nullable Tuple gone, long copiesGone, @Nullable Tuple came, long copiesCome) {
    reversals.addFirst(() -> output.replace(came, copiesCome, gone, copiesGone));
  }

  @Override
  public long heldBytes() {
    return output.heldBytes();
  }
}
