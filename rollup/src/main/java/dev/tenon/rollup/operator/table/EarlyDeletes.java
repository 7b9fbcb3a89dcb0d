package dev.tenon.rollup.operator.table;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.SourcePosition.Operation;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.row.TableWrite.Action;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.plan.TableRules;
import dev.tenon.rollup.state.StateReader;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the deletes that may pass a table's waiting records, while memory is full. It is shown all
 * of those records in their order, and changes no state.
 *
 * <p>Such a delete only evicts: the row's columns go, and what orders its writes stays. So the
 * waiting records, and then the delete itself, are later judged as they would have been anyway.
 * That gives the same rows if the delete is sure to end every stored write of the row, and nothing
 * copies their columns first. Two kinds of waiting record put that in doubt, and hold up the
 * deletes that they concern: one that makes a record key stand for another row, and a change of key
 * that leaves columns out. After the first, a delete still evicts any of the {@link ReplacedRows}
 * that its key then stands for. After the second, it only hides the row.
 */
public final class EarlyDeletes {
  private final TableRules rules;
  private final WriteOrder order;
  private final LayerCodec codec;
  private final Shards shards;
  private final KeyFilter doubtfulRecordKeys = new KeyFilter();
  private final KeyFilter rowsToBeCopied = new KeyFilter();
  private final ReplacedRows replaced = new ReplacedRows();
  private @Nullable Origin firstHeld;

  /** The table's state. */
  public interface Shards {
    /** The shard that has a row's key. */
    StateReader ofRow(Key key);

    /** The shard of the stage before the rows' that has a key, for a record from there. */
    StateReader ofKey(Key key, Origin origin);

    /** Hears which records are about to be judged. */
    default void prefetch(List<TableWrite> records) {}
  }

  public EarlyDeletes(Job table, Shards shards) {
    rules = ((Plan.Table) table.plan()).rules();
    order = new WriteOrder(rules);
    codec = new LayerCodec(rules, table);
    this.shards = shards;
  }

  /** The first delete that may concern a stored row, and has to wait for its turn. */
  public @Nullable Origin firstHeld() {
    return firstHeld;
  }

  /** The writes that evict what the record deletes, unless that has to wait. */
  public List<TableWrite> evictionsFor(TableWrite record) {

    TableWrite write;
    try {
      write = rules.interpret(record);
    } catch (RuntimeException deadLetterInItsTurn) {
      return List.of();
    }
    Key recordKey = TableRules.recordKeyOf(write.record());
    Origin heldBefore = firstHeld;
    TableWrite own = evictionFor(write, recordKey);
    boolean goesByRecordKey =
        order.readsEvents()
            ? write.action() != Action.ERASE && !leavesItsKey(write)
            : write.rowKey() == null;
    TableWrite earlier =
        write.action() != Action.UPSERT && goesByRecordKey ? replaced.remove(recordKey) : null;
    if (earlier != null && earlier.action() == Action.EVICT) {
      firstHeld = heldBefore;
    }
    return Stream.of(earlier, own).filter(Objects::nonNull).toList();
  }

  /** Whether it is the first half of a change of the source's key. */
  private static boolean leavesItsKey(TableWrite write) {
    return write.event().handover() != 0
        && write.event().position().operation() == Operation.DELETE;
  }

  private @Nullable TableWrite evictionFor(TableWrite write, @Nullable Key recordKey) {
    if (write.action() == Action.ERASE) {
      return evict(write, write.rowKey(), null);
    } else if (rules.primaryKey().isEmpty()) {
      return byRecordKey(write, recordKey);
    }
    RecordKeyEntry last = recordKey == null ? null : entryOf(recordKey, write);
    return order.readsEvents() ? ofEvent(write, recordKey, last) : ofRecord(write, recordKey, last);
  }

