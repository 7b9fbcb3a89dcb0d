package dev.tenon.rollup.plan;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.Limits;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.KeyText;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.SourcePosition;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Fields;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Rank;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Expression;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How a table's records become writes.
 *
 * @param primaryKey none if rows go by their record's key. Of a key that is an object, the fields'
 *     values are then the parts
 * @param version orders a row's writes, before a change event's position does
 * @param patches whether a record changes only the fields that it names
 * @param deleteMemoryMicros how long a deleted row's version is remembered
 * @param readsChangeEvents whether the records are Debezium's, which have positions, and follow
 *     each delete with a tombstone
 * @param hasObjectKeys whether a record's key may be an object
 * @param keyHeader the header in which a tombstone may name its row, as {@link KeyText}
 */
public record TableRules(
    List<Expression> primaryKey,
    List<String> keyColumns,
    @Nullable Expression version,
    @Nullable Expression deleteWhen,
    boolean patches,
    long deleteMemoryMicros,
    Retention retention,
    boolean readsChangeEvents,
    boolean hasObjectKeys,
    String keyHeader) {

  /** The key columns of a table without a primary key. */
  public static final List<String> RECORD_KEY = List.of("_key");

  /** Settles the write's action and version, and its row unless only its record key can tell. */
  public TableWrite interpret(TableWrite write) {
    return switch (write.action()) {
      case TOMBSTONE, ERASE -> interpretTombstone(write);
      case UPSERT, DELETE -> interpretRecord(withFormerKey(write));
      default -> write;
    };
  }

  private TableWrite interpretTombstone(TableWrite write) {
    if (write.record().headers().get(keyHeader) instanceof TextValue named) {
      Key rowKey = Exchange.rowKey(KeyText.read(named.toString()), keyColumns);
      return write.as(TableWrite.Action.ERASE, Missing.ABSENT, rowKey);
    }
    return primaryKey.isEmpty() ? write.as(write.action(), write.version(), rowKey(write)) : write;
  }

  private TableWrite interpretRecord(TableWrite write) {
    boolean deletes =
        write.action() == TableWrite.Action.DELETE
            || (deleteWhen != null && deleteWhen.holds(write));
    Value given = versionOf(write);
    if (given.isMissing()) {
      // Where versions are expected, a row without one is the oldest. A delete needs none.
      given = deletes || version == null ? Missing.ABSENT : Missing.NULL;
    } else {
      given = Rank.of(given);
    }
    if (!deletes) {
      return write.as(TableWrite.Action.UPSERT, given, losesKey(write) ? null : rowKey(write));
    }
    return write.as(TableWrite.Action.DELETE, given, namesNoRow(write) ? null : rowKey(write));
  }

  /** Whether an update has cleared the primary key of a row that may be in the table. */
  private boolean losesKey(TableWrite write) {
    return readsChangeEvents
        && !primaryKey.isEmpty()
        && write.event().position().operation() == SourcePosition.Operation.UPDATE
        && !write.record().key().isMissing()
        && Arrays.stream(keyParts(write)).allMatch(Value::isMissing);
  }

  private Value versionOf(TableWrite write) {
    try {
      return version == null ? Missing.ABSENT : version.evaluate(write);
    } catch (TenonException unsuitable) {
      if (write.action() != TableWrite.Action.DELETE) {
        throw unsuitable;
      }
      return Missing
          .ABSENT; // A delete event's old row may hold placeholders for the columns that the log
      // left out.
    }
  }

  private TableWrite withFormerKey(TableWrite write) {
    Supplier<Document> before = write.event().before();
    if (before == null) {
      return write;
    }
    Value[] parts =
        primaryKey.isEmpty() ? null : oldKeyParts(write.record().withDocument(before.get()));
    return write.withEvent(write.event().withFormerKey(parts == null ? null : Key.of(parts)));
  }

  /** Null if a change event's old row lacks a part, or holds filler for which one fails. */
  private Value @Nullable [] oldKeyParts(Row before) {
    try {
      Value[] parts = Expression.evaluateAll(primaryKey, before);
      return Arrays.stream(parts).anyMatch(Value::isMissing) ? null : parts;
    } catch (TenonException unsuitable) {
      return null;
    }
  }

  /**
   * Whether only a delete's record key can tell its row. An envelope's old row may lack some
   * columns.
   */
  private boolean namesNoRow(TableWrite write) {
    if (primaryKey.isEmpty() || write.record().key().isMissing()) {
      return false;
    }
    return write.action() == TableWrite.Action.DELETE
        ? oldKeyParts(write) == null
        : Arrays.stream(keyParts(write)).allMatch(Value::isMissing);
  }

  private Key rowKey(TableWrite write) {
    return Exchange.rowKey(keyParts(write), keyColumns);
  }

  private Value[] keyParts(TableWrite write) {
    if (!primaryKey.isEmpty()) {
      return Expression.evaluateAll(primaryKey, write);
    }
    Value key = write.record().key();
    if (!(key instanceof Document fields)) {
      return new Value[] {key};
    }
    Value[] parts = new Value[fields.size()];
    Fields field = fields.fields();
    for (int part = 0; field.next(); part++) {
      parts[part] = field.value();
    }
    return parts;
  }

  /**
   * Whether the order of the key's fields matters. A source table's one key column may be renamed,
   * and is the same key.
   */
  public boolean goesByKeyFields(Row row) {
    return ((TableWrite) row).record().key() instanceof Document key
        && key.size() > (readsChangeEvents ? 1 : 0);
  }

  /** The exchange key, under which record keys with the same fields in any order meet. */
  public Key byKeyFields(Row row) {
    Document key = (Document) ((TableWrite) row).record().key();
    return readsChangeEvents
        ? Key.of(key.toMap().keySet().stream().sorted().<Value>map(TextValue::of).toList())
        : Key.of(new IntValue(key.size()));
  }

  static @Nullable Key ifTruncation(Row row) {
    return ((TableWrite) row).action() == TableWrite.Action.TRUNCATE ? Exchange.EVERY_SHARD : null;
  }

  static Key byRow(Row row) {
    TableWrite write = (TableWrite) row;
    return write.action() == TableWrite.Action.TRUNCATE
        ? Exchange.EVERY_SHARD
        : requireNonNull(write.rowKey());
  }

  /** Null if the record has no key, or one too long to stand for a row. */
  public static @Nullable Key recordKeyOf(DocumentRow record) {
    Value key = record.key();
    return key.isMissing() || Encoding.estimateBytes(key) > Limits.KEY_BYTES ? null : Key.of(key);
  }

  /**
   * The exchange key for {@link Plan.RecordKeys}. A record with no key, or too long a one, gets a
   * key that starts with null, under which nothing is stored.
   */
  public static Key byRecordKey(Row row) {
    TableWrite write = (TableWrite) row;
    Key key = recordKeyOf(write.record());
    if (key != null) {
      return key;
    }
    if (write.rowKey() == null && write.action() != TableWrite.Action.TRUNCATE) {
      throw new TenonException(
          ErrorCode.INVALID_RECORD, "The record deletes a row, but has no key to say which.");
    }
    return Key.of(Missing.NULL, new IntValue(write.origin().offset() % 1024));
  }
}
