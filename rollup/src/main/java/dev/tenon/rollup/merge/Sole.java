package dev.tenon.rollup.merge;

import dev.tenon.rollup.bytes.ByteReader;
import dev.tenon.rollup.bytes.ByteWriter;
import dev.tenon.rollup.row.Origin;
import dev.tenon.rollup.value.FieldName;
import dev.tenon.rollup.value.Missing;
import dev.tenon.rollup.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * The value of an input that has one row for a key at most. With no losers to remember, it can
 * withdraw without a bag. Stored as a byte, 0 or 1, and that many contributions.
 */
final class Sole implements Accumulator.Reversible {
  private @Nullable Contribution held;

  @Override
  public void add(Contribution contribution) {
    held = contribution;
  }

  /** A row that goes after its successor came takes nothing along. */
  @Override
  public void withdraw(Contribution contribution) {
    if (contribution.equals(held)) {
      held = null;
    }
  }

  @Override
  public void absorb(Accumulator other) {
    Contribution later = ((Sole) other).held;
    held = later != null ? later : held;
  }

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
    held = in.readByte() == 0 ? null : Contribution.CODEC.read(in);
  }

  @Override
  public void store(ByteWriter out) {
    out.writeByte(held == null ? 0 : 1);
    if (held != null) {
      Contribution.CODEC.write(held, out);
    }
  }
}
