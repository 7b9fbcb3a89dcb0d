package dev.tenon.rollup.data.row;

import dev.tenon.rollup.data.value.Value;
import org.jspecify.annotations.Nullable;

/** Values in numbered slots, which is all that an expression sees. Immutable. */
public sealed interface Row permits DocumentRow, EncodedRow, LazyRow, TableWrite, Tombstone, Tuple {
  Value get(int slot);

  int width();

  /** About how many bytes the values take. */
  long estimateBytes();

  Origin origin();

  long eventTimeMicros();

  /** The record to show in a dead letter if this row is refused, while it is still known. */
  @Nullable DocumentRow cause();
}
