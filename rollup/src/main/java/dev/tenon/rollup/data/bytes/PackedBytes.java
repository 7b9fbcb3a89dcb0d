package dev.tenon.rollup.data.bytes;

import java.util.Arrays;

/** A few bytes that are often compared and copied. Most fit two words, and then need no loop. */
public final class PackedBytes {
  private static final int PACKED_BYTES = 2 * Long.BYTES;

  private final byte[] bytes;
  private final long first;
  private final long second;
  private final long firstMask;
  private final long secondMask;

  /** Never change the array. */
  public PackedBytes(byte[] bytes) {
    this.bytes = bytes;
    firstMask = maskOf(bytes.length);
    secondMask = maskOf(bytes.length - Long.BYTES);
    first = wordAt(bytes, 0) & firstMask;
    second = wordAt(bytes, Long.BYTES) & secondMask;
  }

  private static long maskOf(int byteCount) {
    return byteCount <= 0 ? 0 : -1L >>> (Byte.SIZE * Math.max(0, Long.BYTES - byteCount));
  }

  private static long wordAt(byte[] bytes, int start) {
    int count = Math.min(Long.BYTES, bytes.length - start);
    return count <= 0 ? 0 : ByteReader.lowBytesAt(bytes, start, count);
  }

  /** As {@link ByteWriter#writeSized} writes them. */
  public static PackedBytes sized(byte[] content) {
    ByteWriter out = new ByteWriter(1 + content.length);
    out.writeSized(content);
    return new PackedBytes(out.toByteArray());
  }

  public int byteCount() {
    return bytes.length;
  }

  public boolean areAt(byte[] array, int position) {
    if (bytes.length <= PACKED_BYTES && position <= array.length - PACKED_BYTES) {
      return (ByteReader.longAt(array, position) & firstMask) == first
          && (ByteReader.longAt(array, position + Long.BYTES) & secondMask) == second;
    }
    return bytes.length <= array.length - position
        && Arrays.equals(array, position, position + bytes.length, bytes, 0, bytes.length);
  }

  public void writeTo(ByteWriter out) {
    if (bytes.length <= Long.BYTES) {
      out.writeLowBytes(first, bytes.length);
    } else if (bytes.length <= PACKED_BYTES) {
      out.writeLowBytes(first, second, bytes.length);
    } else {
      out.writeBytes(bytes);
    }
  }
}
