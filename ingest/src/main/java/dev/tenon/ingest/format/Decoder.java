package dev.tenon.ingest.format;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.format.codec.Scalars;
import dev.tenon.ingest.format.connect.ConnectJson;
import dev.tenon.ingest.format.connect.ConnectJson.Documents;
import dev.tenon.ingest.format.connect.ConnectType;
import dev.tenon.ingest.format.connect.SchemaWrapper;
import dev.tenon.ingest.format.debezium.DebeziumEnvelope;
import dev.tenon.ingest.format.schema.RecordPart;
import dev.tenon.ingest.format.schema.SchemaSource;
import dev.tenon.ingest.source.Message;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.Limits;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.json.JsonReader;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Label;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.TimestampValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.plan.Envelope;
import dev.tenon.rollup.plan.Feed;
import dev.tenon.rollup.plan.Format;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Schema;
import dev.tenon.rollup.plan.Source;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads one input's messages as rows. For one thread at a time. */
public final class Decoder {
  public static final int DONE = 0;

  /** Many small documents take far more heap than the read-ahead counts for their message. */
  private static final int LEAST_BYTES_PER_SHARED_DOCUMENT = 100;

  private final Feed feed;
  private final Label label;
  private final JsonReader json = new JsonReader();
  private final JsonReader keyJson = new JsonReader();
  private final @Nullable ConnectJson connect;
  private final @Nullable DebeziumEnvelope debezium;
  private final @Nullable RowDecoder declared;
  private final @Nullable SchemaFormat framedKeys;
  private final @Nullable SchemaFormat framedValues;
  private @Nullable Feed lastEqualFeed;

  private record ParsedDocuments(Feed feed, Value key, Documents value, Document headers)
      implements Message.Parsed {}

  private record ParsedColumns(Feed feed, RowDecoder.Decoded columns) implements Message.Parsed {}

  /** Where a message's documents go. */
  public interface Sink {
    void accept(Row row);

    void reject(Origin origin, Value key, Value raw, String reason);
  }

  public Decoder(Input.Records input, SchemaSource schemas) {
    feed = input.feed();
    label = Label.of(input.source(), feed.topic());
    connect = feed.unwrapsConnect() ? new ConnectJson() : null;
    debezium = feed.envelope() == Envelope.DEBEZIUM ? new DebeziumEnvelope() : null;
    declared = feed.schema() == null ? null : new RowDecoder(feed, schemas);
    framedKeys = framed(RecordPart.of(feed, Schema.Place.KEY), schemas);
    framedValues = framed(RecordPart.of(feed, Schema.Place.VALUE), schemas);
  }

  private static @Nullable SchemaFormat framed(RecordPart side, SchemaSource schemas) {
    return side.format().usesRegistry() ? new SchemaFormat(side, List.of(), schemas) : null;
  }

  /**
   * Passes on at most so many of a message's documents, from the one at {@code origin} on. Returns
   * the index of the next, or {@link #DONE}.
   */
  public int decode(Message message, Origin origin, int most, Sink sink) {
    if (message.value() == null && feed.envelope() == Envelope.STREAM) {
      return DONE;
    } else if (feed.source() instanceof Source.Files) {
      return decodeFileRow(message, origin, most, FileRecord.placing(sink));
    } else if (declared == null) {
      return decodeDocuments(message, origin, most, sink);
    }
    decodeColumns(declared, message, origin, sink);
    return DONE;
  }

  private int decodeFileRow(Message message, Origin origin, int most, Sink sink) {
    String fault = FileRecord.fault(message);
    if (fault == null) {
      return decodeDocuments(message, origin, most, sink);
    }
    sink.reject(
        origin, BytesValue.orNull(message.key()), BytesValue.orNull(message.value()), fault);
    return DONE;
  }

  /** Whether the other feed's decoder would make of a message what this one does. */
  @SuppressWarnings("ReferenceEquality") // It spares most comparisons.
  private boolean readsLike(Feed other) {
    if (other != feed && other != lastEqualFeed && other.equals(feed)) {
      lastEqualFeed = other;
    }
    return other == feed || other == lastEqualFeed;
  }

