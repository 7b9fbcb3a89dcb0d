package dev.tenon.rollup.data.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.Limits;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Text, held as valid UTF-8. It orders by code point. */
public final class TextValue extends Span implements Value {
  private static final int MOST_BYTES_OF_A_LONG = 20;

  /** The bytes must be valid UTF-8. */
  public TextValue(byte[] array, int start, int end) {
    super(array, start, end);
  }

  public static TextValue of(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return new TextValue(bytes, 0, bytes.length);
  }

  /** The integer in its plain spelling. */
  public static TextValue of(IntValue integer) {
    ByteWriter digits = new ByteWriter(MOST_BYTES_OF_A_LONG);
    digits.writeDigits(integer.value());
    return new TextValue(digits.array(), 0, digits.size());
  }

  /** The bytes as text where they are UTF-8, else as they are. */
  public static Value orBytes(byte[] bytes) {
    return Utf8.isValid(bytes, 0, bytes.length)
        ? new TextValue(bytes, 0, bytes.length)
        : BytesValue.of(bytes);
  }

  /** The integer that this spells in its one plain way ("42", not "042" or "+42"), if it does. */
  public @Nullable NumberValue asPlainInteger() {
    int first = start < end && array[start] == '-' ? start + 1 : start;
    int digits = end - first;
    if (digits == 0 || digits > Limits.NUMBER_DIGITS || (array[first] == '0' && byteCount() > 1)) {
      return null;
    }
    long magnitude = 0;
    for (int i = first; i < end; i++) {
      int digit = array[i] - '0';
      if (digit < 0 || digit > 9) {
        return null;
      }
      magnitude = 10 * magnitude + digit;
    }
    if (digits > Encoding.DIGITS_IN_ANY_LONG) {
      return NumberValue.exact(new BigDecimal(toString()));
    }
    return new IntValue(first > start ? -magnitude : magnitude);
  }

  @Override
  public Kind kind() {
    return Kind.STRING;
  }

  @Override
  public void writeTo(ByteWriter out) {
    Encoding.writeText(out, array, start, end);
  }

  @Override
  public String toString() {
    return new String(array, start, end - start, UTF_8);
  }
}
