package dev.tenon.query.laws;

import dev.tenon.rollup.testing.Dice;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A relation for joins. Its rows offer id, p, f (a foreign key), g and t, so any may join any. */
interface Joinable extends Subject {
  /** The SQL for its id: the first part of its key, where it has a known key. */
  default String idSql() {
    return "id";
  }

  /** Whether p is the second part of its key. */
  default boolean hasTwoPartKey() {
    return false;
  }

  /** A few tables, and collections that join them and each other. */
  static Scenario scenario(Dice dice) {
    List<Joinable> all = new ArrayList<>();
    if (dice.oneIn(20)) {
      // So many rows under one join key that they are kept in pages.
      all.add(new JoinedTable("few", 3, 20, dice));
      all.add(new JoinedTable("many", 400, 700, dice));
      all.add(JoinedCollection.random("c", dice.shuffled(all), dice));
      return new Scenario(dice, all);
    }
    int keys = 2 + dice.below(5);
    for (int left = 1 + dice.below(3); left > 0; left--) {
      all.add(new JoinedTable("t" + all.size(), keys, dice.below(40), dice));
    }
    // Collections with a null group. Their joins are joined again, and may repeat the null key.
    for (int left = dice.oneIn(2) ? 0 : 1 + dice.below(2); left > 0; left--) {
      all.add(JoinedCollection.withNullGroup("n" + all.size(), all.get(0), dice.among(all)));
    }
    List<Joinable> leaves = List.copyOf(all);
    List<Joinable> small = new ArrayList<>(all);
    for (int left = 1 + dice.below(3); left > 0; left--) {
      List<Joinable> inputs =
          Stream.generate(() -> dice.among(small)).limit(2L + dice.below(3)).toList();
      JoinedCollection collection = JoinedCollection.random("c" + all.size(), inputs, dice);
      all.add(collection);
      if (collection.grouped() || (inputs.size() == 2 && leaves.containsAll(inputs))) {
        small.add(collection);
      }
    }
    List<Joinable> family =
        Stream.generate(() -> dice.among(leaves)).limit(2L + dice.below(2)).toList();
    all.add(JoinedCollection.byParent("g", family, dice));
    return new Scenario(dice, all);
  }
}
