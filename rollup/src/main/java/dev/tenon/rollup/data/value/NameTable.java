package dev.tenon.rollup.data.value;

import dev.tenon.rollup.data.bytes.ByteReader;
import java.util.List;

/**
 * Finds a name among a few others. Most are no longer than two words, so their size and their two
 * ends say all, and no loop compares them. Immutable.
 */
final class NameTable {
  static final int NONE = -1;
  private static final long LOWER_CASE = 0x2020202020202020L;

  private final byte[][] names;

  /** Three for each name: its first word, its last word and its size. */
  private final long[] ends;

  /** Open addressing, by a hash that letter case does not change. Each holds a place plus one. */
  private final int[] slots;

  NameTable(List<byte[]> list) {
    names = list.toArray(byte[][]::new);
    ends = new long[3 * names.length];
    slots = new int[Integer.highestOneBit(names.length + 1) * 8];
    for (int place = 0; place < names.length; place++) {
      int length = names[place].length;
      ends[3 * place] = firstWord(names[place], 0, length);
      ends[3 * place + 1] = lastWord(names[place], 0, length);
      ends[3 * place + 2] = length;
      int slot = firstSlot(ends[3 * place], ends[3 * place + 1], length);
      while (placeIn(slot) != NONE) {
        slot++;
      }
      slots[slot & (slots.length - 1)] = place + 1;
    }
  }

  int size() {
    return names.length;
  }

  /**
   * The place of exactly this name, or {@link #NONE}.
   *
   * @param likely the place to try first, or any other number
   */
  int find(byte[] array, int start, int length, int likely) {
    long first = firstWord(array, start, length);
    long last = lastWord(array, start, length);
    if (likely >= 0 && likely < names.length && isAt(likely, first, last, array, start, length)) {
      return likely;
    }
    for (int slot = firstSlot(first, last, length); ; slot++) {
      int place = placeIn(slot);
      if (place == NONE || isAt(place, first, last, array, start, length)) {
        return place;
      }
    }
  }

  /** From here to the next empty slot lie all names that differ from this one in ASCII case. */
  static int firstSlot(long first, long last, int length) {
    long mixed =
        ((first | LOWER_CASE) + length) * 0x9E3779B97F4A7C15L
            + (last | LOWER_CASE) * 0xC2B2AE3D27D4EB4FL;
    return (int) (mixed >>> 48);
  }

  int placeIn(int slot) {
    return slots[slot & (slots.length - 1)] - 1;
  }

  boolean isAt(int place, long first, long last, byte[] array, int start, int length) {
    return ((ends[3 * place] ^ first)
                | (ends[3 * place + 1] ^ last)
                | (ends[3 * place + 2] ^ length))
            == 0
        && (length <= 2 * Long.BYTES || Fields.sameBytes(names[place], 0, array, start, length));
  }

  static long firstWord(byte[] array, int start, int length) {
    return length == 0 ? 0 : ByteReader.lowBytesAt(array, start, Math.min(length, Long.BYTES));
  }

  static long lastWord(byte[] array, int start, int length) {
    return length <= Long.BYTES ? 0 : ByteReader.longAt(array, start + length - Long.BYTES);
  }
}
