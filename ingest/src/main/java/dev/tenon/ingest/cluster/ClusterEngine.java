package dev.tenon.ingest.cluster;

import dev.tenon.ingest.adhoc.PushQueries;
import dev.tenon.ingest.adhoc.SourceFeeds;
import dev.tenon.ingest.cluster.config.ClusterNames;
import dev.tenon.ingest.cluster.config.ClusterOptions;
import dev.tenon.ingest.cluster.peer.PeerLink;
import dev.tenon.ingest.cluster.streams.offsets.Offsets;
import dev.tenon.ingest.job.context.RuntimeContext;
import dev.tenon.ingest.node.NodeOptions;
import dev.tenon.ingest.node.SteppedEngine;
import dev.tenon.ingest.node.jobs.CrashLog;
import dev.tenon.ingest.source.PublishingWriter;
import dev.tenon.ingest.source.kafka.KafkaBroker;
import dev.tenon.rollup.api.BatchWriter;
import dev.tenon.rollup.api.Cluster;
import dev.tenon.rollup.api.DeadLetterQueue;
import dev.tenon.rollup.api.Deployments;
import dev.tenon.rollup.api.Engine;
import dev.tenon.rollup.api.Feeds;
import dev.tenon.rollup.api.Monitor;
import dev.tenon.rollup.api.Outputs;
import dev.tenon.rollup.api.Progress;
import dev.tenon.rollup.api.Reads;
import dev.tenon.rollup.api.Storage;
import dev.tenon.rollup.api.Subjects;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.store.map.MapFactory;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;

/** The engine as one node of a cluster. */
public final class ClusterEngine implements Engine, AutoCloseable {
  private static final Duration BOUNDS_PATIENCE = Duration.ofSeconds(15);
  private static final Duration PUSH_QUERY_TICK = Duration.ofMillis(100);

  private final ClusterNode clusterNode;
  private final KafkaBroker broker;
  private final ClusterNames names;
  private final RuntimeContext runtime;
  private final PushQueries pushQueries;
  private final Feeds feeds;

  /**
   * Blocks while it reads the catalog.
   *
   * @param maps where the state of this node's partitions is kept
   */
  public ClusterEngine(
      ClusterOptions options,
      KafkaBroker broker,
      NodeOptions node,
      MapFactory maps,
      PeerLink link,
      MeterRegistry meters,
      CrashLog crashes) {
    this.broker = broker;
    names = options.names();
    clusterNode = new ClusterNode(options, broker, node, maps, link, crashes);

    runtime = clusterNode.runtime;
    feeds = new SourceFeeds(runtime);
    pushQueries = new PushQueries(runtime, meters);
    clusterNode.every(PUSH_QUERY_TICK, () -> pushQueries.step(node.clock().millis()));
    SteppedEngine.registerMemoryGauges(clusterNode.applications::memoryBytes, node, meters);
    ClusterMetrics.register(clusterNode, meters);
  }

  @Override
  public Deployments deployments() {
    return new ClusterDeployments(clusterNode, runtime.schemas());
  }

  @Override
  public Reads reads() {
    return new ClusterReads(clusterNode, pushQueries);
  }

  @Override
  public Progress progress() {
    return clusterNode.progress;
  }

  @Override
  public Monitor monitor() {
    return new ClusterMonitor(clusterNode);
  }

  @Override
  public DeadLetterQueue deadLetters() {
    return new ClusterDeadLetters(clusterNode);
  }

  @Override
  public Outputs outputs() {
    return this::scriptWriter;
  }

  /**
   * Its id includes the catalog topic's, which tells this cluster from an earlier one of its name.
   */
  private BatchWriter scriptWriter() {
    String catalogId =
        Offsets.await(broker.bounds(names.catalogTopic()), BOUNDS_PATIENCE).topicId();
    return new PublishingWriter(broker.publisher(names.scriptPublisher(catalogId)));
  }

  @Override
  public Storage storage() {
    return SingleNodeOnly.storage();
  }

  @Override
  public Feeds feeds() {
    return feeds;
  }

  @Override
  public Topics topics() {
    return runtime.broker();
  }

  @Override
  public Subjects subjects() {
    return runtime.schemas();
  }

  @Override
  public Cluster cluster() {
    return clusterNode;
  }

  /** Commits, and hands its partitions to the other nodes. It does not close the broker. */
  @Override
  public void close() {
    pushQueries.end(new TenonException(ErrorCode.SHUTTING_DOWN, "Tenon is shutting down."));
    clusterNode.close();
  }
}
