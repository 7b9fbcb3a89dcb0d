package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.data.value.ValueOrder;
import dev.tenon.rollup.state.Codec;

/**
 * What one record gives to one merge function.
 *
 * @param rank what places the value among others: MAX_BY's {@code by}, an array of ORDER BY terms,
 *     a map's key; absent if the function has no such thing
 */
public record Contribution(Value value, Value rank, Origin origin) {
  static final Codec<Contribution> CODEC =
      new Codec<>() {
        @Override
        public void write(Contribution contribution, ByteWriter out) {
          contribution.value.writeTo(out);
          contribution.rank.writeTo(out);
          contribution.origin.writeTo(out);
        }

        @Override
        public Contribution read(ByteReader in) {
          return new Contribution(Encoding.read(in), Encoding.read(in), Origin.read(in));
        }
      };

  /** The rank of the contribution that is stored at {@code start}. */
  static Value rankAt(byte[] array, int start) {
    return Encoding.valueAt(array, Encoding.skip(array, start));
  }

  long estimateBytes() {
    return (long) Encoding.estimateBytes(value) + Encoding.estimateBytes(rank);
  }

  /** Earlier records first. Computed rows share an origin, so their values tell them apart. */
  static int byOrigin(Contribution one, Contribution other) {
    int order = one.origin.compareTo(other.origin);
    order = order != 0 ? order : ValueOrder.compareStrictly(one.value, other.value);
    return order != 0 ? order : ValueOrder.compareStrictly(one.rank, other.rank);
  }
}
