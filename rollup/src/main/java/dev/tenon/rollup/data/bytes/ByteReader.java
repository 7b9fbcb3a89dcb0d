package dev.tenon.rollup.data.bytes;

import java.util.Arrays;

/** Reads back what a {@link ByteWriter} wrote. It trusts its bytes: check a checksum first. */
public final class ByteReader {
  /** The high bit of each of a word's bytes. */
  public static final long HIGH_BITS = 0x8080808080808080L;

  private final byte[] array;
  private final int end;
  private int position;

  public ByteReader(byte[] array) {
    this(array, 0, array.length);
  }

  public ByteReader(byte[] array, int start, int end) {
    this.array = array;
    this.position = start;
    this.end = end;
  }

  public static int intAt(byte[] array, int position) {
    return (int) ByteWriter.INT.get(array, position);
  }

  public static long longAt(byte[] array, int position) {
    return (long) ByteWriter.LONG.get(array, position);
  }

  /** A signed number from its {@code count} low bytes, 1 to 8. */
  public static long lowBytesAt(byte[] array, int position, int count) {
    if (position + Long.BYTES <= array.length) {
      int unusedBits = Long.SIZE - Byte.SIZE * count;
      return longAt(array, position) << unusedBits >> unusedBits;
    }
    long value = array[position + count - 1];
    for (int i = count - 2; i >= 0; i--) {
      value = value << Byte.SIZE | (array[position + i] & 0xFF);
    }
    return value;
  }

  public byte[] array() {
    return array;
  }

  public int position() {
    return position;
  }

  public int remaining() {
    return end - position;
  }

  public boolean hasMore() {
    return position < end;
  }

  public void skip(int count) {
    position += count;
  }

  /** The next byte, from 0 to 255. */
  public int readByte() {
    return array[position++] & 0xFF;
  }

  public int readInt() {
    position += Integer.BYTES;
    return intAt(array, position - Integer.BYTES);
  }

  public long readLong() {
    position += Long.BYTES;
    return longAt(array, position - Long.BYTES);
  }

  public long readVarint() {
    return array[position] >= 0 ? array[position++] : readLongVarint();
  }

  private long readLongVarint() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = array[position++];
      value |= (long) (next & 0x7F) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  /** A varint that counts or measures something in memory. */
  public int readCount() {
    return (int) readVarint();
  }

  public long readSignedVarint() {
    long zigzag = readVarint();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  public byte[] readBytes(int count) {
    position += count;
    return Arrays.copyOfRange(array, position - count, position);
  }

  public byte[] readSized() {
    return readBytes(readCount());
  }
}
