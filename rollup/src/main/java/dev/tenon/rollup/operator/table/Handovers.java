package dev.tenon.rollup.operator.table;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.row.TableWrite.Action;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.operator.Operator;
import dev.tenon.rollup.state.EntryKind;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Carries the columns that a change of key leaves out, such as PostgreSQL's TOASTed ones, from the
 * old row to the new. The two rows lie in any shards and change in either order, so the old one's
 * offer and the new one's claim meet under a third key, the handover's number.
 *
 * <pre>
 * offer   i64 expiry, µs | the old row
 * claim   i64 expiry | the new row's key as bytes, or null if it lacks nothing
 * relay   i64 expiry | the next handover's number | the row so far | the columns that it lacks
 * </pre>
 */
final class Handovers {
  /**
   * How long an offer or a claim waits for the other, which after a replay or a topic's retention
   * may never come.
   */
  private static final long WAIT_MICROS = Duration.ofDays(7).toNanos() / 1000;

  private static final byte[] MEETING = {'M'};
  private static final byte[] RELAY = {'R'};

  private Handovers() {}

  /**
   * @param heir the last write to the old row that awaits columns itself, if any does
   */
  static void offer(
      TableWrite delete, Document document, @Nullable Layer heir, Operator.Context context) {
    long number = delete.event().handover();
    long awaited = heir == null ? 0 : heir.awaited();
    List<TextValue> lacking = heir == null ? List.of() : heir.lackedBy(document);
    if (awaited == 0 || lacking.isEmpty()) {
      toMeeting(delete.forHandover(Action.OFFER, number, document, null), context);
    } else {
      // The row's key has changed again before the first handover arrived, so that one is relayed.
      byte[] relay = EntryKind.NOTE.key(awaited, RELAY);
      keep(relay, context, new IntValue(number), document, ArrayValue.of(lacking));
    }
  }

  /**
   * @param rowKey null if the row needs nothing
   */
  static void claim(TableWrite upsert, @Nullable Key rowKey, Operator.Context context) {
    long number = upsert.event().handover();
    toMeeting(upsert.forHandover(Action.CLAIM, number, Document.EMPTY, rowKey), context);
  }

  private static void toMeeting(TableWrite half, Operator.Context context) {
    context.send(Key.of(new IntValue(half.event().handover())), half);
  }

  /** Takes an offer or a claim. A second of its kind is a replay. */
  static void meet(TableWrite half, Operator.Context context) {
    long number = half.event().handover();
    byte[] meeting = EntryKind.NOTE.key(number, MEETING);
    Key rowKey = half.rowKey();
    Value claim = rowKey == null ? Missing.NULL : BytesValue.of(rowKey.bytes());
    Value arrived = half.action() == Action.OFFER ? half.record().document() : claim;
    ByteReader kept = open(meeting, context);
    if (kept == null) {
      keep(meeting, context, arrived);
      return;
    }
    Value waiting = Encoding.read(kept);
    if ((waiting instanceof Document) == (arrived instanceof Document)) {
      return;
    }
    context.delete(meeting);
    Document row = (Document) (arrived instanceof Document ? arrived : waiting);
    if ((arrived instanceof Document ? waiting : arrived) instanceof BytesValue heir) {
      Key key = Key.ofBytes(heir.toByteArray());
      context.send(key, half.forHandover(Action.INHERIT, number, row, key));
    }
  }

  /** Passes on an inheritance whose row has moved again, if it has. */
  static void relay(TableWrite inheritance, Operator.Context context) {
    byte[] relay = EntryKind.NOTE.key(inheritance.event().handover(), RELAY);
    ByteReader kept = open(relay, context);
    if (kept != null) {
      long next = ((IntValue) Encoding.read(kept)).value();
      Document.Builder row = Document.builder().addAll((Document) Encoding.read(kept));
      List<TextValue> lacking = Layer.names(Encoding.read(kept));
      row.addAll(Layer.only(inheritance.record().document(), lacking::contains));
      context.delete(relay);
      toMeeting(inheritance.forHandover(Action.OFFER, next, row.build(), null), context);
    }
  }

  static void expire(byte[] key, Operator.Context context) {
    byte[] entry = context.get(key);
    if (entry != null && ByteReader.longAt(entry, 0) <= context.nowMicros()) {
      context.delete(key);
    }
  }

  private static void keep(byte[] key, Operator.Context context, Value... content) {
    long expiryMicros = context.nowMicros() + WAIT_MICROS;
    ByteWriter out = new ByteWriter();
    out.writeLong(expiryMicros);
    for (Value value : content) {
      value.writeTo(out);
    }
    context.put(key, out);
    context.schedule(Key.ofBytes(key), expiryMicros);
  }

  private static @Nullable ByteReader open(byte[] key, Operator.Context context) {
    byte[] entry = context.get(key);
    return entry == null ? null : new ByteReader(entry, Long.BYTES, entry.length);
  }
}
