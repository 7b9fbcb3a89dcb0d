package dev.tenon.benchmarks.workload;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Which key each record of a topic belongs to. */
public enum KeyOrder {
  /** Every key once in a random order, and again in another, for as long as the topic lasts. */
  SHUFFLED,

  /** The key of rank r is drawn with a chance proportional to 1/r. */
  ZIPF;

  int[] draw(int records, int keys, SplittableRandom random) {
    return this == SHUFFLED ? shuffled(records, keys, random) : zipf(records, keys, random);
  }

  private static int[] shuffled(int records, int keys, SplittableRandom random) {
    int[] deck = IntStream.range(0, keys).toArray();
    int[] drawn = new int[records];
    for (int i = 0; i < records; i++) {
      int dealt = i % keys;
      int picked = random.nextInt(dealt, keys);
      drawn[i] = deck[picked];
      deck[picked] = deck[dealt];
      deck[dealt] = drawn[i];
    }
    return drawn;
  }

  private static int[] zipf(int records, int keys, SplittableRandom random) {
    double[] cumulative = IntStream.rangeClosed(1, keys).mapToDouble(rank -> 1.0 / rank).toArray();
    Arrays.parallelPrefix(cumulative, Double::sum);
    return random
        .doubles(records, 0, cumulative[keys - 1])
        .mapToInt(point -> Arrays.binarySearch(cumulative, point))
        .map(found -> found < 0 ? -found - 1 : found)
        .toArray();
  }
}
