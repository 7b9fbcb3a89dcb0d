package dev.tenon.rollup.data.value;

import dev.tenon.rollup.data.bytes.ByteWriter;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What rows are grouped, joined and looked up by: the canonical form of each part, encoded. Values
 * that {@code =} holds for give equal keys, so 42, 42.0 and "42" meet in one row.
 */
public final class Key {
  private final byte[] bytes;

  private Key(byte[] bytes) {
    this.bytes = bytes;
  }

  public static Key of(Value... parts) {
    Value only = parts.length == 1 ? canonical(parts[0]) : null;
    if (only instanceof TextValue text) {
      return new Key(Encoding.bytesOf(text));
    } else if (only instanceof IntValue integer) {
      return new Key(Encoding.bytesOf(integer));
    }
    ByteWriter out = new ByteWriter(32);
    for (Value part : parts) {
      canonical(part).writeTo(out);
    }
    return new Key(out.toByteArray());
  }

  public static Key of(List<Value> parts) {
    return of(parts.toArray(Value[]::new));
  }

  /** The key of the one encoded value, if that is plainly its own canonical form. Else null. */
  public static @Nullable Key ofPlain(byte[] array, int position) {
    int tag = array[position] & 0xFF;
    // An integer's text starts with a digit or a minus, and letters come after both.
    boolean isPlain =
        (tag & 0xF0) == Encoding.INT || (tag > Encoding.SHORT_TEXT && array[position + 1] > '9');
    return isPlain
        ? new Key(Arrays.copyOfRange(array, position, Encoding.skip(array, position)))
        : null;
  }

  /** The key whose {@link #bytes} these are. */
  public static Key ofBytes(byte[] bytes) {
    return new Key(bytes);
  }

  /** Whether a part is text that equals a number, but is another key than it: "1.50". */
  public boolean hasDecimalText() {
    for (byte each : bytes) {
      if (each == '.') {
        for (Value part : parts()) {
          if (part instanceof TextValue text && PlainText.number(text) != null) {
            return true;
          }
        }
        break;
      }
    }
    return false;
  }

  /** The one value that stands for all that equal {@code value}. Absent becomes null. */
  public static Value canonical(Value value) {
    if (value instanceof TextValue text) {
      NumberValue integer = text.asPlainInteger();
      return integer != null ? integer : text;
    }
    return value instanceof IntValue ? value : canonicalInside(value);
  }

  /** Inside arrays and objects, text stays text. */
  private static Value canonicalInside(Value value) {
    return switch (value.kind()) {
      case ABSENT -> Missing.NULL;
      case DECIMAL, FLOAT -> canonicalNumber((NumberValue) value);
      case ARRAY ->
          ArrayValue.of(((ArrayValue) value).toList().stream().map(Key::canonicalInside).toList());
      case OBJECT -> {
        if (isPlainlyCanonical((Document) value)) {
          yield value;
        }
        Document.Builder sorted = Document.builder();
        ValueOrder.byName((Document) value)
            .forEach((name, field) -> sorted.add(name, canonicalInside(field)));
        yield sorted.build();
      }
      default -> value;
    };
  }

  /** Whether it has only integers and text, in the order of their names, as most record keys do. */
  private static boolean isPlainlyCanonical(Document object) {
    TextValue last = null;
    for (Fields field = object.fields(); field.next(); ) {
      Value value = field.value();
      if (!(value instanceof IntValue || value instanceof TextValue)
          || (last != null && last.compareBytes(field.name()) > 0)) {
        return false;
      }
      last = field.name();
    }
    return true;
  }

  private static Value canonicalNumber(NumberValue number) {
    if (!number.isFinite()) {
      return number;
    }
    BigDecimal shortest = number.toDecimal().stripTrailingZeros();
    return NumberValue.exact(shortest.scale() < 0 ? shortest.setScale(0) : shortest);
  }

  /** Whether every part is null. */
  public boolean isNull() {
    for (byte next : bytes) {
      if (next != Encoding.NULL) {
        return false;
      }
    }
    return true;
  }

  /** Never change the array. */
  public byte[] bytes() {
    return bytes;
  }

  public List<Value> parts() {
    return asArray().toList();
  }

  public ArrayValue asArray() {
    return new ArrayValue(bytes, 0, bytes.length);
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof Key other && Arrays.equals(bytes, other.bytes);
  }

  @Override
  public int hashCode() {
    return (int) fingerprint();
  }

  /** A well-spread hash that is the same in every process and release. */
  public long fingerprint() {
    return Fingerprint.of(bytes, 0, bytes.length);
  }

  @Override
  public String toString() {
    return parts().toString();
  }
}
