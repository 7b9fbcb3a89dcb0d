package dev.tenon.ingest.node.loop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CommitPaceTest {
  @Test
  void aLoadThatChangesMuchCommitsLessOftenButEveryMinute() {
    assertThat(CommitPace.catchingUpMillis(0)).isEqualTo(10_000);
    assertThat(CommitPace.catchingUpMillis(600_000_000)).isEqualTo(30_000);
    assertThat(CommitPace.catchingUpMillis(1L << 40)).isEqualTo(60_000);
  }
}
