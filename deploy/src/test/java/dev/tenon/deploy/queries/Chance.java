package dev.tenon.deploy.queries;

import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/**
 * Seeded choices. {@code -Dtenon.seeds=N} runs that many seeds, and {@code -Dtenon.seed=S} starts
 * from one.
 */
final class Chance {
  private final Random random;

  Chance(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  static LongStream seeds(long usualCount) {
    Long first = Long.getLong("tenon.seed");
    long count = Long.getLong("tenon.seeds", first == null ? usualCount : 1);
    return LongStream.iterate(first == null ? 0 : first, seed -> seed + 1).limit(count);
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  double between(double low, double high) {
    return random.nextDouble(low, high);
  }

  boolean oneIn(int count) {
    return below(count) == 0;
  }

  String of(String... choices) {
    return of(List.of(choices));
  }

  <T> T of(List<T> choices) {
    return choices.get(below(choices.size()));
  }
}
