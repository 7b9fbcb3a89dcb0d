package dev.tenon.benchmarks.peer;

import dev.tenon.benchmarks.harness.Kafka;
import dev.tenon.benchmarks.workload.Digest;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;

/** What sets one Kafka Streams peer apart from the others. */
interface StreamsApp {
  /** Exactly-once over RocksDB behind a large record cache: how most applications are run. */
  Map<String, Object> USUAL_SETTINGS =
      Map.of(
          "processing.guarantee",
          "exactly_once_v2",
          "statestore.cache.max.bytes",
          512L << 20,
          "rocksdb.config.setter",
          LargeBlockCache.class);

  Map<String, Object> settings();

  /** Makes the output topic, if there is one. */
  default void prepare(Kafka kafka, String output) throws Exception {}

  /** Builds the topology, and returns any stream that all of its tasks have. */
  KStream<String, byte[]> build(
      StreamsBuilder builder, List<String> topics, Consumed<String, byte[]> input, String output);

  Digest rows(KafkaStreams streams, Kafka kafka, String output) throws Exception;
}
