package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.value.Rank;
import dev.tenon.rollup.data.value.ValueOrder;
import dev.tenon.rollup.state.StoredOrder;

/** Which of two contributions is picked: the one that comes first. Ties go to the later record. */
enum Preference implements StoredOrder<Contribution> {
  GREATEST_VALUE,
  LEAST_VALUE,
  GREATEST_RANK,
  LEAST_RANK;

  @Override
  public int compare(Contribution left, Contribution right) {
    int order =
        switch (this) {
          case GREATEST_VALUE -> ValueOrder.compare(right.value(), left.value());
          case LEAST_VALUE -> ValueOrder.compare(left.value(), right.value());
          case GREATEST_RANK -> Rank.compare(right.rank(), left.rank());
          case LEAST_RANK -> Rank.compare(left.rank(), right.rank());
        };
    return order != 0 ? order : Contribution.byOrigin(right, left);
  }

  @Override
  public int compareLeading(byte[] array, int start, int end, Contribution probe) {
    int ascending =
        isByRank()
            ? Rank.compare(Contribution.rankAt(array, start), probe.rank())
            : ValueOrder.compareAt(array, start, probe.value());
    return this == LEAST_VALUE || this == LEAST_RANK ? ascending : -ascending;
  }

  boolean isByRank() {
    return this == GREATEST_RANK || this == LEAST_RANK;
  }
}
