package dev.tenon.ingest.format.debezium;

import dev.tenon.ingest.format.connect.ConnectType;
import dev.tenon.ingest.format.connect.SchemaWrapper;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.json.Json;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.SourceEvent;
import dev.tenon.rollup.data.row.SourcePosition;
import dev.tenon.rollup.data.row.SourcePosition.Log;
import dev.tenon.rollup.data.row.SourcePosition.Operation;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.row.TableWrite.Action;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.FieldName;
import dev.tenon.rollup.data.value.Fields;
import dev.tenon.rollup.data.value.Fingerprint;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads Debezium's change events as writes to a table. Not thread-safe. */
public final class DebeziumEnvelope {
  private static final FieldName OP = FieldName.of("op");
  private static final FieldName SOURCE = FieldName.of("source");
  private static final FieldName BEFORE = FieldName.of("before");
  private static final FieldName AFTER = FieldName.of("after");
  private static final TextValue BEFORE_TYPE = TextValue.of("before");
  private static final TextValue AFTER_TYPE = TextValue.of("after");

  /** A change of key is a delete with the first header, and a create with the second. */
  private static final FieldName NEW_KEY = FieldName.of("__debezium.newkey");

  private static final FieldName OLD_KEY = FieldName.of("__debezium.oldkey");

  private final DebeziumSource sources = new DebeziumSource();

  /**
   * Null if the event is not about rows.
   *
   * @throws TenonException if the record is no change event
   */
  public @Nullable TableWrite interpret(DocumentRow record, SchemaWrapper.Content content) {
    if (!(content.payload() instanceof Document event && event.get(OP) instanceof TextValue op)) {
      throw invalid(
          "The record has no op, so it is not a Debezium change event. If the events are already flattened, leave out ENVELOPE, or use ENVELOPE='connect' if they have a schema.");
    }
    return switch (op.byteCount() == 1 ? op.array()[op.start()] : 0) {
      case 'r' -> read(Action.UPSERT, Operation.SNAPSHOT, record, event, content.type());
      case 'c' -> read(Action.UPSERT, Operation.CREATE, record, event, content.type());
      case 'u' -> read(Action.UPSERT, Operation.UPDATE, record, event, content.type());
      case 'd' -> read(Action.DELETE, Operation.DELETE, record, event, content.type());
      case 't' -> read(Action.TRUNCATE, Operation.DELETE, record, event, content.type());
      case 'm' -> null;
      default ->
          throw invalid(
              "The event's op is " + Json.excerpt(op) + ". It must be r, c, u, d, t or m.");
    };
  }

  private TableWrite read(
      Action action, Operation operation, DocumentRow record, Document event, ConnectType type) {
    // In the order in which Debezium writes them, which is the quickest to find.
    Value before = event.get(BEFORE);
    Value after = event.get(AFTER);
    Document source = event.get(SOURCE) instanceof Document given ? given : Document.EMPTY;
    SourcePosition position = sources.position(source, operation);
    boolean isMongo = position.log() == Log.MONGODB;
    Supplier<Document> oldRow =
        () -> image(before, type.field(BEFORE_TYPE), isMongo, new ArrayList<>());

    List<TextValue> unchanged = new ArrayList<>();
    Document row =
        action == Action.UPSERT
            ? image(checkAfter(after, isMongo), type.field(AFTER_TYPE), isMongo, unchanged)
            : oldRow.get();
    DocumentRow keyed = isMongo ? record.withKey(ExtendedJson.key(record.key())) : record;
    boolean hasOldRow = operation == Operation.UPDATE && !before.isMissing();
    return new TableWrite(
        keyed.withDocument(row),
        action,
        Missing.ABSENT,
        null,
        List.copyOf(unchanged),
        new SourceEvent(
            position, handover(record, source, position), hasOldRow ? oldRow : null, null));
  }

  private static Value checkAfter(Value after, boolean isMongo) {
    if (isMongo && after.isMissing()) {
      throw invalid(
          "The event has no document in after. Either the connector needs capture.mode=change_streams_update_full, or the document was deleted before it was looked up, and its delete follows.");
    }
    if (!isMongo && !(after instanceof Document)) {
      throw invalid("The event's after must be an object, but is " + Json.excerpt(after) + ".");
    }
    return after;
  }

  /** The decoded row, less the columns that are unavailable, which go to {@code unchanged}. */
  @SuppressWarnings("ReferenceEquality") // A value that needs no decoding comes back itself.
  private static Document image(
      Value json, ConnectType rowType, boolean isMongo, List<TextValue> unchanged) {
    if (isMongo && !json.isMissing()) {
      return ExtendedJson.document(json);
    }
    Document columns = json instanceof Document given ? given : Document.EMPTY;
    // Most rows are as they should be, and need no copy.
    Document.Builder row = null;
    int place = 0;
    for (Fields column = columns.fields(); column.next(); place++) {
      Value given = column.value();
      Value value = decode(column, given, rowType.field(column, place));
      if (row == null && value != given) {
        row = Document.builder(columns.byteCount() + 16).addAll(column.earlier());
      }
      if (value == Missing.ABSENT) {
        unchanged.add(column.name());
      } else if (row != null && value == given) {
        row.add(column);
      } else if (row != null) {
        row.add(column.name(), value);
      }
    }
    return row == null ? columns : row.build();
  }

  /** Absent if it is unavailable. An array of decimals shows that only once it is decoded. */
  private static Value decode(Fields column, Value json, ConnectType type) {
    if (UnavailableValue.is(json)) {
      return Missing.ABSENT;
    }
    Value value = type == ConnectType.Plain.JSON ? json : type.decodeField(column.name(), json);
    return value instanceof ArrayValue && UnavailableValue.is(value) ? Missing.ABSENT : value;
  }

  /** Both halves of a change of key have one source, except in SQL Server, which omits nothing. */
  private static long handover(DocumentRow record, Document source, SourcePosition position) {
    FieldName header = position.operation() == Operation.DELETE ? NEW_KEY : OLD_KEY;
    return position.log() == Log.SQL_SERVER || record.headers().get(header).isMissing()
        ? 0
        : Fingerprint.of(source) | 1;
  }

  /**
   * A tombstone does not say what its source is. If its key could be MongoDB's, this is what it
   * means to a row from there.
   */
  public static @Nullable TableWrite asMongoTombstone(TableWrite tombstone) {
    DocumentRow record = tombstone.record();
    Value key = ExtendedJson.key(record.key());
    SourcePosition position = SourcePosition.of(Log.MONGODB, Operation.DELETE, 0, 0);
    return key.equals(record.key())
        ? null
        : tombstone
            .withRecord(record.withKey(key))
            .withEvent(new SourceEvent(position, 0, null, null));
  }

  private static TenonException invalid(String message) {
    return new TenonException(ErrorCode.INVALID_RECORD, message);
  }
}
