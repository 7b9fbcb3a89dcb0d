package dev.tenon.rollup.data.value;

import static dev.tenon.rollup.data.bytes.ByteReader.HIGH_BITS;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;

/** Strict UTF-8: no overlong forms, no surrogates, nothing above U+10FFFF. */
public final class Utf8 {
  private Utf8() {}

  /** Writes a code point that is no surrogate. */
  public static void write(int codePoint, ByteWriter out) {
    int following = codePoint < 0x80 ? 0 : codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
    out.writeByte(
        following == 0 ? codePoint : (0xFF80 >> following) | (codePoint >> (6 * following)));
    for (int shift = 6 * (following - 1); shift >= 0; shift -= 6) {
      out.writeByte(0x80 | ((codePoint >> shift) & 0x3F));
    }
  }

  public static boolean isValid(byte[] bytes, int start, int end) {
    int position = start;
    while (position <= end - Long.BYTES && (ByteReader.longAt(bytes, position) & HIGH_BITS) == 0) {
      position += Long.BYTES;
    }
    while (position < end) {
      int length = bytes[position] >= 0 ? 1 : sequenceLength(bytes, position, end);
      if (length == 0) {
        return false;
      }
      position += length;
    }
    return true;
  }

  /** The length of the multi-byte character at {@code position}, or 0 if it is malformed. */
  public static int sequenceLength(byte[] bytes, int position, int end) {
    int lead = bytes[position] & 0xFF;
    int length = lead < 0xC2 || lead > 0xF4 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (length == 0 || length > end - position) {
      return 0;
    }
    for (int i = 1; i < length; i++) {
      if ((bytes[position + i] & 0xC0) != 0x80) {
        return 0;
      }
    }
    int second = bytes[position + 1] & 0xFF;
    boolean inRange =
        switch (lead) {
          case 0xE0 -> second >= 0xA0;
          case 0xED -> second < 0xA0;
          case 0xF0 -> second >= 0x90;
          case 0xF4 -> second < 0x90;
          default -> true;
        };
    return inRange ? length : 0;
  }
}
