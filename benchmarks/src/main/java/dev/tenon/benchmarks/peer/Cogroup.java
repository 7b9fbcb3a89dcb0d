package dev.tenon.benchmarks.peer;

import dev.tenon.benchmarks.harness.Kafka;
import dev.tenon.benchmarks.workload.Digest;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.Stores;

/**
 * The ingestion-time join in Kafka Streams: one store for all topics. It groups by the record key
 * of co-partitioned topics, which is its best case, since nothing is repartitioned.
 */
record Cogroup(RowCodec codec, boolean inMemory) implements StreamsApp {
  private static final String STORE = "rows";

  static Cogroup usual() {
    return new Cogroup(new JsonRows(), false);
  }

  /** Merging is idempotent, so at-least-once with a changelog loses and repeats nothing. */
  static Cogroup fastest() {
    return new Cogroup(new BinaryRows(), true);
  }

  @Override
  public Map<String, Object> settings() {
    return inMemory ? Map.of() : USUAL_SETTINGS;
  }

  @Override
  public KStream<String, byte[]> build(
      StreamsBuilder builder, List<String> topics, Consumed<String, byte[]> input, String output) {
    Aggregator<String, byte[], byte[]> merge = (key, document, row) -> codec.merge(row, document);
    KStream<String, byte[]> first = builder.stream(topics.get(0), input);
    var all = first.groupByKey().cogroup(merge);
    for (String topic : topics.subList(1, topics.size())) {
      all = all.cogroup(builder.stream(topic, input).groupByKey(), merge);
    }
    all.aggregate(
        codec::empty, store().withKeySerde(Serdes.String()).withValueSerde(Serdes.ByteArray()));
    return first;
  }

  private Materialized<String, byte[], KeyValueStore<Bytes, byte[]>> store() {
    return inMemory
        ? Materialized.<String, byte[]>as(Stores.inMemoryKeyValueStore(STORE)).withCachingDisabled()
        : Materialized.as(STORE);
  }

  @Override
  public Digest rows(KafkaStreams streams, Kafka kafka, String output) {
    var query =
        StoreQueryParameters.fromNameAndType(
            STORE, QueryableStoreTypes.<String, byte[]>keyValueStore());
    Digest digest = Digest.EMPTY;
    try (var rows = streams.store(query).all()) {
      while (rows.hasNext()) {
        var row = rows.next();
        digest = digest.plus(Digest.of(codec.fields(row.value).put("id", row.key)));
      }
    }
    return digest;
  }
}
