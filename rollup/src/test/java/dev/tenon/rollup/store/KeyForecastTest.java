package dev.tenon.rollup.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyForecastTest {
  @Test
  void everyRecordMayBringAKeyWhileNoneHasComeTwice() {
    assertThat(KeyForecast.newKeys(0, 0, 500)).isEqualTo(500);
    assertThat(KeyForecast.newKeys(1_000, 1_000, 500)).isEqualTo(500);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1000000, 200000, 3000000",
    "2, 200000, 150000, 100000",
    "3, 20000, 200000, 900000"
  })
  void foreseesTheKeysOfRandomDraws(long seed, int allKeys, int writes, int toCome) {
    Random random = new Random(seed);
    BitSet seen = new BitSet();
    random.ints(writes, 0, allKeys).forEach(seen::set);
    int keys = seen.cardinality();
    random.ints(toCome, 0, allKeys).forEach(seen::set);

    assertThat(keys + KeyForecast.newKeys(keys, writes, toCome))
        .isCloseTo(seen.cardinality(), withinPercentage(15));
  }

  @Test
  void aFewWritesLeaveRoomForPartitionsThatAreYetToBeRead() {
    assertThat(KeyForecast.newKeys(1_000, 10_000, 1_000_000)).isBetween(1_500L, 3_000L);
  }
}
