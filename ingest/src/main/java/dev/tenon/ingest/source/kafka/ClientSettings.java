package dev.tenon.ingest.source.kafka;

import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.Limits;
import dev.tenon.rollup.data.error.TenonException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.ConfigDef;

/** Each client's properties: Tenon's tuning, then the user's, then what correctness depends on. */
public final class ClientSettings {
  /** The largest row, with room for its key and for the batch around it. */
  static final int MESSAGE_BYTES = Limits.ROW_BYTES + (1 << 20);

  /** Each of five consumers holds a response, and has the next on its way. */
  private static final int HEAP_BYTES_PER_FETCHED_BYTE = 64;

  private static final List<String> PREFIXES =
      List.of("admin.", "consumer.", "producer.", "streams.");
  private static final String BOOTSTRAP_SERVERS = "bootstrap.servers";

  private static final Map<String, String> FIXED_FOR_CONSUMERS =
      Map.of(
          "isolation.level", "read_committed",
          "auto.offset.reset", "none",
          "enable.auto.commit", "false",
          "allow.auto.create.topics", "false",
          "group.protocol", "classic");
  private static final Map<String, String> FIXED_FOR_PRODUCERS =
      Map.of("acks", "all", "enable.idempotence", "true", "partitioner.ignore.keys", "false");
  private static final Set<String> RESERVED =
      Set.of(
          "transactional.id",
          "key.serializer",
          "value.serializer",
          "key.deserializer",
          "value.deserializer");

  /** What a shared file holds for the schema registry, or for consumers that join a group. */
  private static final Pattern FOR_OTHERS =
      Pattern.compile(
          "(schema\\.registry|basic\\.auth|bearer\\.auth)\\..*|group\\.(instance\\.)?id");

  private final String bootstrapServers;
  private final Map<String, String> user;

  ClientSettings(String bootstrapServers, Map<String, String> user) {
    this.bootstrapServers = bootstrapServers;
    this.user = new TreeMap<>(SaslSettings.inJavaTerms(user));
    this.user.keySet().removeIf(name -> FOR_OTHERS.matcher(withoutPrefix(name)).matches());
    this.user.forEach(this::check);
    this.user.forEach((name, value) -> SaslSettings.allowTokenSource(withoutPrefix(name), value));
  }

  public Map<String, Object> admin() {
    return merge("admin.", Map.of("retry.backoff.ms", 20), Map.of());
  }

  public Map<String, Object> consumer() {
    return consumer(50);
  }

  /**
   * For a reader that is behind, whose paused partitions must not sit out a wait for the others.
   */
  Map<String, Object> catchUpConsumer() {
    return consumer(10);
  }

  /** For quiet topics, which it asks about less often. */
  Map<String, Object> patientConsumer() {
    Map<String, Object> usual = consumer();
    usual.putIfAbsent("request.timeout.ms", 30_000);
    return consumer(Math.min(2_500, millis(usual, "request.timeout.ms") / 2));
  }

  private Map<String, Object> consumer(int fetchWaitMillis) {
    Map<String, Object> tuning =
        Map.of(
            "max.poll.records",
            1_000,
            // Partitions take turns of this size.
            "max.partition.fetch.bytes",
            1 << 20,
            "fetch.max.bytes",
            (int)
                Math.min(16 << 20, Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_FETCHED_BYTE),
            // A topic that is newly assigned waits this long for its metadata.
            "retry.backoff.ms",
            10,
            // A record ends the wait at once. Only a newly assigned partition sits it out.
            "fetch.max.wait.ms",
            fetchWaitMillis,
            // The kernel grows a buffer that is left to it far beyond what may be asked for.
            "receive.buffer.bytes",
            -1);
    return merge("consumer.", tuning, FIXED_FOR_CONSUMERS);
  }

  /** For a consumer that also sees open and aborted transactions. */
  Map<String, Object> uncommittedConsumer() {
    Map<String, Object> properties = consumer();
    properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_uncommitted");
    return properties;
  }

