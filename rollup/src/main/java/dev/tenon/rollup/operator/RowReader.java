package dev.tenon.rollup.operator;

import dev.tenon.rollup.engine.Explanation;
import dev.tenon.rollup.row.DocumentRow;
import dev.tenon.rollup.state.StateReader;
import dev.tenon.rollup.value.Key;
import org.jspecify.annotations.Nullable;

/** Turns a root operator's entries into rows. It may be used by many threads at once. */
public interface RowReader {
  /** The row, or null if it is hidden. {@code state} gives its further entries. */
  @Nullable DocumentRow read(Key key, byte[] entry, StateReader state);

  Explanation explain(Key key, byte[] entry, StateReader state);
}
