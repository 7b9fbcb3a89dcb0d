package dev.tenon.rollup.operator.join;

import dev.tenon.rollup.data.row.Tuple;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;

/**
 * Rows with signed weights, so that an insert and a retraction of equal rows cancel. They keep
 * their order.
 */
final class NetRows {
  private static final int FEW_ROWS = 8;

  private final List<Weighted> rows = new ArrayList<>();
  private boolean hasInserts;
  private boolean hasRetractions;

  private static final class Weighted {
    private final Tuple row;
    private long weight;

    Weighted(Tuple row, long weight) {
      this.row = row;
      this.weight = weight;
    }
  }

  /** A positive weight inserts that many copies, and a negative one retracts them. */
  void add(Tuple row, long weight) {
    rows.add(new Weighted(row, weight));
    hasInserts |= weight > 0;
    hasRetractions |= weight < 0;
  }

  int size() {
    return rows.size();
  }

  /** Gives each row that has not been cancelled, once. */
  void forEachDistinct(ObjLongConsumer<Tuple> action) {
    forEach(mayRepeat(), action);
  }

  /** A few rows mostly differ in their origins, which is quicker to see than hashing them is. */
  private boolean mayRepeat() {
    boolean mayRepeat = rows.size() > FEW_ROWS;
    for (int i = 1; !mayRepeat && i < rows.size(); i++) {
      for (int earlier = 0; earlier < i; earlier++) {
        mayRepeat |= rows.get(i).row.origin().equals(rows.get(earlier).row.origin());
      }
    }
    return mayRepeat;
  }

  /** Gives each row that has not been cancelled. Equal rows may come one by one. */
  void forEach(ObjLongConsumer<Tuple> action) {
    forEach(hasInserts && hasRetractions, action);
  }

  private void forEach(boolean mergesEqualRows, ObjLongConsumer<Tuple> action) {
    if (mergesEqualRows) {
      Map<Tuple, Weighted> firsts = new HashMap<>(2 * rows.size());
      for (Weighted next : rows) {
        Weighted first = firsts.putIfAbsent(next.row, next);
        if (first != null) {
          first.weight += next.weight;
          next.weight = 0;
        }
      }
    }
    for (Weighted each : rows) {
      if (each.weight != 0) {
        action.accept(each.row, each.weight);
      }
    }
  }
}
