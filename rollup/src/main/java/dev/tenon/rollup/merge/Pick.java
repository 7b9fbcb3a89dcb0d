package dev.tenon.rollup.merge;

import java.util.Comparator;
import java.util.List;

/** MIN, MAX, ARBITRARY, MAX_BY and their kin. */
final class Pick extends OneContribution implements Accumulator.Selecting {
  private final Preference preference;

  Pick(Preference preference) {
    this.preference = preference;
  }

  @Override
  public void add(Contribution contribution) {
    if (held == null || preference.compare(contribution, held) < 0) {
      held = contribution;
    }
  }

  @Override
  public Iterable<Contribution> kept() {
    return held == null ? List.of() : List.of(held);
  }

  @Override
  public Comparator<Contribution> order() {
    return preference;
  }

  @Override
  public long relevant() {
    return 1;
  }
}
