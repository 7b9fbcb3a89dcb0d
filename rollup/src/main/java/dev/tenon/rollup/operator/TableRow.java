package dev.tenon.rollup.operator;

import dev.tenon.rollup.bytes.ByteReader;
import dev.tenon.rollup.bytes.ByteWriter;
import dev.tenon.rollup.row.DocumentRow;
import dev.tenon.rollup.row.Origin;
import dev.tenon.rollup.state.Timers;
import dev.tenon.rollup.value.Document;
import dev.tenon.rollup.value.Encoding;
import dev.tenon.rollup.value.Key;
import dev.tenon.rollup.value.Missing;
import dev.tenon.rollup.value.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The entry of one key of a {@link Plan.Table}: the writes that still count, oldest first. That is
 * one write, unless they are patches; then each keeps the fields that no later one has replaced.
 *
 * <pre>
 * byte   1 if the last record in the newest write's partition was a delete,
 *        plus 2 if a delete is remembered
 * when its timer is due | when it expires or is forgotten    (signed varints: µs XOR "never")
 * if a delete is remembered: version, origin
 * to the end: (version, kept row)...
 * </pre>
 */
final class TableRow {
  private static final int FOLLOWS_DELETE = 1;
  private static final int REMEMBERS_DELETE = 2;

  /** Replaced and never changed, so that copies can share it. */
  private List<Layer> layers = List.of();

  private @Nullable Stamp deleted;
  private boolean followsDelete;
  long timerMicros = Timers.NEVER;
  long endMicros = Timers.NEVER;

  private record Layer(Value version, DocumentRow row) {
    Stamp stamp() {
      return new Stamp(version, row.origin());
    }

    Layer under(Layer later) {
      return new Layer(
          version, row.withDocument(Patches.surviving(row.document(), later.row.document())));
    }
  }

  static TableRow read(Key key, byte @Nullable [] entry, KeptRows rows) {
    TableRow row = new TableRow();
    if (entry != null) {
      ByteReader in = new ByteReader(entry);
      int flags = in.readByte();
      row.followsDelete = (flags & FOLLOWS_DELETE) != 0;
      row.timerMicros = in.readSignedVarint() ^ Timers.NEVER;
      row.endMicros = in.readSignedVarint() ^ Timers.NEVER;
      if ((flags & REMEMBERS_DELETE) != 0) {
        row.deleted = new Stamp(Encoding.read(in), Origin.read(in));
      }
      row.layers = readLayers(key, in, rows);
    }
    return row;
  }

  private static List<Layer> readLayers(Key key, ByteReader in, KeptRows rows) {
    if (!in.hasMore()) {
      return List.of();
    }
    List<Layer> first = List.of(new Layer(Encoding.read(in), rows.read(key, in)));
    if (!in.hasMore()) {
      return first;
    }
    List<Layer> all = new ArrayList<>(first);
    while (in.hasMore()) {
      all.add(new Layer(Encoding.read(in), rows.read(key, in)));
    }
    return List.copyOf(all);
  }

  void writeTo(ByteWriter out) {
    out.writeByte((followsDelete ? FOLLOWS_DELETE : 0) | (deleted != null ? REMEMBERS_DELETE : 0));
    out.writeSignedVarint(timerMicros ^ Timers.NEVER);
    out.writeSignedVarint(endMicros ^ Timers.NEVER);
    if (deleted != null) {
      deleted.version().writeTo(out);
      deleted.origin().writeTo(out);
    }
    for (int i = 0; i < layers.size(); i++) {
      layers.get(i).version.writeTo(out);
      KeptRows.write(layers.get(i).row, out);
    }
  }

  boolean isLive() {
    return !layers.isEmpty();
  }

  @Nullable Stamp deleted() {
    return deleted;
  }

