package dev.tenon.rollup.merge;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.SortOrder;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.data.value.ValueOrder;
import dev.tenon.rollup.state.Pages;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * ARRAY_AGG, and the other functions that list the leading values in some order. Without an order,
 * an element's rank is its number in order of arrival.
 */
final class ArrayAgg extends BagAccumulator {
  private enum Listing {
    AS_ADDED,
    IN_ORDER,
    BACKWARDS
  }

  private final Listing listing;
  private final Comparator<Contribution> order;
  private final long limit;

  ArrayAgg(Modifiers modifiers, Pages pages) {
    this(
        modifiers.isOrdered() ? Listing.IN_ORDER : Listing.AS_ADDED,
        modifiers.order(),
        modifiers.limit(),
        pages);
  }

  private ArrayAgg(Listing listing, Comparator<Contribution> order, long limit, Pages pages) {
    super(
        listing == Listing.AS_ADDED
            ? Comparator.comparing(Contribution::rank, ValueOrder::compare)
            : order,
        pages);
    this.listing = listing;
    this.order = order;
    this.limit = limit;
  }

  /** The values of the least ranks, least first. */
  static ArrayAgg first(long limit, Pages pages) {
    return new ArrayAgg(Listing.IN_ORDER, Preference.LEAST_RANK, limit, pages);
  }

  /** The values of the greatest ranks, least first. */
  static ArrayAgg last(long limit, Pages pages) {
    return new ArrayAgg(Listing.BACKWARDS, Preference.GREATEST_RANK, limit, pages);
  }

  /** The values of the greatest ranks, greatest first. Ties go to the earlier record. */
  static ArrayAgg top(long limit, Pages pages) {
    Comparator<Contribution> byRank =
        Comparator.comparing(Contribution::rank, SortOrder.DESCENDING);
    return new ArrayAgg(
        Listing.IN_ORDER, byRank.thenComparing(Contribution::byOrigin), limit, pages);
  }

  @Override
  public void add(Contribution contribution) {
    bag.addWithin(
        listing == Listing.AS_ADDED
            ? new Contribution(contribution.value(), new IntValue(bag.size()), Origin.NONE)
            : contribution,
        limit);
  }

  @Override
  public Value result() {
    return resultWith(Collections.emptyIterator());
  }

  /** The result as if these had been added too. They come in its {@link #order}. */
  Value resultWith(Iterator<Contribution> others) {
    ArrayValue listed = ArrayValue.of((Iterable<Value>) () -> new Merge(others));
    if (listing != Listing.BACKWARDS) {
      return listed;
    }
    List<Value> elements = listed.toList();
    Collections.reverse(elements);
    return ArrayValue.of(elements);
  }

  /** The leading values of the bag and of some other contributions. */
  private final class Merge implements Iterator<Value> {
    private final Iterator<Contribution> own = bag.iterator();
    private final Iterator<Contribution> others;
    private @Nullable Contribution mine = nextOf(own);
    private @Nullable Contribution other;
    private long given;

    Merge(Iterator<Contribution> others) {
      this.others = others;
      other = nextOf(others);
    }

    @Override
    public boolean hasNext() {
      return given < limit && (mine != null || other != null);
    }

    @Override
    public Value next() {
      given++;
      Contribution next = mine;
      if (next != null
          && (other == null || listing == Listing.AS_ADDED || order.compare(next, other) <= 0)) {
        mine = nextOf(own);
      } else {
        next = requireNonNull(other);
        other = nextOf(others);
      }
      return next.value();
    }
  }

  private static @Nullable Contribution nextOf(Iterator<Contribution> contributions) {
    return contributions.hasNext() ? contributions.next() : null;
  }

  @Override
  public Comparator<Contribution> order() {
    return order;
  }

  @Override
  public long relevant() {
    return limit;
  }

  @Override
  public boolean collects() {
    return true;
  }

  boolean listsAsAdded() {
    return listing == Listing.AS_ADDED;
  }
}
