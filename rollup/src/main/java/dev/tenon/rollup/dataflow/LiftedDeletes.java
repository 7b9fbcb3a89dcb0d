package dev.tenon.rollup.dataflow;

import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.operator.Change;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Deletes that are taken out of a queue of changes, to be applied before the others. It is shown
 * the changes from the newest to the oldest. A delete takes its row's earlier changes with it, and
 * so comes to delete the row as it was before those, or nothing.
 */
public final class LiftedDeletes {
  private final Function<Row, Object> identity;
  private final Map<SideRow, Deque<Change>> byRow = new LinkedHashMap<>();

  private record SideRow(int side, Object identity) {}

  /**
   * @param identity is equal for a delete's row and the one that an earlier change gave
   */
  public LiftedDeletes(Function<Row, Object> identity) {
    this.identity = identity;
  }

  /**
   * Returns whether it has taken the change, which then leaves the queue.
   *
   * @param mayLift false to leave it, if it is a delete
   */
  public boolean take(Change change, boolean mayLift) {
    Row after = change.after();
    if (after == null ? !mayLift : !cancel(new SideRow(change.side(), identity.apply(after)))) {
      return false;
    }
    Row before = change.before();
    if (before != null) {
      byRow
          .computeIfAbsent(
              new SideRow(change.side(), identity.apply(before)), row -> new ArrayDeque<>(1))
          .add(new Change(change.side(), before, null));
    }
    return true;
  }

  private boolean cancel(SideRow row) {
    Deque<Change> deletes = byRow.get(row);
    return deletes != null && deletes.poll() != null;
  }

  public List<Change> all() {
    return byRow.values().stream().flatMap(Deque::stream).toList();
  }
}
