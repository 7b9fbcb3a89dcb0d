package dev.tenon.ingest.cluster.applications;

import dev.tenon.ingest.cluster.catalog.JobCatalog;
import dev.tenon.ingest.cluster.catalog.JobLayout;
import dev.tenon.ingest.cluster.config.ClusterOptions;
import dev.tenon.ingest.cluster.repartition.Repartition;
import dev.tenon.ingest.cluster.repartition.RepartitionWriter;
import dev.tenon.ingest.cluster.streams.offsets.Offsets;
import dev.tenon.ingest.source.kafka.KafkaBroker;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.dataflow.JobGraph;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Each job's repartition topic, changelog and positions. Its methods block. */
public record JobTopics(KafkaBroker broker, ClusterOptions options) {
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  /** Small segments, since Kafka frees only whole ones. */
  private static final Map<String, String> PREFERRED_SETTINGS =
      Map.of(
          "max.message.bytes",
          Integer.toString(Repartition.RECORD_BYTES),
          "segment.bytes",
          Integer.toString(128 << 20),
          "retention.bytes",
          "-1");

  /** The topic is read whole, so small segments keep it short: Kafka compacts only closed ones. */
  private static final Map<String, String> PREFERRED_POSITIONS_SETTINGS =
      Map.of("segment.bytes", Integer.toString(1 << 20));

  /**
   * Settles a new job's partitions. A query has as many as its widest topic, as in ksqlDB. Time
   * order reaches only the first keyed stage, so a query with windows and further stages has one.
   */
  public JobLayout layOut(Job job, Collection<Job> followed) {
    Map<String, String> topicIds = new TreeMap<>();
    int widest = 0;
    for (String topic : JobCatalog.topicsOf(job)) {
      Topics.Bounds bounds = Offsets.await(broker.bounds(topic), PATIENCE);
      topicIds.put(topic, bounds.topicId());
      widest = Math.max(widest, bounds.ends().size());
    }
    List<Plan.Keyed> nodes = JobGraph.nodesOf(job);
    boolean isQuery = job.plan() instanceof Plan.Sink && widest > 0;
    boolean staysWhole = nodes.size() > 1 && nodes.stream().anyMatch(Plan.Keyed::runsOnStreamTime);
    return new JobLayout(
        !isQuery ? options.partitions() : staysWhole ? 1 : widest,
        topicIds,
        followed.stream().map(Job::id).toList());
  }

  /** Creates the job's topics unless another node has. */
  void ensure(Job job, Repartition repartition) {
    CompletableFuture<?> changelog =
        broker.ensureOwn(
            options.names().changelogTopic(job.id()),
            repartition.partitions(),
            true,
            PREFERRED_SETTINGS);
    Offsets.await(
        CompletableFuture.allOf(
            changelog,
            broker.ensureOwn(
                options.names().positionsTopic(job.id()), 1, true, PREFERRED_POSITIONS_SETTINGS),
            broker.ensureOwn(
                repartition.topic(), repartition.partitions(), false, PREFERRED_SETTINGS)),
        PATIENCE);
  }

  /** An input's topic that has been recreated, if there is any. */
  Optional<String> replacedAmong(JobLayout layout) {
    return layout.topicIds().entrySet().stream()
        .filter(topic -> !Offsets.await(broker.bounds(topic.getKey())).isOf(topic.getValue()))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** Sends messages outside any transaction, so they must be idempotent. */
  public void send(Repartition target, Consumer<RepartitionWriter> messages) {
    send(RepartitionWriter.pack(target, messages));
  }

  /** The same, for messages that are packed already. */
  public void send(List<Topics.Outgoing> records) {
    Offsets.await(broker.write(records), PATIENCE);
  }

  public void delete(long jobId) {
    Offsets.await(broker.delete(options.names().positionsTopic(jobId)), PATIENCE);
    Offsets.await(broker.delete(options.names().changelogTopic(jobId)), PATIENCE);
    Offsets.await(broker.delete(options.names().repartitionTopic(jobId)), PATIENCE);
  }
}
