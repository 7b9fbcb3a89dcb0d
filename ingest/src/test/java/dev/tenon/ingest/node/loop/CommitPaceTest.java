package dev.tenon.ingest.node.loop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CommitPaceTest {
  @Test
  void aQuerysUpdatesAreCommittedSoonerNearTheEndOfItsBacklog() {
    assertThat(CommitPace.updatesMillis(10_000_000)).isEqualTo(250);
    assertThat(CommitPace.updatesMillis(100_000)).isEqualTo(100);
    assertThat(CommitPace.updatesMillis(0)).isEqualTo(50);
  }

  @Test
  void aLoadThatChangesMuchCommitsLessOftenButEveryMinute() {
    assertThat(CommitPace.catchingUpMillis(0)).isEqualTo(10_000);
    assertThat(CommitPace.catchingUpMillis(600_000_000)).isEqualTo(30_000);
    assertThat(CommitPace.catchingUpMillis(1L << 40)).isEqualTo(60_000);
  }
}
