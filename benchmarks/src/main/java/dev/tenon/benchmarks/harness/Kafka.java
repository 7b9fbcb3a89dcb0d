package dev.tenon.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.benchmarks.workload.Customers;
import dev.tenon.benchmarks.workload.Digest;
import dev.tenon.benchmarks.workload.Feed;
import dev.tenon.benchmarks.workload.Json;
import dev.tenon.benchmarks.workload.Message;
import dev.tenon.benchmarks.workload.Visits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** The benchmark's broker, as a client sees it. */
public final class Kafka implements AutoCloseable {
  /** How every peer fetches. */
  public static final Map<String, Object> FETCH_SETTINGS =
      Map.of("max.poll.records", 5_000, "max.partition.fetch.bytes", 4 << 20);

  /** How the generators and the peers write. */
  public static final Map<String, Object> PRODUCE_SETTINGS =
      Map.of("compression.type", "lz4", "batch.size", 256 << 10, "linger.ms", 100);

  private final String bootstrapServers;
  private final Admin admin;

  public Kafka(String bootstrapServers) {
    this.bootstrapServers = bootstrapServers;
    this.admin = Admin.create(Map.<String, Object>of("bootstrap.servers", bootstrapServers));
  }

  public String bootstrapServers() {
    return bootstrapServers;
  }

  public void create(String topic, int partitions) throws Exception {
    admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get();
    Wait.until(topic + " to appear", () -> isServed(topic));
  }

  /** Makes a topic and fills it. */
  public void load(String topic, int partitions, Stream<Message> messages) throws Exception {
    create(topic, partitions);
    try (TopicWriter writer = TopicWriter.plain(this, topic)) {
      messages.forEachOrdered(writer::send);
    }
  }

  public void load(Customers workload) throws Exception {
    Report.progress("writing %,d records for %,d keys", workload.records(), workload.keys());
    for (Feed feed : Feed.values()) {
      load(workload.topic(feed), Customers.PARTITIONS, workload.messages(feed));
    }
  }

  public void load(Visits workload) throws Exception {
    create(Visits.TABLE_TOPIC, Customers.PARTITIONS);
    create(Visits.STREAM_TOPIC, Customers.PARTITIONS);
    try (TopicWriter table = TopicWriter.plain(this, Visits.TABLE_TOPIC);
        TopicWriter stream = TopicWriter.plain(this, Visits.STREAM_TOPIC)) {
      workload
          .profiles()
          .forEachOrdered(profile -> table.send(profile, workload.firstMillis() - 1));
      var millis = new AtomicLong(workload.firstMillis());
      workload.visits().forEachOrdered(visit -> stream.send(visit, millis.getAndIncrement()));
    }
  }

  public void deleteTopicsStartingWith(String prefix) throws Exception {
    Set<String> topics = admin.listTopics().names().get();
    admin.deleteTopics(topics.stream().filter(t -> t.startsWith(prefix)).toList()).all().get();
  }

  /** Where each partition ends, open transactions included. */
  public Map<TopicPartition, Long> endOffsets(List<String> topics) throws Exception {
    return endOffsets(topics, IsolationLevel.READ_UNCOMMITTED);
  }

  /** A commit returns before its markers are written; readers see the records only after that. */
  public void awaitTransactionMarkers(String topic) throws Exception {
    List<String> topics = List.of(topic);
    Wait.until(
        "the transaction on " + topic + " to end",
        () -> endOffsets(topics, IsolationLevel.READ_COMMITTED).equals(endOffsets(topics)));
  }

  public Map<TopicPartition, Long> committedOffsets(String group) throws Exception {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    admin
        .listConsumerGroupOffsets(group)
        .partitionsToOffsetAndMetadata()
        .get()
        .forEach((partition, committed) -> offsets.put(partition, committed.offset()));
    return offsets;
  }

  /** A reader of committed records, placed at the start of {@code partitions}. */
  public KafkaConsumer<byte[], byte[]> consumer(Collection<TopicPartition> partitions) {
    Map<String, Object> settings = new HashMap<>(FETCH_SETTINGS);
    settings.put("bootstrap.servers", bootstrapServers);
    settings.put("isolation.level", "read_committed");
    var bytes = new ByteArrayDeserializer();
    var consumer = new KafkaConsumer<>(settings, bytes, bytes);
    consumer.assign(partitions);
    consumer.seekToBeginning(partitions);
    return consumer;
  }

  /** Hands over the key and value of each committed record; a tombstone's value is null. */
  public void read(String topic, BiConsumer<String, byte @Nullable []> reader) throws Exception {
    forEachRecord(topic, record -> reader.accept(new String(record.key(), UTF_8), record.value()));
  }

  /** Every committed record, with its key's exact bytes. */
  public Digest allRecords(String topic) throws Exception {
    Digest[] digest = {Digest.EMPTY};
    forEachRecord(
        topic,
        record ->
            digest[0] = digest[0].plus(Digest.ofRecord(record.key(), Json.parse(record.value()))));
    return digest[0];
  }

  private void forEachRecord(String topic, Consumer<ConsumerRecord<byte[], byte[]>> reader)
      throws Exception {
    Map<TopicPartition, Long> ends = endOffsets(List.of(topic));
    long startNanos = System.nanoTime();
    try (var consumer = consumer(ends.keySet())) {
      while (ends.entrySet().stream().anyMatch(e -> consumer.position(e.getKey()) < e.getValue())) {
        Wait.requireTimeLeft("the end of " + topic, startNanos);
        consumer.poll(Duration.ofMillis(100)).forEach(reader);
      }
    }
  }

  /** The rows that compaction would leave. Each must be under its id. */
  public Digest finalRows(String topic) throws Exception {
    Map<String, byte[]> latest = new HashMap<>();
    read(topic, (key, value) -> latest.compute(key, (same, earlier) -> value));
    return Digest.of(latest.entrySet().stream().map(e -> rowUnder(e.getKey(), e.getValue())));
  }

  private static ObjectNode rowUnder(String key, byte[] value) {
    ObjectNode row = Json.parse(value);
    BenchmarkFailure.requireSame("the key of a published row", row.path("id").asText(), key);
    return row;
  }

  private boolean isServed(String topic) throws Exception {
    try {
      return !endOffsets(List.of(topic)).isEmpty();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException) {
        return false;
      }
      throw e;
    }
  }

  private Map<TopicPartition, Long> endOffsets(List<String> topics, IsolationLevel isolation)
      throws Exception {
    List<TopicPartition> partitions = new ArrayList<>();
    for (var topic : admin.describeTopics(topics).allTopicNames().get().values()) {
      for (var partition : topic.partitions()) {
        partitions.add(new TopicPartition(topic.name(), partition.partition()));
      }
    }
    return endsOf(partitions, isolation);
  }

  /** How far a reader of committed records can get in each partition. */
  Map<TopicPartition, Long> committedEnds(Collection<TopicPartition> partitions) throws Exception {
    return endsOf(partitions, IsolationLevel.READ_COMMITTED);
  }

  private Map<TopicPartition, Long> endsOf(
      Collection<TopicPartition> partitions, IsolationLevel isolation) throws Exception {
    Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
    partitions.forEach(partition -> wanted.put(partition, OffsetSpec.latest()));
    Map<TopicPartition, Long> ends = new HashMap<>();
    admin
        .listOffsets(wanted, new ListOffsetsOptions(isolation))
        .all()
        .get()
        .forEach((partition, end) -> ends.put(partition, end.offset()));
    return ends;
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
