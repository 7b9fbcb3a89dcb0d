package dev.tenon.ingest.format.schema;

import dev.tenon.ingest.format.codec.SchemaCodec;
import dev.tenon.ingest.format.registry.SchemaId;
import dev.tenon.ingest.source.Message;
import dev.tenon.rollup.api.Subjects;
import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.plan.Format;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Confluent's wire format: a zero, the schema's id as a big-endian i32, then the codec's bytes.
 *
 * <p>A producer may put the id in a header instead, which then wins: in the same form, or as a one
 * and a GUID of 16 bytes. Protobuf's message indexes follow the id, wherever that is.
 */
public record Framing(int id, SchemaCodec codec) {
  /** No registry gives it out. */
  public static final int NO_ID = 0;

  private static final String KEY_HEADER = Subjects.KEY_ID_HEADER;
  private static final String VALUE_HEADER = "__value_schema_id";

  private static final int NUMBER_BYTES = 1 + Integer.BYTES;
  private static final int GUID_BYTES = 1 + 2 * Long.BYTES;

  /** Null if neither the bytes nor their record's headers name a schema. */
  public static @Nullable SchemaId idOf(
      String subject, byte @Nullable [] bytes, List<Message.Header> headers) {
    if (bytes == null) {
      return null;
    }
    byte[] header = header(subject, headers);
    if (header != null && header[0] == 1) {
      ByteBuffer guid = ByteBuffer.wrap(header);
      return new SchemaId(subject, NO_ID, new UUID(guid.getLong(1), guid.getLong(1 + Long.BYTES)));
    }
    int number = numberIn(header != null ? header : bytes);
    return number == NO_ID ? null : new SchemaId(subject, number);
  }

  /** Whether both start with the same id, or with none. */
  static boolean startAlike(byte @Nullable [] one, byte @Nullable [] other) {
    return (one == null ? NO_ID : numberIn(one)) == (other == null ? NO_ID : numberIn(other));
  }

  /** Reads bytes for which {@link #idOf} has named a schema, in that schema's format. */
  public static Value read(
      SchemaCodec.Reading reading,
      Format format,
      String subject,
      byte[] bytes,
      List<Message.Header> headers) {
    byte[] header = header(subject, headers);
    if (header == null) {
      return reading.read(bytes, NUMBER_BYTES);
    } else if (format != Format.PROTOBUF) {
      return reading.read(bytes, 0);
    }
    int idBytes = header[0] == 1 ? GUID_BYTES : NUMBER_BYTES;
    int start = Math.max(header.length, idBytes + 1); // Without indexes, a 0 for the first message.
    byte[] joined = Arrays.copyOf(header, start + bytes.length);
    System.arraycopy(bytes, 0, joined, start, bytes.length);
    return reading.read(joined, idBytes);
  }

  /** For a record that is written anew, whose readers these would lead to the wrong schema. */
  public static Document withoutIds(Document headers) {
    if (headers.isEmpty()
        || (headers.get(KEY_HEADER) == Missing.ABSENT
            && headers.get(VALUE_HEADER) == Missing.ABSENT)) {
      return headers;
    }
    Map<String, Value> others = new LinkedHashMap<>(headers.toMap());
    others.keySet().removeAll(List.of(KEY_HEADER, VALUE_HEADER));
    return Document.of(others);
  }

  /** The last with the name, if it holds an id. */
  private static byte @Nullable [] header(String subject, List<Message.Header> headers) {
    for (int i = headers.size() - 1; i >= 0; i--) {
      if (headers.get(i).name().equals(RecordPart.isOfKeys(subject) ? KEY_HEADER : VALUE_HEADER)) {
        byte[] value = headers.get(i).value();
        return value != null
                && (numberIn(value) != NO_ID || (value.length >= GUID_BYTES && value[0] == 1))
            ? value
            : null;
      }
    }
    return null;
  }

  private static int numberIn(byte[] bytes) {
    return bytes.length < NUMBER_BYTES || bytes[0] != 0
        ? NO_ID
        : Math.max(NO_ID, Integer.reverseBytes(ByteReader.intAt(bytes, 1)));
  }

  public byte[] write(Value value) {
    return frame(codec.write(value));
  }

  public byte[] frame(byte[] payload) {
    return ByteBuffer.allocate(NUMBER_BYTES + payload.length)
        .put((byte) 0)
        .putInt(id)
        .put(payload)
        .array();
  }
}
