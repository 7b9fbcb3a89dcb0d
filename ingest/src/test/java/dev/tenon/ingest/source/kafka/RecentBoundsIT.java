package dev.tenon.ingest.source.kafka;

import static dev.tenon.ingest.source.kafka.Tap.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.api.Topics.Bounds;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.NewPartitions;
import org.junit.jupiter.api.Test;

class RecentBoundsIT extends KafkaFixture {
  private Map<String, Bounds> again(String... topics) {
    return broker.boundsAgain(Set.of(topics)).join();
  }

  @Test
  void givesEachTopicsPresentEnds() {
    String other = kafka.uniqueName("other");
    broker.ensure(other, 3, false).join();

    // A slow machine may let the first measurement grow old.
    eventually(
        () -> {
          long end = broker.bounds(topic).join().ends().get(0);
          Bounds unchanged = broker.bounds(other).join();
          write("a");

          Map<String, Bounds> found = again(topic, other, "unknown");
          assertThat(found).containsOnlyKeys(topic, other).containsEntry(other, unchanged);
          assertThat(found.get(topic).ends()).isEqualTo(List.of(end + 1));
        });
  }

  @Test
  void leavesOutATopicThatHasMorePartitions() throws Exception {
    Bounds before = broker.bounds(topic).join();
    admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(2))).all().get();
    eventually(() -> assertThat(broker.bounds(topic).join().ends()).hasSize(2));

    assertThat(againAfter(before)).isEmpty();
  }

  @Test
  void leavesOutATopicThatWasMadeAgain() throws Exception {
    Bounds before = broker.bounds(topic).join();
    deleteTopic();
    broker.ensure(topic, 1, false).join();

    assertThat(againAfter(before)).isEmpty();
  }

  private Map<String, Bounds> againAfter(Bounds measured) {
    try (KafkaCluster cluster = new KafkaCluster(kafka.bootstrapServers(), Map.of())) {
      cluster.topicId(topic).join();
      cluster.recentBounds().note(topic, measured);
      return cluster.recentBounds().askAgain(Set.of(topic)).join();
    }
  }
}
