package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.SortOrder;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.data.value.ValueOrder;
import dev.tenon.rollup.state.Pages;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * TOPKDISTINCT. Unlike {@link Distinct}, it forgets the values that can no longer be in the result.
 */
final class TopDistinct extends BagAccumulator {
  private final long limit;

  TopDistinct(long limit, Pages pages) {
    super(Comparator.comparing(Contribution::value, SortOrder.DESCENDING), pages);
    this.limit = limit;
  }

  @Override
  public void add(Contribution contribution) {
    Contribution held = bag.find(contribution);
    // Of 1 and 1.0, the same one stays whichever came first.
    if (held == null || ValueOrder.compareStrictly(contribution.value(), held.value()) < 0) {
      bag.remove(contribution);
      bag.add(new Contribution(contribution.value(), Missing.ABSENT, Origin.NONE));
    }
    if (bag.size() > limit) {
      bag.removeLast();
    }
  }

  @Override
  public Value result() {
    List<Value> elements = new ArrayList<>();
    bag.forEach(contribution -> elements.add(contribution.value()));
    return ArrayValue.of(elements);
  }
}
