package dev.tenon.rollup.data.row;

import dev.tenon.rollup.data.value.Value;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A row with further slots, from -1 down, each of which is computed when it is first read. It is
 * for one thread, and lasts while that evaluates the row.
 */
public final class LazyRow implements Row {
  /** Computes further slots. */
  public interface Filler {
    /** Sets {@code values[index]}, which is the slot {@code ~index}, and any others it likes. */
    void fill(int index, @Nullable Value[] values, Row row);
  }

  private final Row source;
  private final Filler filler;
  private final @Nullable Value[] values;

  public LazyRow(Row source, int furtherSlots, Filler filler) {
    this.source = source;
    this.filler = filler;
    values = new Value[furtherSlots];
  }

  @Override
  public Value get(int slot) {
    if (slot >= 0) {
      return source.get(slot);
    }
    if (values[~slot] == null) {
      filler.fill(~slot, values, this);
    }
    return Objects.requireNonNull(values[~slot]);
  }

  @Override
  public int width() {
    return source.width();
  }

  @Override
  public long estimateBytes() {
    return source.estimateBytes();
  }

  @Override
  public Origin origin() {
    return source.origin();
  }

  @Override
  public long eventTimeMicros() {
    return source.eventTimeMicros();
  }

  @Override
  public @Nullable DocumentRow cause() {
    return source.cause();
  }
}
