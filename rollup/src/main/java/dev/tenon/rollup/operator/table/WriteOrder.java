package dev.tenon.rollup.operator.table;

import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.SourcePosition;
import dev.tenon.rollup.data.row.SourcePosition.Operation;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Rank;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.plan.TableRules;
import java.util.List;

/**
 * Which of two writes to a table's row is the older. Versions decide first. Change events then go
 * by their topic, unless their positions prove it wrong: a replay that is wrongly applied is undone
 * by the rest of that replay, but an event that is wrongly refused is lost for good.
 */
final class WriteOrder {
  private final TableRules rules;
  private final boolean hasVersions;
  private final boolean readsEvents;

  WriteOrder(TableRules rules) {
    this.rules = rules;
    hasVersions = rules.version() != null;
    readsEvents = rules.readsChangeEvents();
  }

  boolean readsEvents() {
    return readsEvents;
  }

  /** Whether every write applies as it arrives. */
  boolean goesByArrival() {
    return !hasVersions && !readsEvents;
  }

  /** Whether a tombstone finds its row through the record key that the row last came under. */
  boolean followsRecordKeys() {
    return !readsEvents && !rules.primaryKey().isEmpty();
  }

  boolean patches() {
    return rules.patches();
  }

  /** Whether a record's key names a row of the source, and a primary key may gather several. */
  boolean hasSourceRows() {
    return readsEvents && !rules.primaryKey().isEmpty();
  }

  /**
   * Keys that are missing, or differ in form as after a change of converter, tell no rows apart.
   */
  boolean isOneSourceRow(Value recordKey, Value other) {
    if (!hasSourceRows() || recordKey.equals(other) || recordKey.isMissing() || other.isMissing()) {
      return true;
    }
    if (recordKey instanceof Document fields && other instanceof Document others) {
      return !fields.hasNamesOf(others) || partsOf(fields).equals(partsOf(others));
    }
    return recordKey instanceof Document
        || other instanceof Document
        || Key.of(recordKey).equals(Key.of(other));
  }

  private static Key partsOf(Document key) {
    return Key.of(List.copyOf(key.toMap().values()));
  }

  /** Its version is absent if it applies as it arrives, whatever came before. */
  SequenceKey sequenceOf(TableWrite write) {
    SequenceKey sequence =
        new SequenceKey(write.version(), write.event().position(), write.origin());
    boolean isEvent = readsEvents && !write.isTombstone();
    return isEvent && sequence.version() == Missing.ABSENT
        ? sequence.withVersion(Missing.NULL)
        : sequence;
  }

  /** Whether any write could be found older than this one. */
  boolean canOutrank(SequenceKey sequence) {
    return !sequence.version().isMissing()
        || sequence.position().log() != SourcePosition.Log.NONE
        || sequence.position().timeMicros() != 0;
  }

  /** Whether {@code fresh}, which has just arrived, is older than {@code held}. */
  boolean isStale(SequenceKey fresh, SequenceKey held) {
    int order = Rank.compare(fresh.version(), held.version());
    order = order != 0 ? order : bySource(fresh, held);
    if (order == 0 && fresh.position().sharesLogWith(held.position())) {
      order = Long.compare(fresh.position().step(), held.position().step());
    } else if (order == 0 && readsEvents && !hasVersions) {
      return false;
    }
    return (order != 0 ? order : fresh.origin().compareTo(held.origin())) < 0;
  }

  /**
   * Whether a delete that has just arrived is newer than a write to its row. A delete event's
   * version is the old row's or mere filler, so a higher one is no protection from it.
   */
  boolean deletes(SequenceKey fresh, SequenceKey held) {
    if (!isDeleteEvent(fresh)) {
      return !isStale(fresh, held);
    }
    int order = bySource(held, fresh);
    boolean isEarlier = order == 0 ? !fresh.position().sharesLogWith(held.position()) : order < 0;
    return isEarlier || Rank.compare(held.version(), fresh.version()) < 0;
  }

  /** Whether a delete ends one of its row's writes, whatever comes between the two. */
  boolean ends(SequenceKey sequence, TableWrite delete, Layer layer) {
    // Another source row that a soft delete hides is shown again when that one has gone.
    Value sourceRow = onlyHides(delete) ? delete.record().key() : sourceRowOf(delete);
    return isOneSourceRow(layer.recordKey(), sourceRow)
        && (sequence.version() == Missing.ABSENT || deletes(sequence, layer.sequence()));
  }

  /** The record key of the source's row that a delete is for, or null if it is for any. */
  static Value sourceRowOf(TableWrite delete) {
    return delete.action() == TableWrite.Action.TOMBSTONE
            || delete.event().position().operation() == Operation.DELETE
        ? delete.record().key()
        : Missing.NULL;
  }

  /** PostgreSQL leaves TOASTed columns out of the update that undoes a soft delete. */
  static boolean onlyHides(TableWrite write) {
    SourcePosition position = write.event().position();
    return write.action() == TableWrite.Action.DELETE
        && position.log() == SourcePosition.Log.POSTGRESQL
        && position.operation() != Operation.DELETE;
  }

  /** Whether a write that has just arrived is older than the delete that its key remembers. */
  boolean isDeleted(SequenceKey fresh, SequenceKey delete) {
    if (!isDeleteEvent(delete)) {
      return isStale(fresh, delete);
    }
    int byVersion = Rank.compare(fresh.version(), delete.version());
    // A row that is created again may start at a lower version.
    if (byVersion < 0 && !fresh.position().introducesRow()) {
      return true;
    }
    return !(byVersion > 0 && delete.origin().precedesInPartition(fresh.origin()))
        && bySource(fresh, delete) < 0;
  }

  static boolean isReplay(SequenceKey fresh, SequenceKey held) {
    return held.origin().precedesInPartition(fresh.origin())
        && fresh.position().isReplayBefore(held.position());
  }

  private static boolean isDeleteEvent(SequenceKey sequence) {
    return sequence.position().operation() == Operation.DELETE;
  }

  /** By topic and position, or 0 if those do not tell. */
  static int bySource(SequenceKey one, SequenceKey other) {
    Origin here = one.origin();
    Origin there = other.origin();
    if (here.isBeside(there)) {
      return one.position().orderAgainst(other.position());
    }
    int inTopic = here.compareTo(there);
    boolean replayed =
        inTopic > 0
            ? one.position().isReplayBefore(other.position())
            : other.position().isReplayBefore(one.position());
    return replayed ? -inTopic : inTopic;
  }
}
