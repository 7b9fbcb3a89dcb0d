package dev.tenon.rollup.data.value;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds many fields of a document in one walk, each as {@link Document#get} would. Immutable. */
public final class FieldPicker {
  private final FieldName[] names;

  /** Open addressing; each slot holds a name's place plus one. */
  private final int[] slots;

  /** Their letter case cannot be hashed away. */
  private final int[] placesBeyondAscii;

  public FieldPicker(List<FieldName> wanted) {
    names = wanted.toArray(FieldName[]::new);
    slots = new int[Integer.highestOneBit(names.length) * 8];
    placesBeyondAscii = IntStream.range(0, names.length).filter(i -> !names[i].ascii).toArray();
    for (int place = 0; place < names.length; place++) {
      if (names[place].ascii) {
        int slot = Fields.hashOfName(names[place].utf8, 0, names[place].utf8.length);
        while (slots[slot & (slots.length - 1)] != 0) {
          slot++;
        }
        slots[slot & (slots.length - 1)] = place + 1;
      }
    }
  }

  /** Sets a value for each name, in their order, from {@code values[first]} on. */
  public void pick(Document document, @Nullable Value[] values, int first) {
    Arrays.fill(values, first, first + names.length, Missing.ABSENT);
    int unmet = names.length - placesBeyondAscii.length;
    for (Fields field = document.fields(); unmet > 0 && field.next(); ) {
      int slot = Fields.hashOfName(field.array, field.nameStart, field.valueStart);
      for (int place; (place = slots[slot & (slots.length - 1)] - 1) >= 0; slot++) {
        if (names[place].equalsExactly(field.array, field.nameStart, field.valueStart)) {
          values[first + place] = field.value();
          unmet--;
        } else if (values[first + place] == Missing.ABSENT && field.matches(names[place])) {
          values[first + place] = field.value();
        }
      }
    }
    for (int place : placesBeyondAscii) {
      values[first + place] = document.get(names[place]);
    }
  }
}
