package dev.tenon.benchmarks.flink;

import dev.tenon.benchmarks.harness.Kafka;
import dev.tenon.benchmarks.harness.Wait;
import dev.tenon.benchmarks.peer.Peer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** A Flink cluster in this JVM, reachable only from this machine, with a slot per core. */
final class LocalFlink {
  private static final String LOOPBACK = "127.0.0.1";

  /** Longer than a pass, so that buffers are emptied only by the checkpoint at the input's end. */
  private static final String INTERVAL = "10 min";

  private final Configuration settings;
  private final MiniCluster cluster;
  private final String bootstrapServers;

  /** A job that has read its first record. */
  record Running(JobID id, CompletableFuture<JobResult> result) {
    /** Waits for its end, and throws what it failed with, if it did. */
    void awaitEnd() {
      var failure = result.join().getSerializedThrowable();
      if (failure.isPresent()) {
        throw new IllegalStateException("The job failed", failure.get());
      }
    }
  }

  LocalFlink(String bootstrapServers, String stateFolder, Map<String, String> tuning)
      throws Exception {
    this.bootstrapServers = bootstrapServers;
    Map<String, String> all = new HashMap<>(tuning);
    all.put("jobmanager.bind-host", LOOPBACK);
    all.put("taskmanager.bind-host", LOOPBACK);
    all.put("jobmanager.rpc.address", LOOPBACK);
    all.put("taskmanager.host", LOOPBACK);
    all.put("rest.address", LOOPBACK);
    all.put("rest.bind-address", LOOPBACK);
    all.put("rest.bind-port", "0");
    all.put("security.delegation.tokens.enabled", "false");
    all.put("metrics.reporter.sources.factory.class", SourceCounters.class.getName());
    all.put("restart-strategy.type", "none");

    all.put("parallelism.default", Integer.toString(Peer.threads()));
    all.put("pipeline.object-reuse", "true");
    all.put("state.backend.type", "hashmap");
    all.put("execution.checkpointing.mode", "EXACTLY_ONCE");
    all.put("execution.checkpointing.interval", INTERVAL);
    all.put("execution.checkpointing.dir", Path.of(stateFolder).toUri().toString());
    // Random keys leave a local aggregation nothing to fold.
    all.put("table.optimizer.agg-phase-strategy", "ONE_PHASE");
    all.put("table.exec.mini-batch.enabled", "true");
    all.put("table.exec.mini-batch.size", "1000000");
    all.put("table.exec.mini-batch.allow-latency", INTERVAL);
    settings = Configuration.fromMap(all);
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setCommonBindAddress(LOOPBACK)
                .setNumSlotsPerTaskManager(Peer.threads())
                .build());
    cluster.start();
  }

  /** The options of a table that reads {@code topics} from their start. */
  String sourceOptions(String... topics) {
    return "'connector'='kafka', 'scan.startup.mode'='earliest-offset',"
        + " 'properties.isolation.level'='read_committed', "
        + clientOptions(String.join(";", topics), Kafka.FETCH_SETTINGS);
  }

  /** The options of a table that publishes its rows to {@code topic} exactly once. */
  String sinkOptions(String topic) {
    return """
        'connector'='upsert-kafka', 'sink.delivery-guarantee'='exactly-once',
        'sink.transactional-id-prefix'='%s', 'properties.transaction.timeout.ms'='900000',
        'sink.buffer-flush.max-rows'='1000000', 'sink.buffer-flush.interval'='%s',
        """
            .formatted(topic, INTERVAL)
        + clientOptions(topic, Kafka.PRODUCE_SETTINGS);
  }

  private String clientOptions(String topic, Map<String, Object> client) {
    return "'topic'='%s', 'properties.bootstrap.servers'='%s'".formatted(topic, bootstrapServers)
        + client.entrySet().stream()
            .map(
                setting -> ", 'properties.%s'='%s'".formatted(setting.getKey(), setting.getValue()))
            .collect(Collectors.joining());
  }

  /** Plans and deploys {@code insert}, and returns once it has read a record. */
  Running start(Consumer<StreamTableEnvironment> definitions, String insert) throws Exception {
    var environment = new StreamExecutionEnvironment(settings);
    StreamTableEnvironment tables = StreamTableEnvironment.create(environment);
    definitions.accept(tables);
    tables.createStatementSet().addInsertSql(insert).attachAsDataStream();
    SourceCounters.forget();
    JobID id = cluster.submitJob(environment.getStreamGraph().getJobGraph()).get().getJobID();
    var job = new Running(id, cluster.requestJobResult(id));
    awaitRecords(job, 1);
    return job;
  }

  void awaitRecords(Running job, long records) throws Exception {
    Wait.until(
        "Flink to read " + records + " records",
        () -> {
          if (job.result().isDone()) {
            job.awaitEnd();
          }
          return SourceCounters.recordsRead() >= records;
        });
  }

  /** Its barrier also empties every mini-batch, and its end commits the output. */
  void checkpoint(Running job) throws Exception {
    cluster.triggerCheckpoint(job.id()).get();
  }

  void cancel(Running job) throws Exception {
    cluster.cancelJob(job.id()).get();
    job.result().get();
  }
}
