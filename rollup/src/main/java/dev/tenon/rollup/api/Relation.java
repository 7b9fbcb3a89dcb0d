package dev.tenon.rollup.api;

import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.data.value.ValueOrder;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.plan.Job;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a table or collection. Rows are whole, and outside a cluster reads are quick enough
 * for an event loop.
 */
public interface Relation extends AutoCloseable {
  Job job();

  List<String> keyColumns();

  /** The row, unless there is none or it is hidden. */
  @Nullable DocumentRow get(Key key);

  /** Says that these keys are about to be read, so that their waits for memory can overlap. */
  default void prefetch(List<Key> keys) {}

  /** The visible rows under these keys. */
  default Map<Key, DocumentRow> getAll(Collection<Key> keys) {
    Map<Key, DocumentRow> found = new HashMap<>();
    keys.forEach(key -> found.computeIfAbsent(key, this::get));
    return found;
  }

  /** How many keys it pays to give {@link #getAll} at once. */
  default int keysPerBatch() {
    return 1;
  }

  /**
   * @param next where the following page starts, or null at the end. A page may be short, even
   *     empty, before the end
   */
  record Page(List<DocumentRow> rows, @Nullable Key next) {}

  /**
   * Up to {@code limit} rows. The order is arbitrary but never changes, so paging meets each row
   * that exists throughout exactly once.
   */
  Page scan(@Nullable Key after, int limit);

  /**
   * All rows, in parts that several threads can read at once.
   *
   * @param narrowed whether each row has just the columns that were asked for, a slot for each.
   *     Otherwise it is a {@link DocumentRow}
   * @param reader gives the next rows after a place, as many as are cheap to read together
   */
  record Parts(List<Key> starts, boolean narrowed, Function<Key, Excerpt> reader) {}

  /**
   * @param next where the part goes on, or null at its end
   */
  record Excerpt(List<Row> rows, @Nullable Key next) {}

  /**
   * @param columns all that the caller reads of a {@link DocumentRow}
   * @param conditions which the caller is going to test, in this order. A row for which one is not
   *     true may be left out
   */
  Parts parts(List<Expression> columns, List<Expression> conditions);

  /** Why the row is as it is, or null if nothing is stored under the key. */
  @Nullable Explanation explain(Key key);

  /** How many rows are visible. */
  long size();

  /**
   * False if no key has a part such as "1.50", so that a lookup by number need not try such texts.
   */
  default boolean mayHaveDecimalText() {
    return true;
  }

  /** Both bounds are inside, as {@link ValueOrder} has it. A null bound is open. */
  record Range(@Nullable Value from, @Nullable Value to) {}

  /**
   * The keys, each once, of the rows whose term in the index with that job name lies in any range;
   * or null if the index is still being built or there are more than {@code limit}.
   */
  @Nullable List<Key> search(String index, List<Range> ranges, int limit);

  @Override
  void close();
}
