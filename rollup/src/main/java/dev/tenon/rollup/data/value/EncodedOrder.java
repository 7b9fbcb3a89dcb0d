package dev.tenon.rollup.data.value;

import dev.tenon.rollup.data.bytes.ByteReader;

/**
 * Compares two values without decoding them, where both count the same unit, as times, versions and
 * amounts mostly do. {@link ValueOrder} and {@link Rank} agree on those.
 */
public final class EncodedOrder {
  public static final int UNDECIDED = Integer.MIN_VALUE;

  private EncodedOrder() {}

  /** As a comparator, or else {@link #UNDECIDED}. */
  public static int compare(byte[] left, int leftStart, byte[] right, int rightStart) {
    int leftTag = left[leftStart];
    int rightTag = right[rightStart];
    int kinds = (leftTag & 0xF0) << Byte.SIZE | (rightTag & 0xF0);
    if (kinds == (Encoding.INT << Byte.SIZE | Encoding.INT)) {
      return Long.compare(
          ByteReader.lowBytesAt(left, leftStart + 1, leftTag & 0x0F),
          ByteReader.lowBytesAt(right, rightStart + 1, rightTag & 0x0F));
    }
    if (kinds == (Encoding.SMALL_DECIMAL << Byte.SIZE | Encoding.SMALL_DECIMAL)
        && left[leftStart + 1] == right[rightStart + 1]) {
      return Long.compare(
          ByteReader.lowBytesAt(left, leftStart + 2, leftTag & 0x0F),
          ByteReader.lowBytesAt(right, rightStart + 2, rightTag & 0x0F));
    }
    if (leftTag == Encoding.TIMESTAMP && rightTag == Encoding.TIMESTAMP) {
      return Long.compare(
          ByteReader.longAt(left, leftStart + 1), ByteReader.longAt(right, rightStart + 1));
    }
    return leftTag == Encoding.ABSENT && rightTag == Encoding.ABSENT ? 0 : UNDECIDED;
  }
}
