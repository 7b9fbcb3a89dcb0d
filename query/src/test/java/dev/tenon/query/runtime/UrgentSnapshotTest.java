package dev.tenon.query.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ingest.node.subscriptions.SubscriptionLimits;
import dev.tenon.rollup.budget.Quota;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class UrgentSnapshotTest {
  /** A stop and a VACUUM wait for one, and it needs a commit before and another after its scan. */
  @Test
  void doesNotWaitForTheRareCommitsOfALoad() {
    try (SteppedNode node =
        new SteppedNode(
            SubscriptionLimits.defaults(),
            new Quota(64, 1 << 20),
            "CREATE STREAM events ",
            "CREATE COLLECTION counts AS SELECT k, COUNT(*) AS n FROM events GROUP BY k")) {
      node.deployAll();
      IntStream.range(0, 40_000).forEach(key -> node.send("{'k':" + key + "}"));
      stepForFourSeconds(node);
      long syncs = node.syncs();
      stepForFourSeconds(node);
      assertThat(node.syncs()).isEqualTo(syncs);

      long ticket = node.store.requestCompaction();
      stepForFourSeconds(node);

      assertThat(node.store.compacted(ticket)).isTrue();
    }
  }

  private static void stepForFourSeconds(SteppedNode node) {
    for (int step = 0; step < 40; step++) {
      node.pass(Duration.ofMillis(100));
      node.engine.step();
      node.runBackground();
    }
  }
}
