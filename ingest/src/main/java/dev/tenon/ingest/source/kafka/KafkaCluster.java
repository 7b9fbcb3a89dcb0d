package dev.tenon.ingest.source.kafka;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.api.Topics.Bounds;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.thread.Daemons;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DeleteTopicsOptions;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthenticationException;
import org.jspecify.annotations.Nullable;

/**
 * Questions for the cluster, over one admin client that is made on first use. Nothing blocks, and
 * futures fail with Kafka's own exceptions.
 */
final class KafkaCluster implements AutoCloseable {
  private static final int QUESTION_TIMEOUT_MILLIS = 5_000;
  private static final int CREATION_TIMEOUT_MILLIS = 10_000;

  private final String name;
  private final ClientSettings settings;
  private final KafkaErrors failures;
  private final OutageLog outages = new OutageLog();
  private final SharedRequests<String, TopicDescription> descriptions =
      new SharedRequests<>(this::askAbout);
  private final SharedRequests<String, Bounds> bounds = new SharedRequests<>(this::askForBounds);

  private final RecentBounds recentBounds = new RecentBounds(this);

  private @Nullable CompletableFuture<Admin> admin;
  private volatile boolean closed;

  KafkaCluster(String bootstrapServers, Map<String, String> clientProperties) {
    this.name = "Kafka at " + bootstrapServers;
    this.settings = new ClientSettings(bootstrapServers, clientProperties);
    this.failures = new KafkaErrors(bootstrapServers, clientProperties);
  }

  ClientSettings settings() {
    return settings;
  }

  TenonException explain(Attempt attempt, Throwable failure) {
    return closed ? KafkaErrors.closed() : failures.explain(attempt, failure);
  }

  /** Logs a missing ACL once, and again that it is there when the same attempt succeeds. */
  <T> CompletableFuture<T> reportingDenial(Attempt attempt, CompletableFuture<T> result) {
    String subject = "The right to " + attempt.action();
    return result.whenComplete(
        (value, failure) -> {
          if (failure == null) {
            reportRecovery(subject);
          } else if (KafkaErrors.isDenial(failure)) {
            reportOutage(subject, explain(attempt, failure).getMessage());
          }
        });
  }

  /** Logs that something is out of reach, unless the whole cluster is known to be. */
  void reportOutage(String subject, String explanation) {
    if (!closed && !outages.affects(name)) {
      outages.begin(subject, explanation);
    }
  }

  void reportRecovery(String subject) {
    outages.end(subject);
  }

  CompletableFuture<String> id() {
    var options = new DescribeClusterOptions().timeoutMs(QUESTION_TIMEOUT_MILLIS);
    return call(client -> client.describeCluster(options).clusterId());
  }

  /** Fails if the topic is missing. */
  CompletableFuture<String> topicId(String topic) {
    return descriptions.ask(topic).thenApply(description -> description.topicId().toString());
  }

  CompletableFuture<Bounds> bounds(String topic) {
    return bounds.ask(topic);
  }

  RecentBounds recentBounds() {
    return recentBounds;
  }

  /** For each partition, the first committed record that is not older, or -1. */
  CompletableFuture<List<Long>> offsetsAt(String topic, int partitionCount, long epochMillis) {
    return offsets(
        partitions(topic, partitionCount),
        OffsetSpec.forTimestamp(epochMillis),
        IsolationLevel.READ_COMMITTED);
  }

  CompletableFuture<List<Long>> committedEnds(List<TopicPartition> partitions) {
    return committedEnds(partitions, QUESTION_TIMEOUT_MILLIS);
  }

  CompletableFuture<List<Long>> committedEnds(List<TopicPartition> partitions, int timeoutMillis) {
    return offsets(
        partitions,
        OffsetSpec.latest(),
        new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs(timeoutMillis));
  }

  CompletableFuture<List<Long>> writtenEnds(List<TopicPartition> partitions) {
    return offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
  }

