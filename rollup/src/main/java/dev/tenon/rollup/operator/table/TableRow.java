package dev.tenon.rollup.operator.table;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.Limits;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.SourcePosition;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Rank;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.state.State;
import dev.tenon.rollup.state.StateReader;
import dev.tenon.rollup.state.Timers;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The entry of one key of a table: the writes that still count, oldest first. That is one write,
 * unless later ones left some fields as they were.
 *
 * <p>Several of a source's rows can have one primary key for a while, as when two swap theirs. The
 * newest is shown, and each stays until its own delete.
 *
 * <pre>
 * byte   1 if the last record in the newest write's partition was a delete, 2 if a delete is
 *        remembered, 4 if it has times, 8 if the newest write's record key stands for another row
 * if it has times: when its timer is due | when it expires or is forgotten    (signed varints: µs XOR "never")
 * if a delete is remembered: version, origin; of a change event: version, position, origin, record key
 * to the end: layers, as {@link LayerCodec} writes them
 * </pre>
 */
final class TableRow {
  private static final int FOLLOWS_DELETE = 1;
  private static final int REMEMBERS_DELETE = 2;
  private static final int HAS_TIMES = 4;
  private static final int LOST_RECORD_KEY = 8;

  /**
   * Bounds the entry where the primary key is not unique in the source, and older rows are never
   * deleted.
   */
  private static final int MOST_SOURCE_ROWS = 3;

  private static final int MOST_UNSHOWN_BYTES = Limits.ROW_BYTES / 4;

  private static final int LAYER_COST_BYTES = 256;

  private final WriteOrder order;

  /** Replaced and never changed, so that copies can share it. */
  private List<Layer> layers = List.of();

  private @Nullable SequenceKey deleted;
  private Value deletedRecordKey = Missing.NULL;
  private boolean followsDelete;
  private boolean hasLostRecordKey;

  long timerMicros = Timers.NEVER;
  long endMicros = Timers.NEVER;

  private TableRow(WriteOrder order) {
    this.order = order;
  }

  static TableRow read(
      Key key, byte @Nullable [] entry, StateReader state, LayerCodec codec, WriteOrder order) {
    TableRow row = new TableRow(order);
    if (entry == null) {
      return row;
    }
    ByteReader in = new ByteReader(entry);
    int flags = in.readByte();
    boolean holdsEvents = order.readsEvents();
    row.followsDelete = (flags & FOLLOWS_DELETE) != 0;
    row.hasLostRecordKey = (flags & LOST_RECORD_KEY) != 0;
    if ((flags & HAS_TIMES) != 0) {
      row.timerMicros = in.readSignedVarint() ^ Timers.NEVER;
      row.endMicros = in.readSignedVarint() ^ Timers.NEVER;
    }
    if ((flags & REMEMBERS_DELETE) != 0 && holdsEvents) {
      row.deleted = SequenceKey.read(in);
      row.deletedRecordKey = Encoding.read(in);
    } else if ((flags & REMEMBERS_DELETE) != 0) {
      row.deleted = new SequenceKey(Encoding.read(in), SourcePosition.UNKNOWN, Origin.read(in));
    }
    if (in.hasMore()) {
      row.layers = List.of(codec.read(in, key, state.fieldNames()));
    }
    if (in.hasMore()) {
      row.layers = new ArrayList<>(row.layers);
      while (in.hasMore()) {
        row.layers.add(codec.read(in, key, state.fieldNames()));
      }
    }
    return row;
  }

  void writeTo(ByteWriter out, Key key, State state, LayerCodec codec) {
    boolean holdsEvents = order.readsEvents();
    boolean hasTimes = timerMicros != Timers.NEVER || endMicros != Timers.NEVER;
    out.writeByte(
        (followsDelete ? FOLLOWS_DELETE : 0)
            | (deleted != null ? REMEMBERS_DELETE : 0)
            | (hasTimes ? HAS_TIMES : 0)
            | (hasLostRecordKey ? LOST_RECORD_KEY : 0));
    if (hasTimes) {
      out.writeSignedVarint(timerMicros ^ Timers.NEVER);
      out.writeSignedVarint(endMicros ^ Timers.NEVER);
    }
    if (deleted != null && holdsEvents) {
      deleted.writeTo(out);
      deletedRecordKey.writeTo(out);
    } else if (deleted != null) {
      deleted.version().writeTo(out);
      deleted.origin().writeTo(out);
    }
    for (int i = 0; i < layers.size(); i++) {
      codec.write(layers.get(i), key, state, out);
    }
  }

