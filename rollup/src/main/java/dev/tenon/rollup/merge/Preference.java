package dev.tenon.rollup.merge;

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
          case GREATEST_VALUE -> Contribution.compareValues(right, left);
          case LEAST_VALUE -> Contribution.compareValues(left, right);
          case GREATEST_RANK -> Contribution.compareRanks(right, left);
          case LEAST_RANK -> Contribution.compareRanks(left, right);
        };
    return order != 0 ? order : Contribution.byOrigin(right, left);
  }

  @Override
  public int compareLeading(byte[] array, int start, int end, Contribution probe) {
    Contribution stored = Contribution.storedAt(array, start);
    int ascending =
        isByRank()
            ? Contribution.compareRanks(stored, probe)
            : Contribution.compareValues(stored, probe);
    return this == LEAST_VALUE || this == LEAST_RANK ? ascending : -ascending;
  }

  boolean isByRank() {
    return this == GREATEST_RANK || this == LEAST_RANK;
  }
}
