package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.value.EncodedOrder;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Rank;
import dev.tenon.rollup.data.value.RunningSum;
import dev.tenon.rollup.data.value.SortOrder;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.data.value.ValueOrder;
import dev.tenon.rollup.state.Codec;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one record gives to one merge function: a value, a rank and an origin. The rank places the
 * value among others: MAX_BY's {@code by}, an array of ORDER BY terms, a map's key; it is absent if
 * the function has no such thing.
 *
 * <p>It is a view of encoded bytes, since most are only compared and copied.
 */
public final class Contribution {
  static final Codec<Contribution> CODEC =
      new Codec<>() {
        @Override
        public void write(Contribution contribution, ByteWriter out) {
          contribution.writeValueAndRank(out);
          contribution.writeOrigin(out);
        }

        @Override
        public Contribution read(ByteReader in) {
          int valueStart = Encoding.pass(in);
          return new Contribution(in.array(), valueStart, Encoding.pass(in), Origin.pass(in), null);
        }
      };

  private static final int NOT_ENCODED = -1;

  private final byte[] array;
  private final int valueStart;
  private final int rankStart;
  private final int originStart;

  /** Null if it is encoded. */
  private final @Nullable Origin origin;

  private Contribution(
      byte[] array, int valueStart, int rankStart, int originStart, @Nullable Origin origin) {
    this.array = array;
    this.valueStart = valueStart;
    this.rankStart = rankStart;
    this.originStart = originStart;
    this.origin = origin;
  }

  public Contribution(Value value, Value rank, Origin origin) {
    ByteWriter out =
        new ByteWriter(Encoding.estimateBytes(value) + Encoding.estimateBytes(rank) + Long.BYTES);
    value.writeTo(out);
    valueStart = 0;
    rankStart = out.size();
    rank.writeTo(out);
    array = out.array();
    originStart = NOT_ENCODED;
    this.origin = origin;
  }

  /** A view of a value and a rank, whose array never changes. */
  static Contribution at(byte[] array, int valueStart, int rankStart, Origin origin) {
    return new Contribution(array, valueStart, rankStart, NOT_ENCODED, origin);
  }

  /** A view of what {@link #CODEC} wrote there. */
  static Contribution storedAt(byte[] array, int start) {
    int rankStart = Encoding.skip(array, start);
    return new Contribution(array, start, rankStart, Encoding.skip(array, rankStart), null);
  }

  /** A view of a rank and an origin. The rank stands in for the value. */
  static Contribution withoutValueAt(byte[] array, int rankStart) {
    return new Contribution(array, rankStart, rankStart, Encoding.skip(array, rankStart), null);
  }

  /** Reads a value, and a rank unless it is this one's, from the array that this was read from. */
  Contribution readSibling(ByteReader in, boolean sharesRank) {
    int start = Encoding.pass(in);
    return new Contribution(
        array, start, sharesRank ? rankStart : Encoding.pass(in), originStart, null);
  }

  public Value value() {
    return Encoding.valueAt(array, valueStart);
  }

  public Value rank() {
    return Encoding.valueAt(array, rankStart);
  }

  public Origin origin() {
    return origin != null ? origin : Origin.read(new ByteReader(array, originStart, array.length));
  }

  /** The origin's input. */
  int input() {
    return origin != null ? origin.input() : Origin.inputAt(array, originStart);
  }

  /** As {@link RunningSum#addIfAlike}. */
  boolean addValueIfAlike(RunningSum sum) {
    return sum.addIfAlike(array, valueStart);
  }

  Contribution copy() {
    return withValue(value());
  }

  Contribution withValue(Value value) {
    return new Contribution(value, rank(), origin());
  }

  void writeValue(ByteWriter out) {
    Encoding.copy(array, valueStart, out);
  }

  void writeValueAndRank(ByteWriter out) {
    int valueEnd = Encoding.skip(array, valueStart);
    if (valueEnd == rankStart) {
      out.writeBytes(array, valueStart, Encoding.skip(array, rankStart) - valueStart);
    } else {
      writeValue(out);
      writeRank(out);
    }
  }

  void writeRank(ByteWriter out) {
    Encoding.copy(array, rankStart, out);
  }

  void writeOrigin(ByteWriter out) {
    if (origin != null) {
      origin.writeTo(out);
    } else {
      Origin.copy(array, originStart, out);
    }
  }

  /** Whether both came with one record, or were read as siblings. */
  @SuppressWarnings("ReferenceEquality") // It may miss some, and must be quick.
  boolean isSiblingOf(Contribution other) {
    return array == other.array && originStart == other.originStart && origin == other.origin;
  }

  boolean hasRankOf(Contribution other) {
    return Encoding.areSame(array, rankStart, other.array, other.rankStart);
  }

  int rankBytes() {
    return Encoding.skip(array, rankStart) - rankStart;
  }

  long estimateBytes() {
    return (long) Encoding.skip(array, valueStart) - valueStart + rankBytes();
  }

  /** In {@link ValueOrder}. */
  static int compareValues(Contribution one, Contribution other) {
    int order = EncodedOrder.compare(one.array, one.valueStart, other.array, other.valueStart);
    return order != EncodedOrder.UNDECIDED ? order : ValueOrder.compare(one.value(), other.value());
  }

  /** In {@link Rank}'s order. */
  static int compareRanks(Contribution one, Contribution other) {
    int order = EncodedOrder.compare(one.array, one.rankStart, other.array, other.rankStart);
    return order != EncodedOrder.UNDECIDED ? order : Rank.compare(one.rank(), other.rank());
  }

  /** Of two whose ranks are the terms of an ORDER BY. */
  static int compareFirstTerms(Contribution one, Contribution other, SortOrder direction) {
    int first = one.rankStart + Encoding.SIZED_HEADER_BYTES;
    int second = other.rankStart + Encoding.SIZED_HEADER_BYTES;
    int order = EncodedOrder.compare(one.array, first, other.array, second);
    if (order == EncodedOrder.UNDECIDED) {
      return direction.compare(
          Encoding.valueAt(one.array, first), Encoding.valueAt(other.array, second));
    }
    return direction.descending() ? -order : order;
  }

  static int compareOrigins(Contribution one, Contribution other) {
    if (one.origin != null) {
      return other.origin != null
          ? one.origin.compareTo(other.origin)
          : one.origin.compareTo(other.array, other.originStart);
    }
    return -other.origin().compareTo(one.array, one.originStart);
  }

  /** Earlier records first. Computed rows share an origin, so their values tell them apart. */
  static int byOrigin(Contribution one, Contribution other) {
    int order = compareOrigins(one, other);
    order = order != 0 ? order : ValueOrder.compareStrictly(one.value(), other.value());
    return order != 0 ? order : ValueOrder.compareStrictly(one.rank(), other.rank());
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof Contribution other
        && Encoding.areSame(array, valueStart, other.array, other.valueStart)
        && hasRankOf(other)
        && origin().equals(other.origin());
  }

  @Override
  public int hashCode() {
    return Objects.hash(value(), rank(), origin());
  }
}
