package dev.tenon.rollup.data.row;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.value.BooleanValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record as a table reads it. Expressions see the record's own slots.
 *
 * @param version absent if the write applies in order of arrival, at its row's highest version
 * @param rowKey the row that it is for; null until that is known
 * @param unchanged fields that the record leaves out because they are as they were
 */
public record TableWrite(
    DocumentRow record,
    Action action,
    Value version,
    @Nullable Key rowKey,
    List<TextValue> unchanged,
    SourceEvent event)
    implements Row {

  /** A further slot, which says whether the record is an upsert. */
  public static final int IS_UPSERT = DocumentRow.WIDTH;

  /** Stored by number: add only at the end. */
  public enum Action {
    UPSERT,
    DELETE,
    /** Deletes the row last written under the record's key. */
    TOMBSTONE,
    /** Deletes the row that its header names, whatever that row's version. */
    ERASE,
    /** Deletes every row of its source table that was written before it. */
    TRUNCATE,
    /** Within a table: the old row of a change of key. */
    OFFER,
    /** Within a table: names the new row of a change of key, unless that lacks nothing. */
    CLAIM,
    /** Within a table: brings the old row to the new one. */
    INHERIT,
    /** Within a table: the write's record key no longer stands for its row. */
    FORGET,

    /**
     * Ahead of a delete's turn: drops the row's columns, and keeps what orders its writes. Its
     * version lists the origins of the writes that the delete is known to end.
     */
    EVICT,

    /** The same, for a delete that keeps the columns. */
    HIDE
  }

  public TableWrite(DocumentRow record, Action action) {
    this(record, action, Missing.ABSENT, null, List.of(), SourceEvent.NONE);
  }

  /** The write that makes a change. */
  public static TableWrite of(@Nullable DocumentRow before, @Nullable DocumentRow after) {
    return after != null
        ? new TableWrite(after, Action.UPSERT)
        : new TableWrite(requireNonNull(before), Action.TOMBSTONE);
  }

  public TableWrite withRecord(DocumentRow newRecord) {
    return new TableWrite(newRecord, action, version, rowKey, unchanged, event);
  }

  public TableWrite as(Action newAction, Value newVersion, @Nullable Key newRowKey) {
    return new TableWrite(record, newAction, newVersion, newRowKey, unchanged, event);
  }

  /** A write that has only this one's origin, for what a table's stages tell each other. */
  public TableWrite bare(Action newAction, Value recordKey, Key newRowKey) {
    DocumentRow empty =
        new DocumentRow(
            Document.EMPTY, recordKey, 0, origin(), Document.EMPTY, record.label(), null, null);
    return new TableWrite(empty, newAction, Missing.ABSENT, newRowKey, List.of(), SourceEvent.NONE);
  }

  public TableWrite withEvent(SourceEvent newEvent) {
    return new TableWrite(record, action, version, rowKey, unchanged, newEvent);
  }

  public boolean isTombstone() {
    return action == Action.TOMBSTONE || action == Action.ERASE;
  }

  /** An update that changes the row's key, as a delete of the old row and a write of the new. */
  public List<TableWrite> asMoveFrom(Key former) {
    long handover = unchanged.isEmpty() ? 0 : Key.of(origin().asValue()).fingerprint() | 1;
    return List.of(
        asDeleteOf(former, handover),
        withEvent(eventAs(SourcePosition.Operation.CREATE, handover)));
  }

  public TableWrite asDeleteOf(Key former, long handover) {
    return new TableWrite(
        record.withDocument(Document.EMPTY),
        Action.DELETE,
        version,
        former,
        List.of(),
        eventAs(SourcePosition.Operation.DELETE, handover));
  }

  private SourceEvent eventAs(SourcePosition.Operation operation, long handover) {
    SourcePosition position = event.position();
    return new SourceEvent(position.as(operation, position.table()), handover, null, null);
  }

  public TableWrite forHandover(Action step, long handover, Document row, @Nullable Key heir) {
    SourceEvent numbered = new SourceEvent(SourcePosition.UNKNOWN, handover, null, null);
    return new TableWrite(record.withDocument(row), step, Missing.NULL, heir, List.of(), numbered);
  }

  @Override
  public Value get(int slot) {
    return slot == IS_UPSERT ? BooleanValue.of(action == Action.UPSERT) : record.get(slot);
  }

  @Override
  public int width() {
    return record.width();
  }

  @Override
  public Origin origin() {
    return record.origin();
  }

  @Override
  public long eventTimeMicros() {
    return record.eventTimeMicros();
  }

  @Override
  public DocumentRow cause() {
    return record;
  }

  @Override
  public long estimateBytes() {
    return record.estimateBytes();
  }
}
