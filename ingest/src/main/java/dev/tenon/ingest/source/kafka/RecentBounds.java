package dev.tenon.ingest.source.kafka;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.api.Topics.Bounds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * Brings the ends of topics that were measured lately up to date. Measuring one takes four
 * requests, which an admin client sends one after another. This takes two for any number of topics:
 * one for their ends, and one that shows that they still have their ids and partitions.
 */
final class RecentBounds {
  private static final long RECENT_NANOS = Duration.ofSeconds(1).toNanos();

  /** If the broker is slower, the caller asks in the usual way, which explains a failure. */
  private static final int TIMEOUT_MILLIS = 250;

  private record Measured(String topic, Bounds bounds, long atNanos) {}

  private final KafkaCluster cluster;
  private final Map<String, Measured> byTopic = new ConcurrentHashMap<>();
  private final SharedRequests<Set<String>, Map<String, Bounds>> requests =
      new SharedRequests<>(this::request);

  RecentBounds(KafkaCluster cluster) {
    this.cluster = cluster;
  }

  void note(String topic, Bounds bounds) {
    byTopic.values().removeIf(RecentBounds::isOld);
    if (Bounds.isKnown(bounds.topicId())) {
      byTopic.put(topic, new Measured(topic, bounds, System.nanoTime()));
    }
  }

  private static boolean isOld(Measured measured) {
    return System.nanoTime() - measured.atNanos > RECENT_NANOS;
  }

  /** As {@link KafkaBroker#boundsAgain}. */
  CompletableFuture<Map<String, Bounds>> askAgain(Set<String> topics) {
    return requests.ask(topics);
  }

  private CompletableFuture<Map<String, Bounds>> request(Set<String> topics) {
    List<Measured> known = new ArrayList<>();
    List<Uuid> ids = new ArrayList<>();
    List<TopicPartition> partitions = new ArrayList<>();
    for (String topic : topics) {
      Measured last = byTopic.get(topic);
      if (last != null && !isOld(last)) {
        known.add(last);
        ids.add(Uuid.fromString(last.bounds.topicId()));
        partitions.addAll(KafkaCluster.partitions(topic, last.bounds.ends().size()));
      }
    }
    if (known.isEmpty()) {
      return CompletableFuture.completedFuture(Map.of());
    }
    var options = new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS);
    return cluster
        .call(admin -> admin.describeTopics(TopicCollection.ofTopicIds(ids), options).allTopicIds())
        .thenCombine(
            cluster.committedEnds(partitions, TIMEOUT_MILLIS),
            (found, ends) -> renewed(known, ids.stream().map(found::get).toList(), ends))
        .exceptionally(
            failure -> {
              known.forEach(last -> byTopic.remove(last.topic, last));
              return Map.of();
            });
  }

  private static Map<String, Bounds> renewed(
      List<Measured> known, List<TopicDescription> descriptions, List<Long> allEnds) {
    Map<String, Bounds> renewed = new HashMap<>();
    for (int i = 0, first = 0; i < known.size(); i++) {
      Bounds last = known.get(i).bounds;
      List<Long> ends = allEnds.subList(first, first + last.ends().size());
      first += ends.size();
      if (requireNonNull(descriptions.get(i)).partitions().size() == ends.size()) {
        renewed.put(known.get(i).topic, new Bounds(last.topicId(), last.starts(), ends));
      }
    }
    return renewed;
  }
}
