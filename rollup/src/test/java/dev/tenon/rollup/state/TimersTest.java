package dev.tenon.rollup.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.state.Timers.Timer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimersTest {
  /** Stored timers are in this order, so it must never change. */
  private static final Comparator<Timer> ORDER =
      Comparator.comparingLong(Timer::dueMicros).thenComparing(Timer::key, Arrays::compare);

  @ParameterizedTest
  @ValueSource(ints = {3, 20, 140})
  void comeOnceEachByTimeAndThenByKeyAcrossSaves(int longestKeyBytes) {
    Random random = new Random(longestKeyBytes);
    MapState state = new MapState();
    Timers timers = new Timers(state);
    TreeSet<Timer> expected = new TreeSet<>(ORDER);

    for (int turn = 0; turn < 6_000 || !expected.isEmpty(); turn++) {
      if (turn < 6_000 && (expected.isEmpty() || random.nextInt(3) > 0)) {
        byte[] key = new byte[random.nextInt(longestKeyBytes + 1)];
        if (key.length > 0) {
          key[random.nextInt(key.length)] = (byte) random.nextInt();
        }
        Timer timer = new Timer(random.nextInt(4), key);
        timers.add(timer);
        expected.add(timer);
      } else {
        assertThat(timers.nextDueMicros()).isEqualTo(expected.first().dueMicros());
        assertThat(ORDER.compare(timers.takeNext(), expected.pollFirst())).isZero();
      }
      if (random.nextInt(200) == 0) {
        timers.save(state);
        timers = new Timers(state);
      }
    }

    assertThat(timers.nextDueMicros()).isEqualTo(Timers.NEVER);
  }
}