  /** Whether its entry can be deleted. */
  boolean isEmpty() {
    return layers.isEmpty() && deleted == null;
  }

  /** What removed the row, if it is gone and that is remembered. */
  @Nullable SequenceKey deleted() {
    return layers.isEmpty() ? deleted : newest().hidesRow() ? newest().sequence() : null;
  }

  @Nullable DocumentRow render() {
    if (layers.isEmpty() || newest().hidesRow()) {
      return null;
    }
    if (layers.size() == 1) {
      return newest().row();
    }
    return newest()
        .row()
        .withDocument(compose(order.patches() ? layers : of(newest().recordKey())));
  }

  /** The document that the writes make, oldest first. */
  Document compose(List<Layer> writes) {
    if (order.patches()) {
      return Patches.compose(writes.stream().map(Layer::document).toList());
    }
    Document.Builder whole = Document.builder();
    for (int i = writes.size() - 1; i >= 0; i--) {
      whole.addAll(writes.get(i).document());
    }
    return whole.build();
  }

  /** What one more write costs, as bytes of a slice: each renders all the older ones again. */
  long rewriteBytes() {
    long bytes = 0;
    for (int i = 0; i < layers.size() - 1; i++) {
      bytes += LAYER_COST_BYTES + layers.get(i).document().byteCount();
    }
    return bytes;
  }

  /** The record that the row's current version came in, without the fields of older patches. */
  @Nullable DocumentRow newestRecord() {
    return layers.isEmpty() ? null : newest().row();
  }

  private Layer newest() {
    return layers.get(layers.size() - 1);
  }

  /** The writes to the source's row with that record key. */
  private List<Layer> of(Value recordKey) {
    return order.hasSourceRows()
            && hasAny(layer -> !order.isOneSourceRow(layer.recordKey(), recordKey))
        ? layers.stream()
            .filter(layer -> order.isOneSourceRow(layer.recordKey(), recordKey))
            .toList()
        : layers;
  }

  /** Returns whether the write counted for anything. One with an absent version always does. */
  boolean upsert(Layer write) {
    SequenceKey sequence = write.sequence();
    boolean isUnconditional = sequence.version() == Missing.ABSENT;
    List<Layer> own = of(write.recordKey());
    if (!isUnconditional && isDeleted(write, own)) {
      return false;
    }
    int place = layers.size();
    while (!isUnconditional
        && place > 0
        && order.isStale(sequence, layers.get(place - 1).sequence())) {
      place--;
    }
    if (place < layers.size()
        && layers.subList(place, layers.size()).stream().anyMatch(own::contains)) {
      // A replayed write is dropped: it is not new, and may belong to an earlier row with this key.
      return (order.patches()
              || own.stream().noneMatch(layer -> WriteOrder.isReplay(sequence, layer.sequence())))
          && insert(write, place);
    }
    boolean awaitsAsBefore =
        write.awaited() == 0 && !write.unchanged().isEmpty() && !own.isEmpty() && !order.patches();
    Layer fresh =
        write.with(
            completed(sequence, own),
            awaitsAsBefore ? own.get(own.size() - 1).awaited() : write.awaited());
    if (!order.patches() && write.unchanged().isEmpty() && own.size() == layers.size()) {
      layers = List.of(fresh);
      deleted = null;
      hasLostRecordKey = false;
      return true;
    }
    if (sequence.position().operation() == SourcePosition.Operation.CREATE && !order.patches()) {
      // A created row inherits no columns from an earlier row with this key, whose truncation may
      // not have arrived.
      int before = layers.size();
      removeIf(
          layer ->
              own.contains(layer)
                  && layer.sequence().position().orderAgainst(sequence.position()) < 0);
      place -= before - layers.size();
    }
    if (deleted != null
        && order.readsEvents()
        && Rank.compare(sequence.version(), deleted.version()) < 0) {
      deleted = deleted.withVersion(sequence.version()); // The row's versions have started again.
    }
    hasLostRecordKey &= place < layers.size();
    return insert(fresh, place);
  }

