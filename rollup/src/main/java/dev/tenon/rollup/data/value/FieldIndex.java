package dev.tenon.rollup.data.value;

import dev.tenon.rollup.data.bytes.ByteWriter;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;

/**
 * Packs one document's fields, and finds them by the exact names of other packed fields, in
 * constant time. One index serves many documents in turn.
 */
public final class FieldIndex {
  private static final int SMALL = 32;

  // Seeded anew in each process, so that no set of names collides everywhere.
  private static final int SEED = new Random().nextInt() | 1;

  private FieldNames names = FieldNames.NONE;
  private BytesValue packed = BytesValue.of(new byte[0]);
  private int count;
  private int spelled;

  // For each field, by its place in the document.
  private int[] numbers = new int[SMALL];
  private int[] nameLengths = new int[SMALL];
  private int[] valueStarts = new int[SMALL];
  private int[] fieldEnds = new int[SMALL];

  /** By a name's number, its field's place. What an earlier document left here does no harm. */
  private int[] places = {};

  /** Open addressing for the spelled names; each slot holds a field's place plus one. */
  private int[] slots = {};

  /** Indexes {@code document} from now on. */
  public void reset(Document document, FieldNames newNames) {
    names = newNames;
    if (places.length < names.size()) {
      places = new int[names.size()];
    }
    count = 0;
    spelled = 0;
    ByteWriter out = new ByteWriter(document.byteCount() + 16);
    for (Fields field = document.fields(); field.next(); count++) {
      if (count == numbers.length) {
        grow();
      }
      int number = names.pack(field, numbers[count], out);
      numbers[count] = number;
      fieldEnds[count] = out.size();
      valueStarts[count] = out.size() - (field.fieldEnd - field.valueStart);
      if (number == FieldNames.UNKNOWN) {
        nameLengths[count] = field.valueStart - field.nameStart;
        spelled++;
      } else {
        places[number] = count;
      }
    }
    packed = new BytesValue(out.array(), 0, out.size());
    if (spelled > 0) {
      indexSpelledNames();
    }
  }

  private void grow() {
    numbers = Arrays.copyOf(numbers, 2 * count);
    nameLengths = Arrays.copyOf(nameLengths, 2 * count);
    valueStarts = Arrays.copyOf(valueStarts, 2 * count);
    fieldEnds = Arrays.copyOf(fieldEnds, 2 * count);
  }

  private void indexSpelledNames() {
    slots = new int[Integer.highestOneBit(spelled) * 4];
    for (int place = 0; place < count; place++) {
      if (numbers[place] == FieldNames.UNKNOWN) {
        int slot =
            firstSlot(packed.array, valueStarts[place] - nameLengths[place], valueStarts[place]);
        while (slots[slot] != 0) {
          slot = (slot + 1) & (slots.length - 1);
        }
        slots[slot] = place + 1;
      }
    }
  }

  public int size() {
    return count;
  }

  /** Whether all the names have numbers. */
  public boolean knowsAllNames() {
    return spelled == 0;
  }

  /** The place, from 0, of the indexed field that has the same name as {@code field}, or -1. */
  public int find(PackedFields field) {
    // A name that was spelled when it was stored may have a number by now.
    int number =
        field.number != FieldNames.UNKNOWN
            ? field.number
            : names.numberOf(field.array, field.nameStart, field.valueStart);
    if (number == FieldNames.UNKNOWN) {
      return spelled == 0 ? -1 : findSpelled(field);
    }
    int place = places[number];
    return place < count && numbers[place] == number ? place : -1;
  }

  private int findSpelled(PackedFields field) {
    int length = field.valueStart - field.nameStart;
    int slot = firstSlot(field.array, field.nameStart, field.valueStart);
    for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
      int place = slots[slot] - 1;
      if (nameLengths[place] == length
          && Fields.sameBytes(
              packed.array, valueStarts[place] - length, field.array, field.nameStart, length)) {
        return place;
      }
    }
    return -1;
  }

  public Value value(int place) {
    return Encoding.valueAt(packed.array, valueStarts[place]);
  }

  public boolean isNull(int place) {
    return packed.array[valueStarts[place]] == Encoding.NULL;
  }

  /** The indexed fields, packed, less those in these places. */
  public BytesValue without(BitSet dropped) {
    FieldFilter filter = new FieldFilter(packed);
    for (int first = dropped.nextSetBit(0); first >= 0; ) {
      int end = dropped.nextClearBit(first);
      filter.drop(first == 0 ? 0 : fieldEnds[first - 1], fieldEnds[end - 1]);
      first = dropped.nextSetBit(end);
    }
    return filter.rest();
  }

  private int firstSlot(byte[] bytes, int start, int end) {
    int hash = end - start;
    for (int i = start; i < end; i++) {
      hash = Integer.rotateLeft((hash ^ bytes[i]) * SEED, 13);
    }
    return (hash * 0x9E3779B1) >>> (Integer.numberOfLeadingZeros(slots.length) + 1);
  }
}
