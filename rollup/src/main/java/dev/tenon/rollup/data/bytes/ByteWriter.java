package dev.tenon.rollup.data.bytes;

import static dev.tenon.rollup.data.bytes.ByteReader.HIGH_BITS;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing byte array. Fixed-width numbers are little-endian; varints are LEB128. */
public final class ByteWriter {
  static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private static final int LARGEST_ARRAY_KEPT = 64 << 10;

  /** From this size on, unused room matters more to the heap than copying does to the time. */
  private static final int LARGE_BYTES = 4 << 20;

  /** Names and most values are no longer, and two words are copied sooner than a call is made. */
  private static final int SHORT_BYTES = 2 * Long.BYTES;

  private byte[] array;
  private int size;

  public ByteWriter() {
    this(64);
  }

  public ByteWriter(int capacity) {
    array = new byte[capacity];
  }

  /** The backing array, valid up to {@link #size} and until the next write. */
  public byte[] array() {
    return array;
  }

  /**
   * The backing array, for writing up to {@code count} more bytes and then calling {@link
   * #truncate}.
   */
  public byte[] arrayWithRoom(int count) {
    reserve(count);
    return array;
  }

  public static void setLong(byte[] array, int position, long value) {
    LONG.set(array, position, value);
  }

  public int size() {
    return size;
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(array, size);
  }

  /** Empties this writer for its next use, and lets go of an unusually large array. */
  public void clear() {
    size = 0;
    if (array.length > LARGEST_ARRAY_KEPT) {
      array = new byte[LARGEST_ARRAY_KEPT];
    }
  }

  public void truncate(int newSize) {
    size = newSize;
  }

  public void writeByte(int value) {
    reserve(1);
    array[size++] = (byte) value;
  }

  public void writeInt(int value) {
    reserve(Integer.BYTES);
    INT.set(array, size, value);
    size += Integer.BYTES;
  }

  /** Moves the bytes from {@code position} on, to make room for so many there. */
  public void insertRoom(int position, int count) {
    reserve(count);
    System.arraycopy(array, position, array, position + count, size - position);
    size += count;
  }

  /** Fills in a length that was not known when its place was written. */
  public void setInt(int position, int value) {
    INT.set(array, position, value);
  }

  public void writeLong(long value) {
    writeLowBytes(value, Long.BYTES);
  }

  public void writeLowBytes(long value, int count) {
    reserve(Long.BYTES);
    LONG.set(array, size, value);
    size += count;
  }

  /** Up to sixteen bytes, from the low end of {@code first} on. */
  public void writeLowBytes(long first, long second, int count) {
    reserve(2 * Long.BYTES);
    LONG.set(array, size, first);
    LONG.set(array, size + Long.BYTES, second);
    size += count;
  }

  public void writeVarint(long value) {
    if ((value & ~0x7FL) == 0) {
      writeByte((int) value);
    } else {
      writeLongVarint(value);
    }
  }

  /** Without a loop, whose end the processor would often guess wrong. */
  private void writeLongVarint(long value) {
    long sevens = (value & 0x000000000FFFFFFFL) | (value & 0x00FFFFFFF0000000L) << 4;
    sevens = (sevens & 0x00003FFF00003FFFL) | (sevens & 0x0FFFC0000FFFC000L) << 2;
    sevens = (sevens & 0x007F007F007F007FL) | (sevens & 0x3F803F803F803F80L) << 1;
    long beyond = value >>> 56;
    if (beyond == 0) {
      int count = Long.BYTES - Long.numberOfLeadingZeros(sevens) / Byte.SIZE;
      writeLowBytes(sevens | HIGH_BITS >>> (Byte.SIZE * (Long.BYTES + 1 - count)), count);
    } else {
      writeLong(sevens | HIGH_BITS);
      writeVarint(beyond);
    }
  }

  /** Zigzag: small negative numbers stay short. */
  public void writeSignedVarint(long value) {
    writeVarint((value << 1) ^ (value >> 63));
  }

  public void writeBytes(byte[] source) {
    writeBytes(source, 0, source.length);
  }

  public void writeBytes(byte[] source, int offset, int length) {
    if (length <= SHORT_BYTES
        && offset <= source.length - SHORT_BYTES
        && size <= array.length - SHORT_BYTES) {
      LONG.set(array, size, (long) LONG.get(source, offset));
      LONG.set(array, size + Long.BYTES, (long) LONG.get(source, offset + Long.BYTES));
    } else {
      reserve(length);
      System.arraycopy(source, offset, array, size, length);
    }
    size += length;
  }

  /** The length as a varint, then the bytes. */
  public void writeSized(byte[] source) {
    writeVarint(source.length);
    writeBytes(source);
  }

  /** Starts what {@link #writeSized} writes, and returns what {@link #closeSized} needs. */
  public int openSized() {
    writeByte(0);
    return size - 1;
  }

  public void closeSized(int start) {
    int length = size - start - 1;
    if (length < 0x80) {
      array[start] = (byte) length;
    } else {
      byte[] content = Arrays.copyOfRange(array, start + 1, size);
      size = start;
      writeSized(content);
    }
  }

  /** The number in decimal ASCII digits. */
  public void writeDigits(long value) {
    if (value < 0) {
      writeAscii(Long.toString(value));
      return;
    }
    int count = 1;
    for (long power = 10; count < 19 && value >= power; power *= 10) {
      count++;
    }
    reserve(count);
    size += count;
    long rest = value;
    for (int position = size - 1; position >= size - count; position--, rest /= 10) {
      array[position] = (byte) ('0' + rest % 10);
    }
  }

  public void writeAscii(String text) {
    reserve(text.length());
    for (int i = 0; i < text.length(); i++) {
      array[size++] = (byte) text.charAt(i);
    }
  }

  private void reserve(int count) {
    if (count > array.length - size) {
      grow(count);
    }
  }

  /** Apart, so that the compiler's copies of every write stay small. */
  private void grow(int count) {
    int needed = Math.addExact(size, count);
    // Some room is left after a large value, since a few more bytes usually follow.
    int roomy = needed < LARGE_BYTES ? 2 * array.length : needed + needed / 8;
    array = Arrays.copyOf(array, Math.max(needed, roomy));
  }
}
