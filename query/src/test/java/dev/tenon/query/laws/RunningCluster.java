package dev.tenon.query.laws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tenon.ingest.cluster.ClusterEngine;
import dev.tenon.ingest.cluster.config.ClusterNames;
import dev.tenon.ingest.cluster.config.ClusterOptions;
import dev.tenon.ingest.cluster.peer.PeerLink;
import dev.tenon.ingest.node.NodeOptions;
import dev.tenon.ingest.node.jobs.CrashLog;
import dev.tenon.ingest.source.kafka.KafkaBroker;
import dev.tenon.ingest.source.memory.MemoryBroker;
import dev.tenon.query.database.Database;
import dev.tenon.query.database.QueryLimits;
import dev.tenon.query.database.Request;
import dev.tenon.query.database.Result;
import dev.tenon.rollup.api.Cursor;
import dev.tenon.rollup.api.Engine;
import dev.tenon.rollup.api.JobStatus;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.store.map.MapFactory;
import dev.tenon.rollup.testing.Dice;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Engines that form a cluster on a real broker, call each other without HTTP, and go by the
 * simulation's clock.
 */
final class RunningCluster implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private final String bootstrapServers;
  private final KafkaBroker broker;
  private final ClusterOptions options;
  private final BiFunction<NodeOptions, CrashLog, NodeOptions> tuning;
  private final Map<String, Member> members = new ConcurrentSkipListMap<>();
  private final LongAdder repliedBytes = new LongAdder();
  private int joined;
  private volatile Instant now = RandomStream.START;

  record Member(ClusterEngine engine, Database database, CrashLog crashes, Path folder) {}

  RunningCluster(String bootstrapServers, String name, int partitions, Path folder) {
    this(bootstrapServers, name, partitions, folder, (usual, crashes) -> usual);
  }

  RunningCluster(
      String bootstrapServers,
      String name,
      int partitions,
      Path folder,
      BiFunction<NodeOptions, CrashLog, NodeOptions> tuning) {
    this.tuning = tuning;
    this.bootstrapServers = bootstrapServers;
    broker = new KafkaBroker(bootstrapServers, Map.of("streams.num.stream.threads", "1"));
    options = new ClusterOptions(new ClusterNames(name), "", partitions, folder);
    join();
    join();
  }

  private void join() {
    join(options.folder().resolve("node-" + joined));
  }

  private void join(Path folder) {
    var unused = folder.toFile().mkdirs();
    CrashLog crashes = CrashLog.in(folder.resolve("crashes"));
    String address = "node-" + joined++ + ":1";
    PeerLink link =
        (other, request, patience) ->
            CompletableFuture.completedFuture(other)
                .thenApply(to -> members.get(to).engine.cluster().answer(request))
                .whenComplete(
                    (reply, failure) -> repliedBytes.add(reply == null ? 0 : reply.length));
    ClusterEngine engine =
        new ClusterEngine(
            new ClusterOptions(options.names(), address, options.partitions(), folder),
            broker,
            tuning.apply(
                new NodeOptions(1, Long.MAX_VALUE, Long.MAX_VALUE, () -> now)
                    .with(new Quota(2, 1_000)),
                crashes),
            MapFactory.onHeap(),
            link,
            new CompositeMeterRegistry(),
            crashes);
    members.put(
        address, new Member(engine, Database.open(engine, QueryLimits.DEFAULT), crashes, folder));
  }

  /** The oldest node leaves, and one with no state takes its place. */
  void replaceNode() {
    join();
    members.remove(members.keySet().iterator().next()).engine.close();
  }

  /** Stops a node, and starts it again on its folder. */
  void restart(Member member) {
    members.values().remove(member);
    member.engine.close();
    join(member.folder);
  }

  List<Member> members() {
    return List.copyOf(members.values());
  }

  private Member any(Dice dice) {
    return dice.among(members());
  }

  Engine engine(Dice dice) {
    return any(dice).engine;
  }

  void run(String sql, Dice dice) {
    any(dice).database.execute(Request.of("SET 'auto.offset.reset'='earliest'; " + sql));
  }

  void send(List<Subject.Source.Sent> messages) {
    broker
        .write(
            messages.stream()
                .map(
                    sent ->
                        new Topics.Outgoing(
                            sent.topic(),
                            utf8(sent.key()),
                            utf8(sent.value()),
                            sent.partition(),
                            headersOf(sent),
                            requireNonNullElse(sent.timestampMillis(), now.toEpochMilli())))
                .toList())
        .join();
  }

  private static Document headersOf(Subject.Source.Sent sent) {
    Document.Builder headers = Document.builder();
    sent.headers().forEach(headers::add);
    return headers.build();
  }

  private static byte[] utf8(String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }

  /** How many bytes the nodes send each other while all of them run the query. */
  long trafficOf(String select) {
    repliedBytes.reset();
    members
        .values()
        .forEach(
            member -> {
              try (Cursor<Document> rows =
                  ((Result.Rows) member.database.execute(Request.of(select))).rows()) {
                assertThat(rows.next()).isNotNull();
              }
            });
    return repliedBytes.sum();
  }

  void letAllExpire() {
    now = now.plus(RandomStream.LAST_EXPIRY);
  }

  /** Waits as a user would. */
  void settle(Engine engine) {
    engine
        .progress()
        .awaitFresh(
            engine.monitor().ownStatus().stream().map(status -> status.job().id()).toList(),
            PATIENCE)
        .join();
    engine.progress().checkpoint(PATIENCE).join();
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(engine.monitor().status())
                    .extracting(JobStatus::stallReason)
                    .allMatch(Objects::isNull));
  }

  /** What has been committed to the jobs' output topics, where the oracles look for it. */
  MemoryBroker output(Engine engine) {
    MemoryBroker copy = new MemoryBroker(() -> now);
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            bootstrapServers,
            "isolation.level",
            "read_committed",
            "fetch.max.wait.ms",
            10);
    try (var consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      engine.monitor().ownStatus().stream()
          .flatMap(status -> Stream.of(status.job().outputTopic(), status.job().deadLetterTopic()))
          .filter(Objects::nonNull)
          .distinct()
          .forEach(
              topic -> {
                List<Long> ends = broker.bounds(topic).join().ends();
                copy.ensure(topic, 1, false).join();
                for (int number = 0; number < ends.size(); number++) {
                  TopicPartition partition = new TopicPartition(topic, number);
                  consumer.assign(List.of(partition));
                  consumer.seek(partition, 0);
                  while (consumer.position(partition) < ends.get(number)) {
                    consumer
                        .poll(Duration.ofMillis(20))
                        .forEach(
                            record ->
                                copy.append(
                                    new Topics.Outgoing(topic, record.key(), record.value()),
                                    0,
                                    record.timestamp()));
                  }
                }
              });
    }
    return copy;
  }

  /** Also frees the topics' names for the next. */
  @Override
  public void close() {
    members.values().parallelStream().forEach(member -> member.engine.close());
    try (broker) {
      broker.list().join().stream()
          .map(Topics.Summary::name)
          .filter(name -> !name.startsWith("__"))
          .map(broker::delete)
          .toList()
          .forEach(CompletableFuture::join);
      await()
          .until(
              () ->
                  broker
                      .list()
                      .handle(
                          (topics, halfGone) ->
                              topics != null
                                  && topics.stream()
                                      .allMatch(topic -> topic.name().startsWith("__")))
                      .join());
    }
  }
}
