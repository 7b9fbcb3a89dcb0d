package dev.tenon.rollup.store.map;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class GrowthPolicyTest {
  private static final MapSize SMALL = new MapSize(1_000, 300_000);
  private static final MapSize LARGE = new MapSize(100_000, 32_000_000);

  @Test
  void withoutABacklogALargeMapTakesAShorterStride() {
    assertThat(afterFilling(SMALL, 0)).isEqualTo(SMALL.times(8));
    assertThat(afterFilling(LARGE, 0)).isEqualTo(LARGE.times(4));
  }

  @Test
  void makesRoomForTheWholeBacklog() {
    assertThat(afterFilling(SMALL, 99_000).entries()).isBetween(100_000L, 125_000L);
    assertThat(afterFilling(LARGE, 700_000).entries()).isBetween(800_000L, 1_000_000L);
  }

  @Test
  void risksOnlyAnIndexThatIsSmallBesideWhatTheMapHolds() {
    long endless = 1L << 40;
    MapSize tinyRows = new MapSize(1_000_000, 30_000_000);

    assertThat(afterFilling(SMALL, endless).entries()).isLessThan(150_000);
    assertThat(afterFilling(LARGE, endless).entries()).isLessThan(1_200_000);
    assertThat(afterFilling(tinyRows, endless).entries()).isEqualTo(2 * tinyRows.entries());
  }

  @Test
  void aWrongForecastOfLargeRowsReservesLittle() {
    long endless = 1L << 40;

    assertThat(afterFilling(new MapSize(40, 40 * 16_000), endless).bytes()).isLessThan(300L << 20);
    assertThat(afterFilling(new MapSize(1 << 16, 1 << 30), endless).bytes()).isLessThan(20L << 30);
  }

  @Test
  void aFewEntriesSayNothingAboutTheBacklog() {
    MapSize few = new MapSize(20, 6_000);

    assertThat(afterFilling(few, 1_000_000)).isEqualTo(few.times(8));
  }

  @Test
  void aLargeMapWhoseBacklogBringsFewKeysOnlyDoublesItsIndex() {
    assertThat(afterFilling(LARGE, 10_000)).isEqualTo(new MapSize(200_000, 4 * LARGE.bytes()));
  }

  @Test
  void rowsThatGrowGetMoreBytesThanIndex() {
    MapSize capacity = new MapSize(5 * SMALL.entries(), SMALL.bytes());

    assertThat(GrowthPolicy.capacityAfter(SMALL, capacity, 0))
        .isEqualTo(new MapSize(4 * SMALL.entries(), 8 * SMALL.bytes()));
  }

  private static MapSize afterFilling(MapSize capacity, long entriesToCome) {
    return GrowthPolicy.capacityAfter(capacity, capacity, entriesToCome);
  }
}
