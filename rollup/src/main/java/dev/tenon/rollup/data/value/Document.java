package dev.tenon.rollup.data.value;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;

/** An object: named values, still encoded. No two names are equal, and no value is absent. */
public final class Document extends Span implements Value {
  public static final Document EMPTY = builder().build();

  /**
   * Where the field after the one last found starts, since fields are mostly asked for in order.
   * Threads may race on it: any field's start will do, and so will 0.
   */
  private int nextLikelyOffset;

  Document(byte[] array, int start, int end) {
    super(array, start, end);
  }

  public static Builder builder() {
    return new Builder(64);
  }

  public static Builder builder(int expectedBytes) {
    return new Builder(expectedBytes);
  }

  public static Document of(Map<String, ? extends Value> fields) {
    Builder builder = builder();
    fields.forEach(builder::add);
    return builder.build();
  }

  /** The field with exactly that name, else the first that it matches, else absent. */
  public Value get(FieldName name) {
    int valueStart = find(name);
    return valueStart < 0 ? Missing.ABSENT : Encoding.valueAt(array, valueStart);
  }

  /** Writes what {@link #get} gives, without decoding it. */
  public void writeField(FieldName name, ByteWriter out) {
    int valueStart = find(name);
    if (valueStart < 0) {
      Missing.ABSENT.writeTo(out);
    } else {
      Encoding.copy(array, valueStart, out);
    }
  }

  /** Where the field's value starts, or -1. */
  private int find(FieldName name) {
    int likely = start + nextLikelyOffset;
    return likely < end && name.encoded.areAt(array, likely)
        ? found(likely + name.encoded.byteCount())
        : search(name);
  }

  private int found(int valueStart) {
    nextLikelyOffset = Encoding.skip(array, valueStart) - start;
    return valueStart;
  }

  private int search(FieldName name) {
    int nearMatch = -1;
    // The walk of Fields, in local variables: every path of every expression comes through here.
    for (int position = start; position < end; ) {
      int nameStart = position + 1;
      int nameLength = array[position];
      if (nameLength < 0) {
        ByteReader in = new ByteReader(array, position, end);
        nameLength = in.readCount();
        nameStart = in.position();
      }
      int valueStart = nameStart + nameLength;
      if (name.encoded.areAt(array, position)) {
        return found(valueStart);
      } else if (nearMatch < 0 && name.matches(array, nameStart, valueStart)) {
        nearMatch = valueStart;
      }
      position = Encoding.skip(array, valueStart);
    }
    return nearMatch;
  }

  public Value get(String name) {
    return get(FieldName.of(name));
  }

  public Fields fields() {
    return new Fields(this);
  }

  /** Whether both have the same names in the same order. */
  public boolean hasNamesOf(Document other) {
    Fields theirs = other.fields();
    for (Fields mine = fields(); mine.next(); ) {
      int length = mine.valueStart - mine.nameStart;
      if (!theirs.next()
          || theirs.valueStart - theirs.nameStart != length
          || !Fields.sameBytes(array, mine.nameStart, other.array, theirs.nameStart, length)) {
        return false;
      }
    }
    return !theirs.next();
  }

  public int size() {
    int count = 0;
    for (Fields field = fields(); field.next(); ) {
      count++;
    }
    return count;
  }

  /** The fields in their order, in a map that the caller may change. */
  public Map<String, Value> toMap() {
    Map<String, Value> map = new LinkedHashMap<>();
    for (Fields field = fields(); field.next(); ) {
      map.put(field.name().toString(), field.value());
    }
    return map;
  }

  /** The fields in the order in which ksqlDB walks a map, which shows in some of its results. */
  public Map<String, Value> toHashOrder() {
    return new HashMap<>(toMap());
  }

  /** The field with exactly that name, else absent. */
  public Value getExactly(TextValue name) {
    for (Fields field = fields(); field.next(); ) {
      if (field.name().equals(name)) {
        return field.value();
      }
    }
    return Missing.ABSENT;
  }

  @Override
  public Kind kind() {
    return Kind.OBJECT;
  }

  @Override
  public void writeTo(ByteWriter out) {
    writeTagged(out, Encoding.OBJECT);
  }

  @Override
  public String toString() {
    return toMap().toString();
  }

  /** Leaves out absent values. The caller sees to it that names do not repeat. */
  public static final class Builder {
    private final ByteWriter out;

    private Builder(int expectedBytes) {
      out = new ByteWriter(expectedBytes);
    }

    public Builder add(String name, Value value) {
      return add(TextValue.of(name), value);
    }

    public Builder add(String name, String text) {
      return add(name, TextValue.of(text));
    }

    public Builder add(String name, long number) {
      return add(name, new IntValue(number));
    }

    public Builder add(FieldName name, Value value) {
      if (value != Missing.ABSENT) {
        name.encoded.writeTo(out);
        Encoding.write(value, out);
      }
      return this;
    }

    public Builder add(TextValue name, Value value) {
      if (value != Missing.ABSENT) {
        out.writeVarint(name.byteCount());
        out.writeBytes(name.array, name.start, name.byteCount());
        Encoding.write(value, out);
      }
      return this;
    }

    /** Copies the field under the cursor. */
    public Builder add(Fields field) {
      out.writeBytes(field.array, field.fieldStart, field.fieldEnd - field.fieldStart);
      return this;
    }

    public Builder addAll(Document document) {
      out.writeBytes(document.array, document.start, document.byteCount());
      return this;
    }

    /** Copies the fields between those that are left out in one piece. */
    public Builder addAllBut(Document document, Predicate<Fields> leftOut) {
      int uncopied = document.start;
      for (Fields field = document.fields(); field.next(); ) {
        if (leftOut.test(field)) {
          out.writeBytes(document.array, uncopied, field.fieldStart - uncopied);
          uncopied = field.fieldEnd;
        }
      }
      out.writeBytes(document.array, uncopied, document.end - uncopied);
      return this;
    }

    public Document build() {
      return new Document(out.array(), 0, out.size());
    }
  }
}
