package dev.tenon.ingest.format.connect;

import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.json.JsonReader;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.FieldName;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Kafka Connect's {@code {"schema": ..., "payload": ...}}. The schema is most of a message and
 * seldom changes, so the last one is neither parsed nor interpreted again. Not thread-safe.
 */
public final class SchemaWrapper {
  private static final FieldName SCHEMA = FieldName.of("schema");
  private static final FieldName PAYLOAD = FieldName.of("payload");
  private static final byte[] OPENING = "{\"schema\":".getBytes(StandardCharsets.ISO_8859_1);
  private static final String MIDDLE = ",\"payload\":";

  private final JsonReader json = new JsonReader();

  /** A message's bytes up to its payload, and the schema that is written in them. */
  private byte[] prefix = {};

  private ConnectType prefixType = ConnectType.Plain.JSON;
  private Value lastSchema = Missing.NULL;
  private ConnectType lastType = ConnectType.Plain.JSON;

  public record Content(Value payload, ConnectType type) {
    public Value decode() {
      return type.decode(payload);
    }
  }

  /** What is inside the wrapper, or the value itself if it is none. */
  Content unwrap(Value value) {
    if (!(value instanceof Document wrapper) || !isWrapper(wrapper)) {
      return new Content(value, ConnectType.Plain.JSON);
    }
    return new Content(wrapper.get(PAYLOAD), typeOf(wrapper.get(SCHEMA)));
  }

  private ConnectType typeOf(Value schema) {
    if (!schema.equals(lastSchema)) {
      lastType = ConnectType.of(schema);
      lastSchema = schema;
    }
    return lastType;
  }

  private static boolean isSchema(Value value) {
    return value == Missing.NULL || value instanceof Document;
  }

  static boolean isWrapper(Document document) {
    return isSchema(document.get(SCHEMA))
        && document.get(PAYLOAD) != Missing.ABSENT
        && document.size() == 2;
  }

  /**
   * What is in the message, if it is one wrapper laid out as Connect writes it. Else it needs a
   * full read.
   */
  @Nullable Content readQuickly(byte[] message) {
    try {
      return startsWith(message, prefix) || learnPrefix(message)
          ? new Content(json.readLastField(message, prefix.length), prefixType)
          : null;
    } catch (TenonException laidOutOtherwise) {
      return null;
    }
  }

  private static boolean startsWith(byte[] message, byte[] start) {
    return start.length > 0
        && message.length > start.length
        && Arrays.equals(message, 0, start.length, start, 0, start.length);
  }

  private boolean learnPrefix(byte[] message) {
    if (!startsWith(message, OPENING)) {
      return false;
    }
    int schemaEnd = new String(message, StandardCharsets.ISO_8859_1).indexOf(MIDDLE);
    if (schemaEnd < 0) {
      return false;
    }
    Value schema = json.readValue(Arrays.copyOfRange(message, OPENING.length, schemaEnd));
    if (!isSchema(schema)) {
      return false;
    }
    prefixType = typeOf(schema);
    prefix = Arrays.copyOf(message, schemaEnd + MIDDLE.length());
    return true;
  }
}