  private @Nullable TableWrite byRecordKey(TableWrite write, @Nullable Key recordKey) {
    boolean isHalfOfMove = write.event().handover() != 0;
    if (write.action() == Action.UPSERT && !isHalfOfMove) {
      return null;
    }
    Key rowKey =
        rules.hasObjectKeys() && rules.goesByKeyFields(write)
            ? KeyFieldsOperator.rowOf(write, rules.byKeyFields(write), shards)
            : write.rowKey();
    if (isHalfOfMove) {
      followMove(write, recordKey, rowKey);
      rowsToBeCopied.add(rowKey);
      return null;
    }
    boolean isInDoubt = write.isTombstone() && doubtfulRecordKeys.mayHave(recordKey);
    return isInDoubt ? hold(write) : evict(write, rowKey, recordKey);
  }

  private @Nullable TableWrite ofRecord(
      TableWrite write, @Nullable Key recordKey, @Nullable RecordKeyEntry last) {
    Key named = write.rowKey();
    Key known = last == null ? null : last.rowKey();
    if (named == null) {
      return doubtfulRecordKeys.mayHave(recordKey)
          ? hold(write)
          : evict(RecordKeyOperator.asTombstoneFor(write, last), known, recordKey);
    } else if (write.action() != Action.UPSERT) {
      return evict(write, named, recordKey);
    }
    TableRow row = load(named);
    if (row.holdsData() && !(named.equals(known) && row.answersTo(write))) {
      doubtfulRecordKeys.add(recordKey);
      doubtfulRecordKeys.add(TableRules.recordKeyOf(requireNonNull(row.newestRecord())));
    } else if (!named.equals(known) && holdsData(known)) {
      doubtfulRecordKeys.add(recordKey);
    }
    replaced.remove(recordKey);
    if (!order.patches() && (recordKey == null || doubtfulRecordKeys.mayHave(recordKey))) {
      replaced.put(recordKey, evictionIfAllEnd(write, named, row));
    }
    return null;
  }

  private @Nullable TableWrite ofEvent(
      TableWrite write, @Nullable Key recordKey, @Nullable RecordKeyEntry last) {
    boolean endsSourceRow = endsSourceRow(write);
    if (write.event().handover() != 0 || (!endsSourceRow && mayMoveRow(write, last))) {
      followMove(write, recordKey, recordKey == null ? null : rowLeftBy(write, recordKey, last));
      noteMove(write, recordKey, last);
      return write.action() == Action.UPSERT || endsSourceRow ? null : hold(write);
    } else if (write.action() == Action.UPSERT) {
      return null;
    } else if (doubtfulRecordKeys.mayHave(recordKey)) {
      return hold(write);
    } else if (!endsSourceRow || recordKey == null) {
      return evict(write, write.rowKey(), recordKey);
    }
    return evict(write, rowLeftBy(write, recordKey, last), recordKey);
  }

  private static boolean endsSourceRow(TableWrite write) {
    return write.isTombstone() || write.event().position().operation() == Operation.DELETE;
  }

  /** The row that an event deletes, or takes to another key. */
  private @Nullable Key rowLeftBy(TableWrite write, Key recordKey, @Nullable RecordKeyEntry last) {
    ChangeEventRouter router = new ChangeEventRouter(rules, order, new Truncations(order));
    StateReader shard = shards.ofKey(recordKey, write.origin());
    return endsSourceRow(write)
        ? router.rowDeletedBy(write, last, shard)
        : router.rowLeftBy(write, last, shard);
  }

  /**
   * Notes which stored row the source's row has come from.
   *
   * @param left the row that the event leaves, as far as the stored record keys tell
   */
  private void followMove(TableWrite write, @Nullable Key recordKey, @Nullable Key left) {
    boolean arrives = write.event().handover() != 0 && !leavesItsKey(write);
    TableWrite eviction = replaced.remove(arrives ? ReplacedRows.keyOfHandover(write) : recordKey);
    if (eviction == null && !arrives && left != null && !doubtfulRecordKeys.mayHave(recordKey)) {
      eviction =
          evictionIfAllEnd(
              leavesItsKey(write) ? write : write.asDeleteOf(left, 0), left, load(left));
    }
    if (eviction != null && !write.unchanged().isEmpty()) {
      eviction = eviction.as(Action.HIDE, eviction.version(), eviction.rowKey());
    }
    replaced.put(leavesItsKey(write) ? ReplacedRows.keyOfHandover(write) : recordKey, eviction);
  }

