package dev.tenon.rollup.data.value;

import dev.tenon.rollup.data.bytes.ByteReader;

/** A cursor over fields that {@link FieldNames} has packed. It moves from one run to another. */
public final class PackedFields {
  byte[] array = {};
  private int end;
  int fieldStart;

  /** {@link FieldNames#UNKNOWN} if the name is spelled. Otherwise the name here is empty. */
  int number;

  int nameStart;
  int valueStart;
  int fieldEnd;

  /** Stands before the first of these fields. */
  public void moveTo(BytesValue packed) {
    moveTo(packed.array, packed.start, packed.end);
  }

  public void moveTo(byte[] newArray, int start, int newEnd) {
    array = newArray;
    fieldEnd = start;
    end = newEnd;
  }

  /** Moves to the next field, if there is one. */
  public boolean next() {
    if (fieldEnd == end) {
      return false;
    }
    fieldStart = fieldEnd;
    nameStart = fieldStart + 1;
    int code = array[fieldStart];
    if (code < 0) {
      ByteReader in = new ByteReader(array, fieldStart, end);
      code = in.readCount();
      nameStart = in.position();
    }
    boolean isNumber = (code & 1) == 1;
    number = isNumber ? code >>> 1 : FieldNames.UNKNOWN;
    valueStart = isNumber ? nameStart : nameStart + (code >>> 1);
    fieldEnd = Encoding.skip(array, valueStart);
    return true;
  }

  public int start() {
    return fieldStart;
  }

  public int end() {
    return fieldEnd;
  }

  public Value value() {
    return Encoding.valueAt(array, valueStart);
  }

  public boolean isNull() {
    return array[valueStart] == Encoding.NULL;
  }
}
