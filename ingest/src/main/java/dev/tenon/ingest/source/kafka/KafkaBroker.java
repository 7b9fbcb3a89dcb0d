package dev.tenon.ingest.source.kafka;

import dev.tenon.ingest.source.Broker;
import dev.tenon.ingest.source.Publisher;
import dev.tenon.ingest.source.Reader;
import dev.tenon.ingest.source.Subscription;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.plan.Start;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A Kafka cluster. Nothing connects until it is needed, so it need not be up yet. */
public final class KafkaBroker implements Broker {
  private static final Map<String, String> ROOM_FOR_ANY_ROW =
      Map.of("max.message.bytes", Integer.toString(ClientSettings.MESSAGE_BYTES));

  private final KafkaCluster cluster;
  private final TopicWriter writer;
  private final FetchPool fetchPool;
  private final Set<KafkaPublisher> publishers = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean closed = new AtomicBoolean();

  /**
   * @param clientProperties for every client, or for one kind after the prefix {@code consumer.},
   *     {@code producer.} or {@code admin.}
   * @throws TenonException if one of them would change a setting that correctness depends on
   */
  public KafkaBroker(String bootstrapServers, Map<String, String> clientProperties) {
    this.cluster = new KafkaCluster(bootstrapServers, clientProperties);
    this.writer = new TopicWriter(cluster);
    this.fetchPool = new FetchPool(cluster, ReadAheadMemory.ofHeap());
  }

  public ClientSettings settings() {
    return cluster.settings();
  }

  @Override
  public CompletableFuture<Void> ensure(
      String topic, int partitions, boolean compacted, Demands demands) {
    return change(
            new TopicCreator(cluster, demands)
                .ensure(topic, partitions, compacted, ROOM_FOR_ANY_ROW),
            Attempt.to("find or create", "READ or WRITE", List.of(topic)))
        .thenAccept(bounds -> demands.checkPartitions(topic, partitions, bounds.ends().size()));
  }

  /**
   * Makes a topic of Tenon's own, which keeps its records, unless it exists.
   *
   * @param wishes settings to do without if the cluster's policy forbids them
   */
  public CompletableFuture<Bounds> ensureOwn(
      String topic, int partitions, boolean compacted, Map<String, String> wishes) {
    return change(
        new TopicCreator(cluster, new Demands(false, null, -1L))
            .ensure(topic, partitions, compacted, wishes),
        Attempt.to("find or create", "READ and WRITE", List.of(topic)));
  }

  @Override
  public CompletableFuture<Void> delete(String topic) {
    return change(cluster.delete(topic), Attempt.to("delete", "DELETE", List.of(topic)));
  }

  @Override
  public CompletableFuture<List<Summary>> list() {
    return explained(cluster.list(), Attempt.to("list the topics"));
  }

  @Override
  public CompletableFuture<Void> write(List<Outgoing> records) {
    List<String> topics = records.stream().map(Outgoing::topic).distinct().toList();
    return change(writer.write(records), Attempt.to("write to", "WRITE", topics));
  }

  @Override
  public CompletableFuture<Bounds> bounds(String topic) {
    return explained(cluster.bounds(topic), Attempt.to("find the end of", "READ", List.of(topic)));
  }

  @Override
  public CompletableFuture<Map<String, Bounds>> boundsAgain(Set<String> topics) {
    return cluster.recentBounds().askAgain(topics);
  }

  /** The topic's bounds and tombstone retention, stamped with the caller's time. */
  public CompletableFuture<TopicSnapshot> snapshot(String topic, long nowMillis) {
    return explained(
        TopicSnapshot.take(cluster, topic, Set.of(), true, nowMillis),
        Attempt.to("find the end of", "READ", List.of(topic)));
  }

  /** The offset at which an input with that start begins in a partition. */
  public CompletableFuture<Long> firstOffset(String topic, int partition, Start start) {
    Start resolved = start.resolved();
    Set<Long> times = resolved instanceof Start.Time time ? Set.of(time.epochMillis()) : Set.of();
    return explained(
            TopicSnapshot.take(cluster, topic, times, false, 0),
            Attempt.to("find the start of", "READ", List.of(topic)))
        .thenApply(snapshot -> snapshot.resolve(resolved, partition));
  }

  /**
   * Empty if the topic is missing. Without the right to read its settings, it logs that once, and
   * knows of no rules.
   */
  public CompletableFuture<Optional<TopicRules>> rulesOf(String topic, String codec) {
    CompletableFuture<Optional<TopicRules>> rules =
        cluster
            .topicId(topic)
            .thenCompose(exists -> readableSettingsOf(topic))
            .thenApply(settings -> Optional.of(TopicRules.of(settings, codec)))
            .exceptionallyCompose(
                failure ->
                    KafkaErrors.isMissingTopic(failure)
                        ? CompletableFuture.completedFuture(Optional.empty())
                        : CompletableFuture.failedFuture(failure));
    return explained(rules, Attempt.to("publish to", "WRITE", List.of(topic)));
  }

  private CompletableFuture<Map<String, String>> readableSettingsOf(String topic) {
    Attempt attempt = Attempt.to("read the settings of", "DESCRIBE_CONFIGS", List.of(topic));
    return cluster
        .reportingDenial(attempt, cluster.settingsOf(topic))
        .exceptionallyCompose(
            failure ->
                KafkaErrors.isDenial(failure)
                    ? CompletableFuture.completedFuture(Map.of())
                    : CompletableFuture.failedFuture(failure));
  }

  @Override
  public CompletableFuture<String> clusterId() {
    return explained(cluster.id(), Attempt.to("find the cluster's id"));
  }

  @Override
  public Reader read(@Nullable String group, List<Subscription> inputs, Runnable onDelivery) {
    requireOpen();
    return fetchPool.open(group, inputs, onDelivery);
  }

  @Override
  public Publisher publisher(String id) {
    requireOpen();
    var publisher = new KafkaPublisher(cluster, fetchPool, id, publishers::remove);
    publishers.add(publisher);
    return publisher;
  }

  /** Also closes the readers and publishers that are still open. */
  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    try (cluster;
        writer;
        fetchPool) {
      publishers.forEach(KafkaPublisher::close);
    }
  }

  private void requireOpen() {
    if (closed.get()) {
      throw KafkaErrors.closed();
    }
  }

  /** Whoever grants ACLs reads the log, and may not be who asked for the change. */
  private <T> CompletableFuture<T> change(CompletableFuture<T> result, Attempt attempt) {
    return explained(cluster.reportingDenial(attempt, result), attempt);
  }

  private <T> CompletableFuture<T> explained(CompletableFuture<T> result, Attempt attempt) {
    return result.exceptionally(
        failure -> {
          throw cluster.explain(attempt, failure);
        });
  }
}
