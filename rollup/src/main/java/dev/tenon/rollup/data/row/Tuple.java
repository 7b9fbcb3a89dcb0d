package dev.tenon.rollup.data.row;

import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A computed row. The caller leaves {@code values} unchanged. */
public record Tuple(
    Value[] values, Origin origin, long eventTimeMicros, @Nullable DocumentRow cause)
    implements Row {

  public static final Tuple EMPTY = of();

  private static final long PADDING_TIME = Long.MIN_VALUE;
  public static final long EARLIEST_TIME = PADDING_TIME + 1;

  public static Tuple of(Value... values) {
    return new Tuple(values, Origin.NONE, 0, null);
  }

  /** {@code values}, computed from {@code source}. */
  public static Tuple from(Row source, Value[] values) {
    return new Tuple(values, source.origin(), source.eventTimeMicros(), source.cause());
  }

  public Tuple at(long newEventTimeMicros) {
    return new Tuple(values, origin, newEventTimeMicros, cause);
  }

  /** The unmatched side of an outer join. */
  public static Tuple padding(int width) {
    Value[] values = new Value[width];
    Arrays.fill(values, Missing.NULL);
    return new Tuple(values, Origin.NONE, PADDING_TIME, null);
  }

  /** The slots of both rows, with the origin and time of the left one unless that is padding. */
  public static Tuple concat(Row left, Row right) {
    Value[] values = new Value[left.width() + right.width()];
    copySlots(left, values, 0);
    copySlots(right, values, left.width());
    return from(left.eventTimeMicros() == PADDING_TIME ? right : left, values);
  }

  private static void copySlots(Row row, Value[] target, int start) {
    for (int slot = 0, width = row.width(); slot < width; slot++) {
      target[start + slot] = row.get(slot);
    }
  }

  @Override
  public Value get(int slot) {
    return values[slot];
  }

  @Override
  public int width() {
    return values.length;
  }

  @Override
  public long estimateBytes() {
    long bytes = 0;
    for (Value value : values) {
      bytes += Encoding.estimateBytes(value);
    }
    return bytes;
  }

  /** The cause is only for messages, so it does not count. */
  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof Tuple other
        && eventTimeMicros == other.eventTimeMicros
        && origin.equals(other.origin)
        && Arrays.equals(values, other.values);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(values) * 31 + origin.hashCode();
  }

  @Override
  public String toString() {
    return Arrays.toString(values);
  }
}