  private static boolean mayMoveRow(TableWrite write, @Nullable RecordKeyEntry last) {
    Key former = write.event().formerKey();
    return (former != null && !former.equals(write.rowKey()))
        || (last != null && !Objects.equals(last.rowKey(), write.rowKey()));
  }

  private void noteMove(TableWrite write, @Nullable Key recordKey, @Nullable RecordKeyEntry last) {
    List<Key> concerned =
        Stream.of(write.rowKey(), write.event().formerKey(), last == null ? null : last.rowKey())
            .filter(Objects::nonNull)
            .toList();
    boolean isHalfOfMove = write.event().handover() != 0;
    if (isHalfOfMove
        || concerned.stream().anyMatch(row -> holdsData(row) || rowsToBeCopied.mayHave(row))) {
      doubtfulRecordKeys.add(recordKey);
      if (isHalfOfMove || !write.unchanged().isEmpty()) {
        concerned.forEach(rowsToBeCopied::add);
      }
    }
  }

  private @Nullable TableWrite evict(
      TableWrite delete, @Nullable Key rowKey, @Nullable Key recordKey) {
    if (rowKey == null) {
      return null;
    } else if (rowsToBeCopied.mayHave(rowKey)) {
      hold(delete);
      if (onlyTrailsDelete(delete)) {
        return null;
      }
    }
    TableRow row = load(rowKey);
    if (!row.holdsData() || row.ignores(delete)) {
      return null;
    }
    TableWrite eviction = evictionIfAllEnd(delete, rowKey, row);
    if (eviction != null) {
      return eviction;
    }
    if (order.readsEvents()) {
      // The tombstone that trails this delete must not be taken for a lone one.
      doubtfulRecordKeys.add(recordKey);
    }
    return row.hasAny(isEndedBy(delete)) ? hold(delete) : null;
  }

  private @Nullable TableWrite evictionIfAllEnd(TableWrite write, Key rowKey, TableRow row) {
    if (!row.holdsData() || row.hasAny(isEndedBy(write).negate())) {
      return null;
    }
    Action action =
        WriteOrder.onlyHides(write) || rowsToBeCopied.mayHave(rowKey) ? Action.HIDE : Action.EVICT;
    return write.bare(action, Missing.NULL, rowKey).as(action, row.origins(), rowKey);
  }

  private Predicate<Layer> isEndedBy(TableWrite write) {
    SequenceKey sequence = order.sequenceOf(write);
    return layer -> order.ends(sequence, write, layer);
  }

  private boolean onlyTrailsDelete(TableWrite delete) {
    return order.readsEvents() && delete.action() == Action.TOMBSTONE;
  }

  private @Nullable TableWrite hold(TableWrite delete) {
    if (firstHeld == null && !onlyTrailsDelete(delete)) {
      firstHeld = delete.origin();
    }
    return null;
  }

  private @Nullable RecordKeyEntry entryOf(Key recordKey, TableWrite write) {
    StateReader shard = shards.ofKey(recordKey, write.origin());
    byte[] entry = shard.get(recordKey.bytes());
    if (entry != null) {
      return RecordKeyEntry.read(entry, order);
    }
    ImpliedKeys implied = new ImpliedKeys(rules);
    return implied.entryFor(write, implied.rowSpelledBy(recordKey, write), shard);
  }

  private boolean holdsData(@Nullable Key rowKey) {
    return rowKey != null && load(rowKey).holdsData();
  }

  private TableRow load(Key rowKey) {
    StateReader shard = shards.ofRow(rowKey);
    return TableRow.read(rowKey, shard.get(rowKey.bytes()), shard, codec, order);
  }
}