  private RowDecoder.Decoded parseColumns(RowDecoder columns, Message message) {
    if (message.parsed() instanceof ParsedColumns known && readsLike(known.feed)) {
      return known.columns;
    }
    checkSize(message.value());
    RowDecoder.Decoded decoded = columns.decode(message);
    if (message.isShared()) {
      message.keep(new ParsedColumns(feed, decoded));
    }
    return decoded;
  }

  private ParsedDocuments parseDocuments(Message message) {
    if (message.parsed() instanceof ParsedDocuments known && readsLike(known.feed)) {
      return known;
    }
    byte[] value = message.value();
    return new ParsedDocuments(
        feed,
        readKey(message.key(), message.headers()),
        value == null ? new Documents(List.of(), null) : readValue(value, message.headers()),
        readHeaders(message.headers()));
  }

  private void decodeColumns(RowDecoder columns, Message message, Origin origin, Sink sink) {
    RowDecoder.Decoded decoded;
    try {
      decoded = parseColumns(columns, message);
    } catch (TenonException unreadable) {
      reject(message, origin, unreadable, sink);
      return;
    }
    BytesValue raw = message.value() == null ? null : BytesValue.of(message.value());
    DocumentRow record =
        new DocumentRow(
            decoded.document(),
            decoded.key(),
            timeMicros(message),
            origin,
            readHeaders(message.headers()),
            label,
            null,
            raw);
    if (!decoded.isTombstone()) {
      deliver(record, null, requireNonNull(raw), sink);
    } else if (feed.envelope() != Envelope.STREAM) {
      sink.accept(new TableWrite(withEventTimeIfAny(record), TableWrite.Action.TOMBSTONE));
    }
  }

  private int decodeDocuments(Message message, Origin origin, int most, Sink sink) {
    ParsedDocuments parsed;
    try {
      parsed = parseDocuments(message);
    } catch (TenonException unreadable) {
      reject(message, origin, unreadable, sink);
      return DONE;
    }
    byte[] value = message.value();
    Value key = parsed.key;
    long micros = timeMicros(message);
    if (value == null) {
      deliverTombstone(
          new DocumentRow(Document.EMPTY, key, micros, origin, parsed.headers, label, null, null),
          sink);
      return DONE;
    }
    int count = parsed.value.parts().size();
    int end = (int) Math.min(count, (long) origin.index() + most);
    for (int index = origin.index(); index < end; index++) {
      JsonReader.Part part = parsed.value.parts().get(index);
      BytesValue raw =
          count == 1 ? BytesValue.of(value) : new BytesValue(value, part.start(), part.end());
      Origin place = origin.withIndex(index);
      if (part instanceof JsonReader.Accepted accepted) {
        deliver(
            new DocumentRow(
                accepted.document(), key, micros, place, parsed.headers, label, null, raw),
            parsed.value.type(),
            raw,
            sink);
      } else {
        sink.reject(place, key, raw, ((JsonReader.Refused) part).reason());
      }
    }
    if (end < count
        || (message.isShared() && count <= 1 + value.length / LEAST_BYTES_PER_SHARED_DOCUMENT)) {
      message.keep(parsed);
    } else if (origin.index() > 0) {
      message.keep(null);
    }
    return end < count ? end : DONE;
  }

  private static void reject(Message message, Origin origin, TenonException why, Sink sink) {
    sink.reject(
        origin,
        BytesValue.orNull(message.key()),
        BytesValue.orNull(message.value()),
        why.getMessage());
  }

  /** No timestamp, which Kafka gives as -1, or an absurd one must not make a record unreadable. */
  private static long timeMicros(Message message) {
    return Math.max(0, Math.min(message.timestampMillis(), Long.MAX_VALUE / 1000)) * 1000;
  }

  private void deliver(DocumentRow record, @Nullable ConnectType type, BytesValue raw, Sink sink) {
    SchemaWrapper.Content content =
        connect == null ? null : connect.unwrap(record.document(), type);
    if (content != null && content.payload() == Missing.NULL) {
      deliverTombstone(record.withDocument(Document.EMPTY), sink);
      return;
    }
    Row row;
    try {
      row =
          feed.envelope() == Envelope.STREAM
              ? withEventTime(unwrapped(record, content))
              : asWrite(record, content);
    } catch (TenonException refused) {
      sink.reject(record.origin(), record.key(), raw, refused.getMessage());
      return;
    }
    if (row != null) {
      sink.accept(row);
    }
  }

