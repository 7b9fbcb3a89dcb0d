package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.SortOrder;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.state.StoredOrder;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;

/**
 * What a call says besides its arguments.
 *
 * @param eachField the first argument was {@code x.*}: an object, to be merged field by field
 * @param directions one for each ORDER BY term
 */
public record Modifiers(
    boolean distinct,
    boolean ignoreNulls,
    boolean eachField,
    List<SortOrder> directions,
    long limit) {

  public static final long NO_LIMIT = Long.MAX_VALUE;
  public static final Modifiers NONE = new Modifiers(false, false, false, List.of(), NO_LIMIT);

  Modifiers limitedTo(long most) {
    return most < limit ? new Modifiers(distinct, ignoreNulls, eachField, directions, most) : this;
  }

  boolean isOrdered() {
    return !directions.isEmpty();
  }

  Comparator<Contribution> order() {
    return isOrdered() ? new OrderBy(directions) : Contribution::byOrigin;
  }

  /** In a tie the later record is the greater, in the last term's direction. */
  private record OrderBy(List<SortOrder> directions) implements StoredOrder<Contribution> {
    @Override
    public int compare(Contribution left, Contribution right) {
      Iterator<Value> leftTerms = ((ArrayValue) left.rank()).iterator();
      Iterator<Value> rightTerms = ((ArrayValue) right.rank()).iterator();
      for (SortOrder direction : directions) {
        int order = direction.compare(leftTerms.next(), rightTerms.next());
        if (order != 0) {
          return order;
        }
      }
      boolean laterFirst = directions.get(directions.size() - 1).descending();
      return laterFirst ? Contribution.byOrigin(right, left) : Contribution.byOrigin(left, right);
    }

    @Override
    public int compareLeading(byte[] array, int start, int end, Contribution probe) {
      return Contribution.compareFirstTerms(
          Contribution.storedAt(array, start), probe, directions.get(0));
    }
  }
}
