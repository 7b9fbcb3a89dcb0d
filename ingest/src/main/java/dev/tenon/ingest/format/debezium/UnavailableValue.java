package dev.tenon.ingest.format.debezium;

import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.NumberValue;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * What Debezium puts in a column whose value did not change, and so is not in the database's log.
 */
final class UnavailableValue {
  private static final String TEXT = "__debezium_unavailable_value";
  private static final byte[] BYTES = TEXT.getBytes(StandardCharsets.UTF_8);

  /** In text, in bytes as each binary.handling.mode has them, in an hstore, and in UUIDs. */
  private static final List<Value> SPELLINGS =
      Stream.of(
              TEXT,
              Base64.getEncoder().encodeToString(BYTES),
              HexFormat.of().formatHex(BYTES),
              "{\"%s\":\"%1$s\"}".formatted(TEXT),
              UUID.nameUUIDFromBytes(BYTES).toString())
          .<Value>map(TextValue::of)
          .toList();

  private static final Document AS_MAP = Document.builder().add(TEXT, TEXT).build();

  private UnavailableValue() {}

  static boolean is(Value column) {
    if (column instanceof ArrayValue array) {
      int size = array.size();
      return size == 1 ? is(array.get(0)) : size == BYTES.length && hasOneNumberPerByte(array);
    }
    if (column instanceof BytesValue bytes) {
      return Arrays.equals(bytes.array(), bytes.start(), bytes.end(), BYTES, 0, BYTES.length);
    }
    return column instanceof TextValue text
        ? text.byteCount() >= BYTES.length && SPELLINGS.contains(text)
        : AS_MAP.equals(column);
  }

  private static boolean hasOneNumberPerByte(ArrayValue array) {
    int index = 0;
    for (Value element : array) {
      if (!(element instanceof NumberValue number) || number.toDouble() != BYTES[index++]) {
        return false;
      }
    }
    return true;
  }
}
