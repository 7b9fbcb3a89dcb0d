package dev.tenon.rollup.data.value;

import dev.tenon.rollup.data.bytes.ByteWriter;
import java.util.Arrays;
import java.util.Random;

/**
 * Finds one document's fields by the exact names of packed ones, in constant time, and then packs
 * those that are wanted. One index serves many documents in turn.
 */
public final class FieldIndex {
  private static final int SMALL = 32;

  // Seeded anew in each process, so that no set of names collides everywhere.
  private static final int SEED = new Random().nextInt() | 1;

  private FieldNames names = FieldNames.NONE;
  private byte[] array = {};
  private int count;
  private int spelled;

  // For each field, by its place in the document.
  private int[] numbers = new int[SMALL];
  private int[] nameStarts = new int[SMALL];
  private int[] valueStarts = new int[SMALL];
  private int[] fieldEnds = new int[SMALL];
  private boolean[] dropped = new boolean[SMALL];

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
    array = document.array;
    for (Fields field = document.fields(); field.next(); count++) {
      if (count == numbers.length) {
        grow();
      }
      int number = names.numberOf(field, numbers[count]);
      numbers[count] = number;
      nameStarts[count] = field.nameStart;
      valueStarts[count] = field.valueStart;
      fieldEnds[count] = field.fieldEnd;
      dropped[count] = false;
      if (number == FieldNames.UNKNOWN) {
        spelled++;
      } else {
        places[number] = count;
      }
    }
    if (spelled > 0) {
      indexSpelledNames();
    }
  }

  private void grow() {
    numbers = Arrays.copyOf(numbers, 2 * count);
    nameStarts = Arrays.copyOf(nameStarts, 2 * count);
    dropped = Arrays.copyOf(dropped, 2 * count);
    valueStarts = Arrays.copyOf(valueStarts, 2 * count);
    fieldEnds = Arrays.copyOf(fieldEnds, 2 * count);
  }

  private void indexSpelledNames() {
    slots = new int[Integer.highestOneBit(spelled) * 4];
    for (int place = 0; place < count; place++) {
      if (numbers[place] == FieldNames.UNKNOWN) {
        int slot = firstSlot(array, nameStarts[place], valueStarts[place]);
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
      if (valueStarts[place] - nameStarts[place] == length
          && Fields.sameBytes(array, nameStarts[place], field.array, field.nameStart, length)) {
        return place;
      }
    }
    return -1;
  }

  public Value value(int place) {
    return Encoding.valueAt(array, valueStarts[place]);
  }

  public boolean isNull(int place) {
    return array[valueStarts[place]] == Encoding.NULL;
  }

  public void drop(int place) {
    dropped[place] = true;
  }

  /** Writes the fields that were not dropped, packed. */
  public void packRest(ByteWriter out) {
    for (int place = 0; place < count; place++) {
      if (!dropped[place]) {
        FieldNames.pack(
            numbers[place], array, nameStarts[place], valueStarts[place], fieldEnds[place], out);
      }
    }
  }

  private int firstSlot(byte[] bytes, int start, int end) {
    int hash = end - start;
    for (int i = start; i < end; i++) {
      hash = Integer.rotateLeft((hash ^ bytes[i]) * SEED, 13);
    }
    return (hash * 0x9E3779B1) >>> (Integer.numberOfLeadingZeros(slots.length) + 1);
  }
}
