package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Arguments;
import dev.tenon.rollup.state.Pages;
import java.util.Comparator;

/**
 * APPROX_DISTINCT, from the smallest hashes seen. Unlike the usual HyperLogLog estimators it gives
 * one answer for any order of records, is exact for small groups, and changes a page at a time.
 */
final class ApproxDistinct extends BagAccumulator {
  /** The standard error beyond this many values is 1/√4096, or 1.6%. */
  private static final int HASHES_KEPT = 4096;

  ApproxDistinct(Pages pages) {
    super(Comparator.comparingLong(ApproxDistinct::hashOf), pages);
  }

  static void contribute(Arguments arguments, ByteWriter out) {
    Value value = arguments.get(0);
    if (!value.isMissing()) {
      Intakes.give(new IntValue(Key.of(value).fingerprint() >>> 1), Missing.ABSENT, out);
    }
  }

  private static long hashOf(Contribution contribution) {
    return ((IntValue) contribution.value()).value();
  }

  @Override
  public void add(Contribution contribution) {
    boolean full = bag.size() == HASHES_KEPT;
    if ((full && hashOf(contribution) > hashOf(bag.last())) || bag.find(contribution) != null) {
      return;
    }
    bag.add(new Contribution(contribution.value(), Missing.ABSENT, Origin.NONE));
    if (full) {
      bag.removeLast();
    }
  }

  @Override
  public Value result() {
    if (bag.size() < HASHES_KEPT) {
      return new IntValue(bag.size());
    }
    double shareOfAllHashes = (double) hashOf(bag.last()) / Long.MAX_VALUE;
    return new IntValue(Math.round((HASHES_KEPT - 1) / shareOfAllHashes));
  }

  @Override
  public long resultBytes() {
    return 0;
  }
}
