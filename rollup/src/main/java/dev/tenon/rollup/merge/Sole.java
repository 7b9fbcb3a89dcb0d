package dev.tenon.rollup.merge;

/**
 * The value of an input that has one row for a key at most. With no losers to remember, it can
 * withdraw without a bag.
 */
final class Sole extends OneContribution implements Accumulator.Reversible {
  @Override
  public void add(Contribution contribution) {
    held = contribution;
  }

  /** A row that goes after its successor came takes nothing along. */
  @Override
  public void withdraw(Contribution contribution) {
    if (contribution.equals(held)) {
      held = null;
    }
  }

  @Override
  public void absorb(Accumulator other) {
    Contribution later = ((Sole) other).held;
    held = later != null ? later : held;
  }
}
