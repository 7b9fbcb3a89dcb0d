package dev.tenon.rollup.operator.table;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.SourcePosition;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.state.EntryKind;
import dev.tenon.rollup.state.State;
import dev.tenon.rollup.state.StateReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The last time that each of a topic's source tables was emptied, as one shard knows it. They stay,
 * because earlier writes may yet arrive through other partitions.
 *
 * <pre>
 * version | origin | i64 event time, µs | position
 * </pre>
 */
final class Truncations {
  /** Stands for the writes that name no table. Any truncation covers them. */
  private static final long UNNAMED = 0;

  /** Stands for the truncations that name no table. They cover any write. */
  private static final long ALL = 1;

  private static final byte[] TRUNCATION = {'T'};

  private final WriteOrder order;
  private final Map<Long, Optional<Truncation>> byTable = new HashMap<>();
  private @Nullable Boolean hasAny;

  private record Truncation(SequenceKey sequence, long eventTimeMicros) {
    boolean covers(SequenceKey write, long writeTimeMicros) {
      int order = WriteOrder.bySource(write, sequence);
      return (order != 0 || write.position().sharesLogWith(sequence.position()))
          ? order < 0
          : writeTimeMicros <= eventTimeMicros;
    }
  }

  Truncations(WriteOrder order) {
    this.order = order;
  }

  /** Whether the write was made before its table was emptied. */
  boolean cover(SequenceKey write, long writeTimeMicros, StateReader state) {
    return order.readsEvents()
        && hasAny(state)
        && (isCovered(write, writeTimeMicros, write.position().table(), state)
            || isCovered(write, writeTimeMicros, ALL, state));
  }

  /** Every truncation is also kept as one of these two. */
  private boolean hasAny(StateReader state) {
    if (hasAny == null) {
      hasAny = state.get(keyOf(UNNAMED)) != null || state.get(keyOf(ALL)) != null;
    }
    return hasAny;
  }

  private boolean isCovered(
      SequenceKey write, long writeTimeMicros, long table, StateReader state) {
    Optional<Truncation> last = byTable.get(table);
    if (last == null) {
      last = Optional.ofNullable(state.get(keyOf(table))).map(this::read);
      byTable.put(table, last);
    }
    return last.isPresent() && last.get().covers(write, writeTimeMicros);
  }

  /** Returns false if later truncations were known already. */
  boolean addAll(List<Change> changes, State state) {
    boolean added = false;
    for (Change change : changes) {
      added |= add(change.write(), state);
    }
    return added;
  }

  private boolean add(TableWrite write, State state) {
    Truncation fresh = new Truncation(order.sequenceOf(write), write.eventTimeMicros());
    long table = fresh.sequence.position().table();
    return table == UNNAMED
        ? keep(fresh, ALL, state)
        : Boolean.logicalOr(keep(fresh, table, state), keep(fresh, UNNAMED, state));
  }

  private boolean keep(Truncation fresh, long table, State state) {
    if (isCovered(fresh.sequence, fresh.eventTimeMicros, table, state)) {
      return false;
    }
    ByteWriter out = new ByteWriter();
    Missing.NULL.writeTo(out);
    fresh.sequence.origin().writeTo(out);
    out.writeLong(fresh.eventTimeMicros);
    fresh.sequence.position().writeTo(out);
    state.put(keyOf(table), out);
    byTable.put(table, Optional.of(fresh));
    hasAny = true;
    return true;
  }

  private Truncation read(byte[] entry) {
    ByteReader in = new ByteReader(entry);
    Value version = Encoding.read(in);
    Origin origin = Origin.read(in);
    long eventTimeMicros = in.readLong();
    SourcePosition position = SourcePosition.read(in);
    return new Truncation(new SequenceKey(version, position, origin), eventTimeMicros);
  }

  private static byte[] keyOf(long table) {
    return table == ALL ? EntryKind.NOTE.key() : EntryKind.NOTE.key(table, TRUNCATION);
  }
}