  private boolean isDeleted(Layer write, List<Layer> own) {
    if (deleted == null) {
      return false;
    }
    // Only one delete is remembered. If it is another source row's, only a proven replay counts as
    // deleted.
    return order.isOneSourceRow(write.recordKey(), deletedRecordKey)
        ? order.isDeleted(write.sequence(), deleted)
        : own.isEmpty() && WriteOrder.isReplay(write.sequence(), deleted);
  }

  private boolean insert(Layer write, int place) {
    List<Layer> later = layers.subList(place, layers.size());
    Layer surviving = write;
    for (Layer layer : later) {
      surviving = under(surviving, layer);
    }
    if (!later.isEmpty() && surviving.document().isEmpty()) {
      return false;
    }
    List<Layer> all = new ArrayList<>(layers.size() + 1);
    for (Layer layer : layers.subList(0, place)) {
      Layer rest = under(layer, surviving);
      if (!rest.document().isEmpty() || (order.patches() && rest.awaitsColumns())) {
        all.add(rest);
      }
    }
    all.add(surviving);
    all.addAll(later);
    layers = all;
    if (order.hasSourceRows() && !order.patches()) {
      boundUnshownRows();
    }
    return true;
  }

  private Layer under(Layer earlier, Layer later) {
    if (order.patches()) {
      Layer rest = earlier.underPatch(later, order.readsEvents());
      // Awaited columns replace the others at once, so it does not matter when they come.
      return later.awaitsColumns() && !order.isOneSourceRow(earlier.recordKey(), later.recordKey())
          ? rest.keeping(name -> !later.unchanged().contains(name))
          : rest;
    }
    return order.isOneSourceRow(earlier.recordKey(), later.recordKey())
        ? earlier.underRow(later)
        : earlier;
  }

  private void boundUnshownRows() {
    List<Value> kept = new ArrayList<>();
    long unshownBytes = 0;
    for (int i = layers.size() - 1; i >= 0; i--) {
      Value recordKey = layers.get(i).recordKey();
      if (kept.stream().noneMatch(other -> order.isOneSourceRow(recordKey, other))) {
        unshownBytes +=
            kept.isEmpty()
                ? 0
                : of(recordKey).stream().mapToLong(it -> it.document().byteCount()).sum();
        if (kept.size() < MOST_SOURCE_ROWS && unshownBytes <= MOST_UNSHOWN_BYTES) {
          kept.add(recordKey);
        }
      }
    }
    removeIf(layer -> kept.stream().noneMatch(key -> order.isOneSourceRow(layer.recordKey(), key)));
  }

  /** Gives the row that awaits the handover the columns that it had under its old key. */
  void inherit(long handover, Document former) {
    if (order.patches()) {
      layers =
          layers.stream()
              .map(layer -> layer.awaited() == handover ? layer.inheriting(former) : layer)
              .toList();
      return;
    }
    Layer heir =
        layers.stream().filter(layer -> layer.awaited() == handover).findFirst().orElse(null);
    if (heir != null) {
      int place = layers.indexOf(of(heir.recordKey()).get(0));
      layers =
          layers.stream()
              .map(layer -> layer.awaited() == handover ? layer.with(layer.sequence(), 0) : layer)
              .toList();
      Layer oldest = layers.get(place);

      insert(oldest.with(former, oldest.lackedBy(former)), place);
    }
  }

  /**
   * Cancels, and returns, the writes that are older than the delete. One with an absent version
   * cancels all.
   *
   * @param recordKey null to cancel those of any row of the source
   */
  List<Layer> delete(SequenceKey sequence, Value recordKey, boolean remembered) {
    boolean isUnconditional = sequence.version() == Missing.ABSENT;
    List<Layer> own = of(recordKey);
    int count = own.size();
    while (!isUnconditional
        && count > 0
        && !order.deletes(sequence, own.get(count - 1).sequence())) {
      count--;
    }
    List<Layer> cancelled = own.subList(0, count);
    SequenceKey whole = completed(sequence, own);
    if (count > 0 && Rank.compare(whole.version(), own.get(count - 1).sequence().version()) < 0) {
      whole = whole.withVersion(own.get(count - 1).sequence().version());
    }
    if (count > 0 || isUnconditional || deleted == null || !order.isStale(whole, deleted)) {
      deleted = remembered && order.canOutrank(whole) ? whole : null;
      deletedRecordKey = order.hasSourceRows() ? recordKey : Missing.NULL;
    }
    // The fields that other source rows have left under a patch are not a whole row, so they go
    // too.
    boolean takesAll = count == layers.size() || (order.patches() && cancelled.contains(newest()));
    if (takesAll) {
      layers = List.of();
    } else {
      removeIf(cancelled::contains);
    }
    return cancelled;
  }

