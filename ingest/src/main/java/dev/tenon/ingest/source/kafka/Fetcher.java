package dev.tenon.ingest.source.kafka;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;

/**
 * A consumer that follows a {@link FetchPlan}. Only {@link #wake} is for any thread.
 *
 * <p>A record ends a fetch's wait at once, but a partition that is newly assigned or resumed sits
 * it out. So waits are short, and a consumer cannot change them. Where topics have gone quiet, a
 * <i>patient</i> fetcher with long waits takes over, until the plan changes.
 */
final class Fetcher implements AutoCloseable {
  private static final long QUIET_NANOS = Duration.ofSeconds(5).toNanos();

  private final KafkaCluster cluster;
  private final FetchPool pool;
  private final boolean isPatient;
  private final PollLimit limit = new PollLimit();
  private final Consumer<byte[], byte[]> consumer;
  private final Map<TopicPartition, OffsetAndMetadata> positions = new HashMap<>();

  /** Of each topic that it has ever been assigned. */
  private final Map<String, String> topicIds = new HashMap<>();

  private final Map<String, Long> confirmedMetadataVersions = new HashMap<>();
  private long busyNanos = System.nanoTime();

  Fetcher(KafkaCluster cluster, FetchPool pool, boolean isLive, boolean isPatient) {
    this.cluster = cluster;
    this.pool = pool;
    this.isPatient = isPatient;
    consumer = new KafkaConsumer<>(properties(cluster.settings(), isLive, isPatient), limit, limit);
  }

  private static Map<String, Object> properties(
      ClientSettings settings, boolean isLive, boolean isPatient) {
    if (isPatient) {
      return settings.patientConsumer();
    }
    return isLive ? settings.consumer() : settings.catchUpConsumer();
  }

  boolean isPatient() {
    return isPatient;
  }

  /** Whether nothing has been fetched or assigned for a while. */
  boolean isQuiet() {
    return System.nanoTime() - busyNanos >= QUIET_NANOS;
  }

  /**
   * False if it may hold data of a topic that has since been made again, or would be slow to
   * change.
   */
  boolean suits(FetchPlan plan) {
    for (Map.Entry<TopicPartition, FetchPlan.Place> wanted : plan.places().entrySet()) {
      String topicId = wanted.getValue().topicId();
      if (!topicIds.getOrDefault(wanted.getKey().topic(), topicId).equals(topicId)
          || (isPatient
              && !topicIds.isEmpty()
              && !isAt(wanted.getKey(), wanted.getValue().from()))) {
        return false;
      }
    }
    return true;
  }

  private boolean isAt(TopicPartition partition, OffsetAndMetadata wanted) {
    OffsetAndMetadata position = positions.get(partition);
    return position != null
        && position.offset() == wanted.offset()
        && (wanted.leaderEpoch().isEmpty() || wanted.leaderEpoch().equals(position.leaderEpoch()));
  }

  void follow(FetchPlan plan) {
    Map<TopicPartition, FetchPlan.Place> places = plan.places();
    if (!places.keySet().equals(consumer.assignment())) {
      consumer.assign(places.keySet());
      positions.keySet().retainAll(places.keySet());
    }
    Set<TopicPartition> held = new HashSet<>();
    places.forEach(
        (partition, place) -> {
          if (!isAt(partition, place.from())) {
            consumer.seek(partition, place.from());
            positions.put(partition, place.from());
            topicIds.put(partition.topic(), place.topicId());
            busyNanos = System.nanoTime();
          }
          if (place.isHeld()) {
            held.add(partition);
          }
        });
    if (!places.isEmpty()) {
      consumer.resume(
          consumer.paused().stream().filter(partition -> !held.contains(partition)).toList());
      consumer.pause(held);
    }
  }

  /** Offers the pool what comes within the time. */
  void fetch(Duration timeout) {
    try {
      limit.beginPoll();
      offer(consumer.poll(timeout));
    } catch (WakeupException e) {
      // The plan has changed. What was being fetched comes with the next poll.
    } catch (OffsetOutOfRangeException e) {
      GapRules.Refusal.allOf(e)
          .forEach(
              (partition, refusal) ->
                  pool.refuse(partition, requireNonNull(positions.remove(partition)), refusal));
    }
  }

  private void offer(ConsumerRecords<byte[], byte[]> fetched) {
    Map<TopicPartition, OffsetAndMetadata> nextOffsets = fetched.nextOffsets();
    if (!nextOffsets.keySet().containsAll(fetched.partitions())) {
      throw new IllegalStateException("a consumer interceptor dropped the records' next offsets");
    }
    nextOffsets.forEach(
        (partition, next) -> {
          OffsetAndMetadata from = requireNonNull(positions.get(partition));
          // An empty answer names the same offset, but without its epoch.
          if (next.offset() == from.offset()) {
            return;
          }
          busyNanos = System.nanoTime();
          positions.put(partition, next);
          String topicId = requireNonNull(topicIds.get(partition.topic()));
          if (confirm(partition.topic(), topicId)) {
            List<ConsumerRecord<byte[], byte[]>> records = fetched.records(partition);
            long end = next.offset() + consumer.currentLag(partition).orElse(0);
            pool.offer(
                new Fetch(
                    partition, topicId, from, records, new FetchedMessages(records), next, end));
          } else {
            pool.doubt(partition.topic());
          }
        });
  }

  /**
   * Whether fetched records are from the topic with that id. A consumer fetches by topic id, and
   * never says which. But it learns a new one only with new metadata, so it is enough to find the
   * topic unchanged after each such update.
   */
  private boolean confirm(String topic, String topicId) {
    long version = limit.metadataVersion();
    if (confirmedMetadataVersions.getOrDefault(topic, -1L) != version) {
      if (!topicId.equals(cluster.topicId(topic).exceptionally(failure -> "").join())) {
        return false;
      }
      confirmedMetadataVersions.put(topic, version);
    }
    return true;
  }

  void wake() {
    consumer.wakeup();
  }

  @Override
  public void close() {
    try {
      consumer.close(CloseOptions.timeout(Duration.ofMillis(500)));
    } catch (RuntimeException e) {
      // The consumer has logged it, and has released all that it could.
    }
  }
}
