package dev.tenon.benchmarks.peer;

import static java.util.Objects.requireNonNull;

import dev.tenon.benchmarks.harness.Publisher;
import dev.tenon.benchmarks.harness.Wait;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers.InMemoryDslStoreSuppliers;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@link ForeignKeyJoin}. Making topics, joining the group and opening stores are not timed.
 */
public final class ForeignKeyStreams implements Publisher {
  static final Map<String, Object> SETTINGS =
      Map.of(
          "processing.guarantee",
          "exactly_once_v2",
          "dsl.store.suppliers.class",
          InMemoryDslStoreSuppliers.class,
          "statestore.cache.max.bytes",
          1L << 30,
          "buffered.records.per.partition",
          100_000,
          "fetch.max.wait.ms",
          10,
          "poll.ms",
          30);

  private final String bootstrapServers;
  private final String stateFolder;
  private @Nullable KafkaStreams running;

  private ForeignKeyStreams(String bootstrapServers, String stateFolder) {
    this.bootstrapServers = bootstrapServers;
    this.stateFolder = stateFolder;
  }

  public static void main(String[] arguments) {
    PeerProcess.servePublisher(() -> new ForeignKeyStreams(arguments[0], arguments[1]));
  }

  @Override
  public long start(String prefix) throws Exception {
    Properties settings = StreamsJob.settings(prefix, bootstrapServers, stateFolder, SETTINGS);
    var builder = new StreamsBuilder(new TopologyConfig(new StreamsConfig(settings)));
    var clients = new CommitWhenDry();
    ForeignKeyJoin.build(builder, prefix).process(clients::committer);
    var streams = new KafkaStreams(builder.build(settings), settings, clients);
    streams.setStateListener(
        (state, previous) -> {
          if (state == KafkaStreams.State.PENDING_ERROR) {
            PeerProcess.fail(new IllegalStateException(prefix + " stopped"));
          }
        });
    running = streams;
    streams.start();
    Wait.until(prefix + " to read its first record", clients::hasRead);
    return 0;
  }

  @Override
  public void stop() {
    requireNonNull(running).close();
    running.cleanUp();
    running = null;
  }
}
