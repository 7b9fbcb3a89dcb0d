package dev.tenon.rollup.data.value;

import dev.tenon.rollup.data.bytes.ByteReader;
import java.util.Arrays;

/** A cursor over a document's fields. It decodes nothing until asked. */
public final class Fields {
  final byte[] array;
  private final int start;
  private final int end;
  int fieldStart;
  int nameStart;
  int valueStart;
  int fieldEnd;

  Fields(Document document) {
    array = document.array;
    start = document.start;
    end = document.end;
    fieldEnd = document.start;
  }

  /** Moves to the next field, if there is one. */
  public boolean next() {
    if (fieldEnd == end) {
      return false;
    }
    fieldStart = fieldEnd;
    int position = fieldStart;
    int nameLength = array[position++];
    if (nameLength < 0) {
      ByteReader in = new ByteReader(array, fieldStart, end);
      nameLength = in.readCount();
      position = in.position();
    }
    nameStart = position;
    valueStart = position + nameLength;
    fieldEnd = Encoding.skip(array, valueStart);
    return true;
  }

  public TextValue name() {
    return new TextValue(array, nameStart, valueStart);
  }

  public Value value() {
    return Encoding.valueAt(array, valueStart);
  }

  /** Where its value starts in the document's array. */
  public int valueStart() {
    return valueStart;
  }

  /** The fields before this one. */
  public Document earlier() {
    return new Document(array, start, fieldStart);
  }

  /** Whether its name is just these bytes. */
  public boolean isNamed(byte[] name) {
    return valueStart - nameStart == name.length
        && sameBytes(array, nameStart, name, 0, name.length);
  }

  /** Whether {@code name} can mean this field. */
  public boolean matches(FieldName name) {
    return name.matches(array, nameStart, valueStart);
  }

  /** A loop beats {@link Arrays#equals} on names, which are short and mostly differ at once. */
  static boolean sameBytes(byte[] left, int leftStart, byte[] right, int rightStart, int count) {
    if (count >= Long.BYTES) {
      int last = count - Long.BYTES;
      for (int i = 0; i < last; i += Long.BYTES) {
        if (ByteReader.longAt(left, leftStart + i) != ByteReader.longAt(right, rightStart + i)) {
          return false;
        }
      }
      return ByteReader.longAt(left, leftStart + last)
          == ByteReader.longAt(right, rightStart + last);
    }
    for (int i = 0; i < count; i++) {
      if (left[leftStart + i] != right[rightStart + i]) {
        return false;
      }
    }
    return true;
  }
}
