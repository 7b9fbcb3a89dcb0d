package dev.tenon.rollup.data.row;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows as bytes, in operators' state and between a cluster's nodes. State holds the two bare forms,
 * since an operator knows which it keeps and where it came from:
 *
 * <pre>
 * tuple      varint width | origin | i64 event time, µs | each value
 * document   i64 event time, µs | origin | _key | headers, or null if there are none | document
 * </pre>
 *
 * A row that travels starts with its type, and brings what the receiver cannot know:
 *
 * <pre>
 * 0 no row
 * 1 tuple | its record's key, or absent | unless absent: that record's headers
 * 2 source | topic | stored key | document
 * 3 table write: as 2 | byte action | version | row key | array of unchanged fields
 * 4 change event: as 3 | position | i64 handover | former key
 * 5 tombstone: its row, from the type on
 * </pre>
 *
 * The stored key, row key and former key are sized, and empty where there is none.
 */
public final class RowCodec {
  private static final int NONE = 0;
  private static final int TUPLE = 1;
  private static final int DOCUMENT = 2;
  private static final int WRITE = 3;
  private static final int EVENT = 4;
  private static final int TOMBSTONE = 5;

  private static final List<TableWrite.Action> ACTIONS = List.of(TableWrite.Action.values());
  private static final Label NO_LABEL = Label.of("", null);

  private RowCodec() {}

  public static void writeTuple(Tuple tuple, ByteWriter out) {
    writeTupleHead(tuple, out);
    for (Value value : tuple.values()) {
      value.writeTo(out);
    }
  }

  private static void writeTupleHead(Row row, ByteWriter out) {
    out.writeVarint(row.width());
    row.origin().writeTo(out);
    out.writeLong(row.eventTimeMicros());
  }

  public static Tuple readTuple(ByteReader in) {
    Value[] values = new Value[in.readCount()];
    Origin origin = Origin.read(in);
    long eventTimeMicros = in.readLong();
    for (int slot = 0; slot < values.length; slot++) {
      values[slot] = Encoding.read(in);
    }
    return new Tuple(values, origin, eventTimeMicros, null);
  }

  public static void writeDocument(DocumentRow row, ByteWriter out) {
    out.writeLong(row.eventTimeMicros());
    row.origin().writeTo(out);
    row.key().writeTo(out);
    (row.headers().isEmpty() ? Missing.NULL : row.headers()).writeTo(out);
    row.document().writeTo(out);
  }

  public static DocumentRow readDocument(ByteReader in, Label label, @Nullable Key storedUnder) {
    long eventTimeMicros = in.readLong();
    Origin origin = Origin.read(in);
    Value shownKey = Encoding.read(in);
    Document headers = Encoding.read(in) instanceof Document some ? some : Document.EMPTY;
    Document document = (Document) Encoding.read(in);
    return new DocumentRow(
        document, shownKey, eventTimeMicros, origin, headers, label, storedUnder, null);
  }

  /** Writes any row, or none, for another node. */
  public static void write(@Nullable Row row, ByteWriter out) {
    if (row instanceof Tuple tuple) {
      out.writeByte(TUPLE);
      writeTuple(tuple, out);
      writeCause(tuple.cause(), out);
    } else if (row instanceof EncodedRow encoded) {
      out.writeByte(TUPLE);
      writeTupleHead(encoded, out);
      encoded.writeValues(out);
      writeCause(encoded.cause(), out);
    } else if (row instanceof DocumentRow document) {
      out.writeByte(DOCUMENT);
      writeLabelled(document, out);
    } else if (row instanceof TableWrite write) {
      writeTableWrite(write, out);
    } else if (row instanceof Tombstone tombstone) {
      out.writeByte(TOMBSTONE);
      write(tombstone.row(), out);
    } else {
      out.writeByte(NONE);
    }
  }

  public static @Nullable Row read(ByteReader in) {
    return switch (in.readByte()) {
      case TUPLE -> withCause(readTuple(in), in);
      case DOCUMENT -> readLabelled(in);
      case WRITE -> readTableWrite(in);
      case EVENT ->
          readTableWrite(in)
              .withEvent(
                  new SourceEvent(SourcePosition.read(in), in.readLong(), null, readKey(in)));
      case TOMBSTONE -> new Tombstone(requireNonNull(read(in)));
      default -> null;
    };
  }

  /** The record's value is left out: it would double the traffic for a rare dead letter's sake. */
  private static void writeCause(@Nullable DocumentRow cause, ByteWriter out) {
    if (cause == null) {
      Missing.ABSENT.writeTo(out);
    } else {
      Missing.orNull(cause.key()).writeTo(out);
      cause.headers().writeTo(out);
    }
  }

  private static Tuple withCause(Tuple tuple, ByteReader in) {
    Value key = Encoding.read(in);
    if (key == Missing.ABSENT) {
      return tuple;
    }
    Document headers = (Document) Encoding.read(in);
    long timeMicros = tuple.eventTimeMicros();
    DocumentRow cause =
        new DocumentRow(
            Document.EMPTY, key, timeMicros, tuple.origin(), headers, NO_LABEL, null, null);
    return new Tuple(tuple.values(), tuple.origin(), timeMicros, cause);
  }

  private static void writeLabelled(DocumentRow row, ByteWriter out) {
    row.label().source().writeTo(out);
    row.label().topic().writeTo(out);
    writeKey(row.storedUnder(), out);
    writeDocument(row, out);
  }

  private static DocumentRow readLabelled(ByteReader in) {
    Label label = new Label((TextValue) Encoding.read(in), Encoding.read(in));
    Key storedUnder = readKey(in);
    return readDocument(in, label, storedUnder);
  }

  private static void writeTableWrite(TableWrite write, ByteWriter out) {
    SourceEvent event = write.event();
    boolean isEvent = !event.equals(SourceEvent.NONE);
    out.writeByte(isEvent ? EVENT : WRITE);
    writeLabelled(write.record(), out);
    out.writeByte(write.action().ordinal());
    write.version().writeTo(out);
    writeKey(write.rowKey(), out);
    ArrayValue.of(write.unchanged()).writeTo(out);
    if (isEvent) {
      event.position().writeTo(out);
      out.writeLong(event.handover());
      writeKey(event.formerKey(), out);
    }
  }

  private static TableWrite readTableWrite(ByteReader in) {
    return new TableWrite(
        readLabelled(in),
        ACTIONS.get(in.readByte()),
        Encoding.read(in),
        readKey(in),
        ((ArrayValue) Encoding.read(in)).toList().stream().map(TextValue.class::cast).toList(),
        SourceEvent.NONE);
  }

  private static void writeKey(@Nullable Key key, ByteWriter out) {
    out.writeSized(key == null ? new byte[0] : key.bytes());
  }

  private static @Nullable Key readKey(ByteReader in) {
    byte[] bytes = in.readSized();
    return bytes.length == 0 ? null : Key.ofBytes(bytes);
  }
}
