package dev.tenon.rollup.data.value;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.bytes.PackedBytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Numbers for the field names that many stored rows have, so that each row need not spell them.
 * Names are only ever added, so what an earlier list packed, a later one unpacks. Immutable.
 *
 * <pre>
 * packed field   varint twice the name's number, plus 1 | value
 *                varint twice the name's size | name | value
 * stored list    each name, and the byte FF
 * </pre>
 */
public final class FieldNames {
  public static final FieldNames NONE = new FieldNames(new byte[0]);
  public static final int UNKNOWN = NameTable.NONE;
  static final int MOST_NAMES = 512;
  private static final int LONGEST_NAME_BYTES = 64;

  /** No UTF-8 has this byte. */
  private static final byte END_OF_NAME = -1;

  private final byte[] stored;

  private final NameTable table;
  private final PackedBytes[] sizedNames;

  private FieldNames(byte[] stored) {
    this.stored = stored;
    List<byte[]> names = new ArrayList<>();
    for (int start = 0, at = 0; at < stored.length && names.size() < MOST_NAMES; at++) {
      if (stored[at] == END_OF_NAME) {
        names.add(Arrays.copyOfRange(stored, start, at));
        start = at + 1;
      }
    }
    table = new NameTable(names);
    sizedNames = names.stream().map(PackedBytes::sized).toArray(PackedBytes[]::new);
  }

  /** What {@link #writeWith} wrote. */
  public static FieldNames read(byte @Nullable [] stored) {
    return stored == null ? NONE : new FieldNames(stored);
  }

  /** Writes this list with one more name, for which it {@link #hasRoomFor has room}. */
  public void writeWith(TextValue name, ByteWriter out) {
    out.writeBytes(stored);
    out.writeBytes(name.array, name.start, name.byteCount());
    out.writeByte(END_OF_NAME);
  }

  /** Whether the name has no number, and could get one. */
  public boolean hasRoomFor(TextValue name) {
    return !isFull()
        && name.byteCount() <= LONGEST_NAME_BYTES
        && numberOf(name.array, name.start, name.end) == UNKNOWN;
  }

  public boolean isFull() {
    return size() == MOST_NAMES;
  }

  int size() {
    return table.size();
  }

  int numberOf(byte[] array, int start, int end) {
    return table.find(array, start, end - start, UNKNOWN);
  }

  /** Writes the document's fields, and returns whether all their names had numbers. */
  public boolean pack(Document document, ByteWriter out) {
    boolean knowsAll = true;
    int number = UNKNOWN;
    for (Fields field = document.fields(); field.next(); ) {
      // Names were mostly numbered in the order in which rows have them.
      number = numberOf(field, number + 1);
      pack(number, field.array, field.nameStart, field.valueStart, field.fieldEnd, out);
      knowsAll &= number != UNKNOWN;
    }
    return knowsAll;
  }

  int numberOf(Fields field, int likelyNumber) {
    return table.find(
        field.array, field.nameStart, field.valueStart - field.nameStart, likelyNumber);
  }

  /** Writes one field, whose name has that number. */
  static void pack(
      int number, byte[] array, int nameStart, int valueStart, int end, ByteWriter out) {
    int copied = number == UNKNOWN ? nameStart : valueStart;
    out.writeVarint(number == UNKNOWN ? 2L * (valueStart - nameStart) : 2L * number + 1);
    out.writeBytes(array, copied, end - copied);
  }

  /** The document whose fields were packed into these bytes. */
  public Document unpack(BytesValue packed) {
    return unpack(List.of(packed));
  }

  /** One document of the fields of all the parts, which share no name. */
  public Document unpack(List<BytesValue> parts) {
    int packedBytes = 0;
    for (int i = 0; i < parts.size(); i++) {
      packedBytes += parts.get(i).byteCount();
    }
    ByteWriter out = new ByteWriter(packedBytes + Math.min(packedBytes, stored.length) + 16);
    PackedFields field = new PackedFields();
    for (int i = 0; i < parts.size(); i++) {
      for (field.moveTo(parts.get(i)); field.next(); ) {
        int copied = field.nameStart;
        if (field.number == UNKNOWN) {
          out.writeVarint(field.valueStart - copied);
        } else {
          sizedNames[field.number].writeTo(out);
        }
        out.writeBytes(field.array, copied, field.fieldEnd - copied);
      }
    }
    return new Document(out.array(), 0, out.size());
  }
}
