package dev.tenon.rollup.engine;

import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.row.DocumentRow;
import dev.tenon.rollup.value.Key;
import dev.tenon.rollup.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a table or collection. Reads are quick enough for an event loop, and rows are whole.
 */
public interface Relation extends AutoCloseable {
  Job job();

  List<String> keyColumns();

  /** The row, unless there is none or it is hidden. */
  @Nullable DocumentRow get(Key key);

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

  /** As {@link #scan}, for a reader of all rows: the page ends where that wastes no work. */
  Page scanOn(Key after);

  /** Why the row is as it is, or null if nothing is stored under the key. */
  @Nullable Explanation explain(Key key);

  /** How many rows are visible. */
  long size();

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
