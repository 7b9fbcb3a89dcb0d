package dev.tenon.rollup.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.rollup.bytes.ByteWriter;
import dev.tenon.rollup.value.Encoding;
import dev.tenon.rollup.value.TextValue;
import dev.tenon.rollup.value.Value;

/** The short way to convert one value. */
public final class Json {
  private static final int EXCERPT_CHARACTERS = 80;

  private Json() {}

  public static Value parse(String text) {
    return parse(text.getBytes(UTF_8));
  }

  /** The one value that {@code utf8} holds. */
  public static Value parse(byte[] utf8) {
    return new JsonReader().readValue(utf8);
  }

  public static byte[] toBytes(Value value) {
    ByteWriter out = new ByteWriter(Encoding.estimateBytes(value) * 3 / 2);
    JsonWriter.write(value, out);
    return out.toByteArray();
  }

  public static String toText(Value value) {
    return new String(toBytes(value), UTF_8);
  }

  /** {@code value} as a person would write it: its JSON, without quotes around a string. */
  public static TextValue asText(Value value) {
    return switch (value.kind()) {
      case STRING -> (TextValue) value;
      case ABSENT, NULL, BOOLEAN, ARRAY, OBJECT -> TextValue.of(toText(value));
      default -> TextValue.of(value.toString());
    };
  }

  /** Enough of {@code value} to recognise it in a message. */
  public static String excerpt(Value value) {
    String text = toText(value);
    return text.codePointCount(0, text.length()) <= EXCERPT_CHARACTERS
        ? text
        : text.substring(0, text.offsetByCodePoints(0, EXCERPT_CHARACTERS)) + "...";
  }
}
