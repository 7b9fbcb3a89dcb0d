package dev.tenon.deploy.laws;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** A seed's choices. */
record Dice(Random random) {
  /** Neighbouring seeds would otherwise begin with like choices. */
  static Dice of(long seed) {
    return new Dice(new Random(new SplittableRandom(seed).nextLong()));
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  boolean oneIn(int odds) {
    return below(odds) == 0;
  }

  <T> T among(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  <T> List<T> shuffled(Collection<T> items) {
    List<T> shuffled = new ArrayList<>(items);
    Collections.shuffle(shuffled, random);
    return shuffled;
  }
}