  /**
   * For Kafka Streams, which hands each property on to the clients that know it.
   *
   * @param tuning what the user may change, with the prefix {@code streams.}
   */
  public Map<String, Object> streams(Map<String, Object> tuning, Map<String, String> fixed) {
    Map<String, Object> properties = merge("streams.", tuning, fixed);
    user.forEach(
        (name, value) -> {
          if (!name.startsWith("streams.") && !name.equals(withoutPrefix(name))) {
            properties.put(name, value);
          }
        });
    return properties;
  }

  /** Whether the user's code may change records on their way to or from the broker. */
  boolean hasInterceptors() {
    return user.keySet().stream()
        .anyMatch(name -> withoutPrefix(name).equals("interceptor.classes"));
  }

  Map<String, Object> writer() {
    return producer(Map.of("linger.ms", 0, "batch.size", 64 << 10, "max.block.ms", 5_000));
  }

  Map<String, Object> publisher(String id) {
    // A commit flushes. But small records use up the SendThrottle before they fill a batch.
    Map<String, Object> properties =
        producer(Map.of("linger.ms", 20, "batch.size", 256 << 10, "max.block.ms", 10_000));
    properties.put("transactional.id", id);
    return properties;
  }

  private Map<String, Object> producer(Map<String, Object> particular) {
    Map<String, Object> tuning = new HashMap<>(particular);
    tuning.put("compression.type", "lz4");
    tuning.put("max.request.size", MESSAGE_BYTES);
    tuning.put("buffer.memory", 64 << 20);
    tuning.put("send.buffer.bytes", -1);
    tuning.put("retry.backoff.ms", 10);
    tuning.put("request.timeout.ms", 9_000);
    Map<String, Object> properties = merge("producer.", tuning, FIXED_FOR_PRODUCERS);
    // Kafka refuses a delivery timeout below the sum of these two, which the user may have raised.
    properties.putIfAbsent(
        "delivery.timeout.ms",
        millis(properties, "request.timeout.ms") + millis(properties, "linger.ms") + 1_000);
    return properties;
  }

  private static int millis(Map<String, Object> properties, String name) {
    return (Integer) ConfigDef.parseType(name, properties.get(name), ConfigDef.Type.INT);
  }

  private Map<String, Object> merge(
      String prefix, Map<String, Object> tuning, Map<String, String> fixed) {
    Map<String, Object> properties = new HashMap<>(tuning);
    properties.put("enable.metrics.push", false);
    user.forEach(
        (name, value) -> {
          if (name.equals(withoutPrefix(name))) {
            properties.put(name, value);
          }
        });
    user.forEach(
        (name, value) -> {
          if (name.startsWith(prefix)) {
            properties.put(withoutPrefix(name), value);
          }
        });
    properties.putAll(fixed);
    properties.put(BOOTSTRAP_SERVERS, bootstrapServers);
    return properties;
  }

  /** A file shared with other clients may repeat what Tenon sets, but not contradict it. */
  private void check(String written, String value) {
    String name = withoutPrefix(written);
    if (RESERVED.contains(name)) {
      throw refusal(written, "Tenon sets it for each client");
    }
    // A config provider's variable has no value yet.
    if (name.equals(SaslSettings.JAAS) && !value.strip().startsWith("${")) {
      SaslSettings.check(written, value);
    }
    String fixed =
        name.equals(BOOTSTRAP_SERVERS)
            ? bootstrapServers
            : FIXED_FOR_CONSUMERS.getOrDefault(name, FIXED_FOR_PRODUCERS.get(name));
    String given = name.equals("acks") && value.strip().equals("-1") ? "all" : value.strip();
    if (fixed != null && !fixed.equalsIgnoreCase(given)) {
      throw refusal(written, "Tenon depends on its being '" + fixed + "'");
    }
  }

  private static TenonException refusal(String name, String reason) {
    return new TenonException(
        ErrorCode.INVALID_OPTION,
        "The Kafka client property '%s' cannot be changed: %s. Remove it.".formatted(name, reason));
  }

  private static String withoutPrefix(String name) {
    return PREFIXES.stream().anyMatch(name::startsWith)
        ? name.substring(name.indexOf('.') + 1)
        : name;
  }
}
