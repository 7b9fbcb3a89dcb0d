package dev.tenon.rollup.data.value;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds many fields of a document in one walk, each as {@link Document#get} would. Immutable. */
public final class FieldPicker {
  private final FieldName[] names;

  private final NameTable table;

  /** Their letter case cannot be hashed away. */
  private final int[] placesBeyondAscii;

  public FieldPicker(List<FieldName> wanted) {
    names = wanted.toArray(FieldName[]::new);
    table = new NameTable(wanted.stream().map(name -> name.utf8).toList());
    placesBeyondAscii = IntStream.range(0, names.length).filter(i -> !names[i].ascii).toArray();
  }

  /** Sets a value for each name, in their order, from {@code values[first]} on. Those are null. */
  public void pick(Document document, @Nullable Value[] values, int first) {
    int unmet = names.length;
    for (Fields field = document.fields(); unmet > 0 && field.next(); ) {
      byte[] array = field.array;
      int start = field.nameStart;
      int length = field.valueStart - start;
      long head = NameTable.firstWord(array, start, length);
      long tail = NameTable.lastWord(array, start, length);
      int slot = NameTable.firstSlot(head, tail, length);
      for (int place; (place = table.placeIn(slot)) != NameTable.NONE; slot++) {
        boolean isExact = table.isAt(place, head, tail, array, start, length);
        if (isExact
            || (values[first + place] == null
                && names[place].matches(array, start, start + length))) {
          values[first + place] = Encoding.valueAt(array, start + length);
          unmet -= isExact ? 1 : 0;
        }
      }
    }
    if (unmet > 0) {
      pickUnmet(document, values, first);
    }
  }

  private void pickUnmet(Document document, @Nullable Value[] values, int first) {
    for (int place = first; place < first + names.length; place++) {
      if (values[place] == null) {
        values[place] = Missing.ABSENT;
      }
    }
    for (int place : placesBeyondAscii) {
      values[first + place] = document.get(names[place]);
    }
  }
}
