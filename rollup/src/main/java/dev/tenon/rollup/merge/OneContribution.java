package dev.tenon.rollup.merge;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.value.FieldName;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * An accumulator that holds one contribution or none. Columns that one record won share its origin,
 * and mostly its rank: a first byte says what is stored, and the rest is the previous column's.
 */
abstract class OneContribution implements Accumulator {
  private static final int NONE = 0;
  private static final int WHOLE = 1;

  // Recomputing has the 2.
  private static final int VALUE_AND_RANK = 3;
  private static final int VALUE = 4;

  @Nullable Contribution held;

  @Override
  public Value result() {
    return held == null ? Missing.NULL : held.value();
  }

  @Override
  public @Nullable Origin pickedFrom(@Nullable FieldName field) {
    return held == null ? null : held.origin();
  }

  @Override
  public long resultBytes() {
    return held == null ? 0 : held.estimateBytes();
  }

  @Override
  public void reset() {
    held = null;
  }

  @Override
  public void load(ByteReader in) {
    var unused = load(in, null);
  }

  /** Returns what it holds, or else {@code previous}: what the group's last such function did. */
  final @Nullable Contribution load(ByteReader in, @Nullable Contribution previous) {
    int form = in.readByte();
    if (form == NONE) {
      held = null;
      return previous;
    }
    held =
        form == WHOLE
            ? Contribution.CODEC.read(in)
            : requireNonNull(previous).readSibling(in, form == VALUE);
    return held;
  }

  @Override
  public void store(ByteWriter out) {
    var unused = store(out, null);
  }

  /** Returns what {@link #load} will. */
  final @Nullable Contribution store(ByteWriter out, @Nullable Contribution previous) {
    if (held == null) {
      out.writeByte(NONE);
      return previous;
    }
    int form =
        previous == null || !held.isSiblingOf(previous)
            ? WHOLE
            : held.hasRankOf(previous) ? VALUE : VALUE_AND_RANK;
    out.writeByte(form);
    if (form == VALUE) {
      held.writeValue(out);
    } else {
      held.writeValueAndRank(out);
    }
    if (form == WHOLE) {
      held.writeOrigin(out);
    }
    return held;
  }
}
