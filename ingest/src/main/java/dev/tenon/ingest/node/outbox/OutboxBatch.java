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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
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
    write(message.key());
    write(message.value());
    Long millis = message.timestampMillis();
    if (millis == null) {
      Missing.NULL.writeTo(batch);
    } else {
      Encoding.writeInt(batch, millis);
    }
    (message.headers().isEmpty() ? Missing.NULL : message.headers()).writeTo(batch);
  }

  private void write(byte @Nullable [] bytes) {
    if (bytes == null) {
      Missing.NULL.writeTo(batch);
    } else {
      BytesValue.of(bytes).writeTo(batch);
    }
  }

  static long markOf(byte[] batch) {
    return ByteReader.longAt(batch, 0);
  }

  static List<Topics.Outgoing> messagesOf(byte[] batch) {
    List<Topics.Outgoing> messages = new ArrayList<>();
    new Reader(List.of(batch).iterator()).forEachRemaining(messages::add);
    return messages;
  }

  /** Makes each message only when it is asked for, so that it is used while it is in the cache. */
  static final class Reader implements Iterator<Topics.Outgoing> {
    private final Iterator<byte[]> batches;
    private ByteReader in = new ByteReader(new byte[0]);
    private String topic = "";

    Reader(Iterator<byte[]> batches) {
      this.batches = batches;
    }

    @Override
    public boolean hasNext() {
      while (!in.hasMore() && batches.hasNext()) {
        byte[] batch = batches.next();
        in = new ByteReader(batch, Long.BYTES, batch.length);
      }
      return in.hasMore();
    }

    @Override
    public Topics.Outgoing next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      if (Encoding.read(in) instanceof TextValue name) {
        topic = name.toString();
      }
      byte[] key = readBytes();
      byte[] value = readBytes();
      Long millis = Encoding.read(in) instanceof IntValue time ? time.value() : null;
      Document headers = Encoding.read(in) instanceof Document some ? some : Document.EMPTY;
      return new Topics.Outgoing(topic, key, value, null, headers, millis);
    }

    private byte @Nullable [] readBytes() {
      int start = Encoding.pass(in) + Encoding.SIZED_HEADER_BYTES;
      return start > in.position() ? null : Arrays.copyOfRange(in.array(), start, in.position());
    }
  }
}