  /** Fills in a write's missing version and position from the row's last write. */
  private SequenceKey completed(SequenceKey sequence, List<Layer> own) {
    SequenceKey last = own.isEmpty() ? deleted : own.get(own.size() - 1).sequence();
    SequenceKey placed = last == null ? sequence : sequence.orPositionOf(last);
    return sequence.version() != Missing.ABSENT
        ? placed
        : placed.withVersion(last == null ? Missing.NULL : last.version());
  }

  /**
   * Whether a tombstone that should trail a delete has come without one, as when compaction took
   * it. Otherwise the tombstone is ignored, even if its delete was stale.
   */
  private boolean lacksDeleteBefore(SequenceKey tombstone, Value recordKey) {
    List<Layer> own = of(recordKey);
    if (followsDelete || own.isEmpty()) {
      return false;
    }
    SequenceKey last = own.get(own.size() - 1).sequence();
    SourcePosition.Log log = tombstone.position().log();
    return last.origin().partition() == tombstone.origin().partition()
        && (log == SourcePosition.Log.NONE || log == last.position().log());
  }

  /** Whether the write's record key is the one that stands for this row. */
  boolean answersTo(TableWrite write) {
    return !layers.isEmpty()
        && !hasLostRecordKey
        && SupersededKeys.haveOneKey(write.record(), newest().row());
  }

  /** The write's record key has been used for another row. */
  void loseRecordKeyOf(TableWrite write) {
    hasLostRecordKey |= answersTo(write);
  }

  /** Whether the write is a tombstone that does not concern this row after all. */
  boolean ignores(TableWrite write) {
    if (write.action() != TableWrite.Action.TOMBSTONE) {
      return false;
    }
    if (order.readsEvents()) {
      return !lacksDeleteBefore(order.sequenceOf(write), write.record().key());
    }
    // One with a version can still raise that of a remembered delete.
    boolean raisesDelete = layers.isEmpty() && deleted != null && write.version() != Missing.ABSENT;
    return order.followsRecordKeys() && !answersTo(write) && !raisesDelete;
  }

  /** Whether it has a write that has not been evicted whole. */
  boolean holdsData() {
    return hasAny(
        layer -> layer.visibility() != Layer.Visibility.EVICTED || !layer.document().isEmpty());
  }

  boolean isEvicted() {
    return !layers.isEmpty() && newest().visibility() == Layer.Visibility.EVICTED;
  }

  /** Where its writes came from. */
  ArrayValue origins() {
    return ArrayValue.of(
        layers.stream().<Value>map(layer -> layer.row().origin().asValue()).toList());
  }

  /** Hides its writes. They stay only if waiting ones must be put in order with them. */
  void evict(boolean keepsColumns) {
    layers =
        order.goesByArrival()
            ? List.of()
            : layers.stream().map(layer -> layer.evicted(keepsColumns)).toList();
  }

  boolean hasWriteOf(Value sourceRow) {
    return !of(sourceRow).isEmpty();
  }

  void noteRecord(Origin origin, boolean isDelete) {
    if (!layers.isEmpty() && newest().row().origin().partition() == origin.partition()) {
      followsDelete = isDelete;
    }
  }

  boolean hasAny(Predicate<Layer> test) {
    for (int i = 0; i < layers.size(); i++) {
      if (test.test(layers.get(i))) {
        return true;
      }
    }
    return false;
  }

  void removeIf(Predicate<Layer> test) {
    layers = layers.stream().filter(test.negate()).toList();
  }

  TableRow copy() {
    TableRow copy = new TableRow(order);
    copy.layers = layers;
    copy.deleted = deleted;
    copy.deletedRecordKey = deletedRecordKey;
    copy.followsDelete = followsDelete;
    copy.hasLostRecordKey = hasLostRecordKey;
    copy.timerMicros = timerMicros;
    copy.endMicros = endMicros;
    return copy;
  }
}