  private void deliverTombstone(DocumentRow record, Sink sink) {
    if (feed.envelope() == Envelope.STREAM) {
      return;
    }
    TableWrite tombstone = new TableWrite(record, TableWrite.Action.TOMBSTONE);
    sink.accept(tombstone);
    TableWrite decoded = debezium == null ? null : DebeziumEnvelope.asMongoTombstone(tombstone);
    if (decoded != null) {
      sink.accept(decoded);
    }
  }

  private static DocumentRow unwrapped(
      DocumentRow record, SchemaWrapper.@Nullable Content content) {
    if (content == null) {
      return record;
    }
    if (!(content.decode() instanceof Document payload)) {
      throw Scalars.misfit(content.payload(), "an object");
    }
    return record.withDocument(payload);
  }

  private @Nullable TableWrite asWrite(
      DocumentRow record, SchemaWrapper.@Nullable Content content) {
    TableWrite write =
        debezium == null
            ? new TableWrite(unwrapped(record, content), TableWrite.Action.UPSERT)
            : debezium.interpret(record, requireNonNull(content));
    // What a delete holds besides its key may be filler, and no row takes its time.
    return write == null || write.action() != TableWrite.Action.UPSERT || feed.eventTime() == null
        ? write
        : write.withRecord(withEventTime(write.record()));
  }

  private DocumentRow withEventTime(DocumentRow row) {
    Expression eventTime = feed.eventTime();
    try {
      return eventTime != null && eventTime.evaluate(row) instanceof TimestampValue time
          ? row.withEventTime(time.epochMicros())
          : row;
    } catch (TenonException noTime) {
      throw new TenonException(noTime.code(), "TIMESTAMP: " + noTime.getMessage());
    }
  }

  /** A tombstone has no value to take a time from, and must delete its row all the same. */
  private DocumentRow withEventTimeIfAny(DocumentRow tombstone) {
    try {
      return withEventTime(tombstone);
    } catch (TenonException noTime) {
      return tombstone;
    }
  }

  private Value readKey(byte @Nullable [] key, List<Message.Header> headers) {
    if (key == null) {
      return Missing.NULL;
    }
    try {
      if (framedKeys != null) {
        return framedKeys.readValue(key, headers);
      }
      Value object = connect == null ? null : connect.readKey(key);
      if (object != null) {
        return object;
      }
      return feed.keyFormat() == Format.JSON ? keyJson.readValue(key) : TextValue.orBytes(key);
    } catch (TenonException unreadable) {
      throw inKey(unreadable);
    }
  }

  static TenonException inKey(TenonException unreadable) {
    return new TenonException(
        unreadable.code(), "The record's key cannot be read. " + unreadable.getMessage());
  }

  private Documents readValue(byte[] value, List<Message.Header> headers) {
    if (value.length == 0 && framedValues == null) {
      throw new TenonException(
          ErrorCode.INVALID_RECORD, "The value is empty. A tombstone has a null value instead.");
    }
    checkSize(value);
    if (framedValues != null) {
      Value read = framedValues.readValue(value, headers);
      if (!(read instanceof Document document)) {
        throw Scalars.misfit(read, "an object");
      }
      return new Documents(List.of(new JsonReader.Accepted(0, value.length, document)), null);
    }
    return connect == null
        ? new Documents(json.readMessage(value), null)
        : connect.readMessage(value);
  }

  private static void checkSize(byte @Nullable [] value) {
    if (value != null && value.length > Limits.RECORD_BYTES) {
      throw new TenonException(
          ErrorCode.LIMIT_EXCEEDED,
          "The record is larger than " + (Limits.RECORD_BYTES >> 20) + " MiB.");
    }
  }

  /** Of headers with one name, the last counts. */
  private static Document readHeaders(List<Message.Header> headers) {
    if (headers.isEmpty()) {
      return Document.EMPTY;
    }
    Map<String, Value> byName = new LinkedHashMap<>();
    for (Message.Header header : headers) {
      byte[] value = header.value();
      byName.put(header.name(), value == null ? Missing.NULL : TextValue.orBytes(value));
    }
    return Document.of(byName);
  }
}
