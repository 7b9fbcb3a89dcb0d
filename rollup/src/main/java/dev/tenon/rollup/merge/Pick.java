package dev.tenon.rollup.merge;

import dev.tenon.rollup.bytes.ByteReader;
import dev.tenon.rollup.bytes.ByteWriter;
import dev.tenon.rollup.row.Origin;
import dev.tenon.rollup.value.FieldName;
import dev.tenon.rollup.value.Missing;
import dev.tenon.rollup.value.Value;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** MIN, MAX, ARBITRARY, MAX_BY and their kin. Stored as a byte, 0 or 1, and that many winners. */
final class Pick implements Accumulator.Selecting {
  private final Preference preference;
  private @Nullable Contribution best;

  Pick(Preference preference) {
    this.preference = preference;
  }

  @Override
  public void add(Contribution contribution) {
    if (best == null || preference.compare(contribution, best) < 0) {
      best = contribution;
    }
  }

  @Override
  public Value result() {
    return best == null ? Missing.NULL : best.value();
  }

  @Override
  public @Nullable Origin pickedFrom(@Nullable FieldName field) {
    return best == null ? null : best.origin();
  }

  @Override
  public long resultBytes() {
    return best == null ? 0 : best.estimateBytes();
  }

  @Override
  public Iterable<Contribution> kept() {
    return best == null ? List.of() : List.of(best);
  }

  @Override
  public Comparator<Contribution> order() {
    return preference;
  }

  @Override
  public long relevant() {
    return 1;
  }

  @Override
  public void reset() {
    best = null;
  }

  @Override
  public void load(ByteReader in) {
    best = in.readByte() == 0 ? null : Contribution.CODEC.read(in);
  }

  @Override
  public void store(ByteWriter out) {
    out.writeByte(best == null ? 0 : 1);
    if (best != null) {
      Contribution.CODEC.write(best, out);
    }
  }
}