  /** The topic's settings that have a value. */
  CompletableFuture<Map<String, String>> settingsOf(String topic) {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    var options = new DescribeConfigsOptions().timeoutMs(QUESTION_TIMEOUT_MILLIS);
    return call(client -> client.describeConfigs(List.of(resource), options).all())
        .thenApply(
            found ->
                requireNonNull(found.get(resource)).entries().stream()
                    .filter(entry -> entry.value() != null)
                    .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value)));
  }

  CompletableFuture<Void> create(NewTopic topic) {
    var options = new CreateTopicsOptions().timeoutMs(CREATION_TIMEOUT_MILLIS);
    return call(client -> client.createTopics(List.of(topic), options).all());
  }

  CompletableFuture<Void> delete(String topic) {
    var options = new DeleteTopicsOptions().timeoutMs(CREATION_TIMEOUT_MILLIS);
    return call(client -> client.deleteTopics(List.of(topic), options).all())
        .exceptionallyCompose(
            failure ->
                KafkaErrors.isMissingTopic(failure)
                    ? CompletableFuture.allOf()
                    : CompletableFuture.failedFuture(failure));
  }

  CompletableFuture<List<Topics.Summary>> list() {
    var listing = new ListTopicsOptions().listInternal(true).timeoutMs(QUESTION_TIMEOUT_MILLIS);
    var describing = new DescribeTopicsOptions().timeoutMs(QUESTION_TIMEOUT_MILLIS);
    return call(client -> client.listTopics(listing).names())
        .thenCompose(
            names -> call(client -> client.describeTopics(names, describing).allTopicNames()))
        .thenApply(found -> found.values().stream().map(KafkaCluster::summary).toList());
  }

  private static Topics.Summary summary(TopicDescription topic) {
    return new Topics.Summary(
        topic.name(), topic.partitions().size(), topic.partitions().get(0).replicas().size());
  }

  CompletableFuture<Void> commit(String group, Map<TopicPartition, OffsetAndMetadata> offsets) {
    var options = new AlterConsumerGroupOffsetsOptions().timeoutMs(QUESTION_TIMEOUT_MILLIS);
    return call(client -> client.alterConsumerGroupOffsets(group, offsets, options).all());
  }

  private CompletableFuture<TopicDescription> askAbout(String topic) {
    var options = new DescribeTopicsOptions().timeoutMs(QUESTION_TIMEOUT_MILLIS);
    return call(client -> client.describeTopics(List.of(topic), options).allTopicNames())
        .whenComplete((found, failure) -> noteReachability(failure))
        .thenApply(found -> requireNonNull(found.get(topic)));
  }

  /** Any broker can describe a topic, so when none does, the cluster is out of reach. */
  private void noteReachability(@Nullable Throwable failure) {
    if (failure == null || KafkaErrors.isMissingTopic(failure) || KafkaErrors.isDenial(failure)) {
      reportRecovery(name);
    } else if (KafkaErrors.isTimeout(failure)
        || KafkaErrors.has(failure, AuthenticationException.class)
        || hasNoClient()) {
      reportOutage(name, explain(Attempt.to("connect"), failure).getMessage());
    }
  }

  private CompletableFuture<Bounds> askForBounds(String topic) {
    return askAbout(topic)
        .thenCompose(found -> measure(topic, found.topicId().toString(), found.partitions().size()))
        .thenApply(
            found -> {
              recentBounds.note(topic, found);
              return found;
            });
  }

  private CompletableFuture<Bounds> measure(String topic, String topicId, int partitionCount) {
    List<TopicPartition> partitions = partitions(topic, partitionCount);
    return offsets(partitions, OffsetSpec.earliest(), IsolationLevel.READ_COMMITTED)
        .thenCombine(
            committedEnds(partitions), (starts, ends) -> new Bounds(topicId, starts, ends));
  }

  private CompletableFuture<List<Long>> offsets(
      List<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
    return offsets(
        partitions, which, new ListOffsetsOptions(isolation).timeoutMs(QUESTION_TIMEOUT_MILLIS));
  }

  private CompletableFuture<List<Long>> offsets(
      List<TopicPartition> partitions, OffsetSpec which, ListOffsetsOptions options) {
    Map<TopicPartition, OffsetSpec> question =
        partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> which));

    return call(client -> client.listOffsets(question, options).all())
        .thenApply(
            found ->
                partitions.stream()
                    .map(partition -> requireNonNull(found.get(partition)).offset())
                    .toList());
  }

  static List<TopicPartition> partitions(String topic, int count) {
    return IntStream.range(0, count).mapToObj(index -> new TopicPartition(topic, index)).toList();
  }

  <T> CompletableFuture<T> call(Function<Admin, KafkaFuture<T>> request) {
    return admin().thenCompose(client -> request.apply(client).toCompletionStage());
  }

  /** Making a client resolves names and reads key stores, which may be slow, or fail for now. */
  private synchronized CompletableFuture<Admin> admin() {
    if (closed) {
      return CompletableFuture.failedFuture(KafkaErrors.closed());
    }
    if (admin == null || admin.isCompletedExceptionally()) {
      admin =
          CompletableFuture.supplyAsync(
              () -> Admin.create(settings.admin()),
              task -> Daemons.thread("tenon-kafka-connect", task).start());
    }
    return admin;
  }

  private synchronized boolean hasNoClient() {
    return admin == null || !admin.isDone() || admin.isCompletedExceptionally();
  }

  @Override
  public void close() {
    CompletableFuture<Admin> last;
    synchronized (this) {
      closed = true;
      last = admin;
      admin = null;
    }
    if (last != null) {
      var unused = last.thenAccept(client -> client.close(Duration.ofSeconds(1)));
    }
  }
}