  /** The row as readers see it: the newest write, with any patches applied in turn. */
  @Nullable DocumentRow render() {
    if (layers.size() <= 1) {
      return layers.isEmpty() ? null : layers.get(0).row;
    }
    Document whole =
        layers.stream().map(layer -> layer.row.document()).reduce(Patches::apply).orElseThrow();
    return layers.get(layers.size() - 1).row.withDocument(whole);
  }

  /** Returns whether the write counted for anything. An absent version always does. */
  boolean upsert(DocumentRow row, Value version, boolean isPatch) {
    Layer fresh = new Layer(orHighest(version), row);
    int place = version == Missing.ABSENT ? layers.size() : countUpTo(fresh.stamp());
    if (version != Missing.ABSENT && deleted != null && fresh.stamp().compareTo(deleted) < 0) {
      return false;
    }
    if (isPatch) {
      return patch(fresh, place);
    }
    if (place < layers.size()) {
      return false;
    }
    layers = List.of(fresh);
    deleted = null;
    return true;
  }

  private boolean patch(Layer patch, int place) {
    List<Layer> later = layers.subList(place, layers.size());
    Layer surviving = patch;
    for (Layer layer : later) {
      surviving = surviving.under(layer);
    }
    if (!later.isEmpty() && surviving.row.document().isEmpty()) {
      return false;
    }
    List<Layer> all = new ArrayList<>(layers.size() + 1);
    for (Layer layer : layers.subList(0, place)) {
      Layer rest = layer.under(surviving);
      if (!rest.row.document().isEmpty()) {
        all.add(rest);
      }
    }
    all.add(surviving);
    all.addAll(later);
    layers = List.copyOf(all);
    return true;
  }

  /** Cancels every write up to {@code version}. Returns whether no later write or delete stands. */
  boolean delete(Value version, Origin origin, boolean remembered) {
    Stamp stamp = new Stamp(orHighest(version), origin);
    if (version != Missing.ABSENT && deleted != null && stamp.compareTo(deleted) < 0) {
      return false;
    }
    layers =
        version == Missing.ABSENT ? List.of() : layers.subList(countUpTo(stamp), layers.size());
    deleted = remembered && !stamp.version().isMissing() ? stamp : null;
    return layers.isEmpty();
  }

  /**
   * Whether a tombstone that should trail a delete has come without one, as when compaction took
   * it. Otherwise it says no more than its delete did, even if that one was stale.
   */
  boolean lacksDeleteFrom(Origin tombstone) {
    return isNewestFrom(tombstone) && !followsDelete;
  }

  void noteRecord(Origin origin, boolean isDelete) {
    if (isNewestFrom(origin)) {
      followsDelete = isDelete;
    }
  }

  private boolean isNewestFrom(Origin origin) {
    return isLive() && layers.get(layers.size() - 1).row.origin().partition() == origin.partition();
  }

  /** Returns whether it removed any write. */
  boolean truncate(Truncation truncation) {
    if (deleted != null
        && deleted.compareTo(truncation.stamp()) < 0
        && !truncation.stamp().version().isMissing()) {
      deleted = null; // The truncation cancels all that the delete did.
    }
    int before = layers.size();
    layers =
        layers.stream()
            .filter(layer -> !truncation.covers(layer.stamp(), layer.row.eventTimeMicros()))
            .toList();
    return layers.size() < before;
  }

  TableRow copy() {
    TableRow copy = new TableRow();
    copy.layers = layers;
    copy.deleted = deleted;
    copy.followsDelete = followsDelete;
    copy.timerMicros = timerMicros;
    copy.endMicros = endMicros;
    return copy;
  }

  private Value orHighest(Value version) {
    if (version != Missing.ABSENT) {
      return version;
    }
    if (!layers.isEmpty()) {
      return layers.get(layers.size() - 1).version;
    }
    return deleted == null ? Missing.NULL : deleted.version();
  }

  private int countUpTo(Stamp stamp) {
    int count = layers.size();
    while (count > 0 && layers.get(count - 1).stamp().compareTo(stamp) > 0) {
      count--;
    }
    return count;
  }
}
