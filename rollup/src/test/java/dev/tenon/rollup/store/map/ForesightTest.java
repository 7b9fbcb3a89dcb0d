package dev.tenon.rollup.store.map;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ForesightTest {
  private static final Load SMALL = new Load(1_000, 300_000);
  private static final Load LARGE = new Load(100_000, 32_000_000);

  @Test
  void withoutABacklogALargeMapTakesAShorterStride() {
    assertThat(Foresight.capacityAfter(SMALL, 0)).isEqualTo(SMALL.times(8));
    assertThat(Foresight.capacityAfter(LARGE, 0)).isEqualTo(LARGE.times(4));
  }

  @Test
  void makesRoomForTheWholeBacklog() {
    assertThat(Foresight.capacityAfter(SMALL, 99_000).entries()).isBetween(100_000L, 125_000L);
    assertThat(Foresight.capacityAfter(LARGE, 700_000).entries()).isBetween(800_000L, 1_000_000L);
  }

  @Test
  void risksOnlyAnIndexThatIsSmallBesideWhatTheMapHolds() {
    long endless = 1L << 40;
    Load tinyRows = new Load(1_000_000, 30_000_000);

    assertThat(Foresight.capacityAfter(SMALL, endless).entries()).isLessThan(150_000);
    assertThat(Foresight.capacityAfter(LARGE, endless).entries()).isLessThan(1_200_000);
    assertThat(Foresight.capacityAfter(tinyRows, endless)).isEqualTo(tinyRows.times(4));
  }

  @Test
  void aFewEntriesSayNothingAboutTheBacklog() {
    Load few = new Load(20, 6_000);

    assertThat(Foresight.capacityAfter(few, 1_000_000)).isEqualTo(few.times(8));
  }
}
