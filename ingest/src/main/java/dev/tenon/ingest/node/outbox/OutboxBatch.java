package dev.tenon.ingest.node.outbox;

import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a batch of the {@link Outbox} is stored.
 *
 * <pre>
 * batch:   i64 mark | message...
 * message: topic | key | value | timestamp, ms | headers       (as values; null where there is none)
 * </pre>
 *
 * A null topic is that of the message before.
 */
final class OutboxBatch {
  private final ByteWriter batch = new ByteWriter();
  private @Nullable String lastTopic;

  /** Starts again, with no messages. */
  void begin(long mark) {
    batch.truncate(0);
    lastTopic = null;
    batch.writeLong(mark);
  }

  /** Empty until it has begun. */
  ByteWriter bytes() {
    return batch;
  }

  void add(Topics.Outgoing message) {
    if (message.topic().equals(lastTopic)) {
      Missing.NULL.writeTo(batch);
    } else {
      lastTopic = message.topic();
      TextValue.of(lastTopic).writeTo(batch);
    }
    BytesValue.orNull(message.key()).writeTo(batch);
    BytesValue.orNull(message.value()).writeTo(batch);
    Long millis = message.timestampMillis();
    (millis == null ? Missing.NULL : new IntValue(millis)).writeTo(batch);
    (message.headers().isEmpty() ? Missing.NULL : message.headers()).writeTo(batch);
  }

  static long markOf(byte[] batch) {
    return ByteReader.longAt(batch, 0);
  }

  static List<Topics.Outgoing> messagesOf(byte[] batch) {
    ByteReader in = new ByteReader(batch, Long.BYTES, batch.length);
    List<Topics.Outgoing> messages = new ArrayList<>();
    String topic = "";
    while (in.hasMore()) {
      topic = Encoding.read(in) instanceof TextValue name ? name.toString() : topic;
      byte[] key = asBytes(Encoding.read(in));
      byte[] value = asBytes(Encoding.read(in));
      Long millis = Encoding.read(in) instanceof IntValue time ? time.value() : null;
      Document headers = Encoding.read(in) instanceof Document some ? some : Document.EMPTY;
      messages.add(new Topics.Outgoing(topic, key, value, null, headers, millis));
    }
    return messages;
  }

  private static byte @Nullable [] asBytes(Value value) {
    return value instanceof BytesValue bytes ? bytes.toByteArray() : null;
  }
}
