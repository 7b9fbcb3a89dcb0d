package dev.tenon.rollup.operator.join;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.plan.JoinSide;
import dev.tenon.rollup.state.Pages;
import dev.tenon.rollup.state.SortedBag;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one side of a join keeps under a key. An instance moves from key to key. */
sealed interface SideState extends Iterable<JoinMember> {
  static SideState of(JoinSide.Kept kept, Pages pages) {
    if (kept instanceof JoinSide.Kept.AllRows) {
      return new Many(JoinMember.BY_ROW, pages);
    } else if (kept instanceof JoinSide.Kept.ByPrimaryKey rows) {
      return new Many(JoinMember.byPrimaryKey(rows.keyWidth()), pages);
    }
    return new One();
  }

  /** How many different rows it has. */
  long size();

  /** Its members in order, from the one that has this row. */
  Iterator<JoinMember> from(Tuple row);

  /** The member that {@code row} would replace or add a copy to. */
  @Nullable JoinMember find(Tuple row);

  /** Puts {@code member} in place of {@code stored}. Either may be null. */
  void replace(@Nullable JoinMember stored, @Nullable JoinMember member);

  /** By how much what it stores is likely to grow. */
  default int spareBytes() {
    return 0;
  }

  void reset();

  void load(ByteReader in);

  void store(ByteWriter out);

  /** Stored as a byte, 0 or 1, and that many members. */
  final class One implements SideState {
    private @Nullable JoinMember held;

    @Nullable Tuple row() {
      return held == null ? null : held.row();
    }

    @Override
    public long size() {
      return held == null ? 0 : 1;
    }

    @Override
    public Iterator<JoinMember> iterator() {
      return held == null ? Collections.emptyIterator() : List.of(held).iterator();
    }

    @Override
    public Iterator<JoinMember> from(Tuple row) {
      return iterator();
    }

    @Override
    public @Nullable JoinMember find(Tuple row) {
      return held;
    }

    @Override
    public void replace(@Nullable JoinMember stored, @Nullable JoinMember member) {
      held = member;
    }

    @Override
    public void reset() {
      held = null;
    }

    @Override
    public void load(ByteReader in) {
      held = in.readByte() == 0 ? null : JoinMember.CODEC.read(in);
    }

    @Override
    public void store(ByteWriter out) {
      out.writeByte(held == null ? 0 : 1);
      if (held != null) {
        JoinMember.CODEC.write(held, out);
      }
    }
  }

  /** Stored as a bag of members. */
  final class Many implements SideState {
    private final Comparator<JoinMember> order;
    private final SortedBag<JoinMember> members;

    private Many(Comparator<JoinMember> order, Pages pages) {
      this.order = order;
      members = new SortedBag<>(JoinMember.CODEC, order, pages);
    }

    @Override
    public long size() {
      return members.size();
    }

    @Override
    public Iterator<JoinMember> iterator() {
      return members.iterator();
    }

    @Override
    public Iterator<JoinMember> from(Tuple row) {
      JoinMember first = new JoinMember(row, 0, 0);
      return members.skipping(member -> order.compare(member, first) < 0);
    }

    @Override
    public @Nullable JoinMember find(Tuple row) {
      return members.find(new JoinMember(row, 0, 0));
    }

    @Override
    public void replace(@Nullable JoinMember stored, @Nullable JoinMember member) {
      if (stored != null) {
        members.remove(stored);
      }
      if (member != null) {
        members.add(member);
      }
    }

    @Override
    public int spareBytes() {
      return members.spareBytes();
    }

    @Override
    public void reset() {
      members.reset();
    }

    @Override
    public void load(ByteReader in) {
      members.load(in);
    }

    @Override
    public void store(ByteWriter out) {
      members.store(out);
    }
  }
}
