package dev.tenon.rollup.merge;

import dev.tenon.rollup.row.Origin;
import dev.tenon.rollup.state.Pages;
import dev.tenon.rollup.value.ArrayValue;
import dev.tenon.rollup.value.IntValue;
import dev.tenon.rollup.value.Value;
import dev.tenon.rollup.value.ValueOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** ARRAY_AGG. Without an ORDER BY, an element's rank is its number in order of arrival. */
final class ArrayAgg extends BagAccumulator {
  private final Modifiers modifiers;

  ArrayAgg(Modifiers modifiers, Pages pages) {
    super(
        modifiers.isOrdered()
            ? modifiers.order()
            : Comparator.comparing(Contribution::rank, ValueOrder::compare),
        pages);
    this.modifiers = modifiers;
  }

  @Override
  public void add(Contribution contribution) {
    bag.add(
        modifiers.isOrdered()
            ? contribution
            : new Contribution(contribution.value(), new IntValue(bag.size()), Origin.NONE));
    if (bag.size() > modifiers.limit()) {
      bag.remove(bag.last());
    }
  }

  @Override
  public Value result() {
    List<Value> elements = new ArrayList<>();
    bag.forEach(contribution -> elements.add(contribution.value()));
    return ArrayValue.of(elements);
  }

  @Override
  public Comparator<Contribution> order() {
    return modifiers.order();
  }

  @Override
  public long relevant() {
    return modifiers.limit();
  }
}
