package dev.tenon.benchmarks.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.benchmarks.harness.Kafka;
import dev.tenon.benchmarks.workload.Customers;
import dev.tenon.benchmarks.workload.Digest;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;

/**
 * Three KTables joined to a topic. The tables keep records as they came and use their topics as
 * changelogs; the joiners copy fields as bytes; no intermediate result is stored.
 */
final class TableJoin implements StreamsApp {
  private static final int ROW_BYTES_HINT = 640;

  @Override
  public Map<String, Object> settings() {
    return USUAL_SETTINGS;
  }

  @Override
  public void prepare(Kafka kafka, String output) throws Exception {
    kafka.create(output, Customers.PARTITIONS);
  }

  @Override
  public KStream<String, byte[]> build(
      StreamsBuilder builder, List<String> topics, Consumed<String, byte[]> input, String output) {
    List<KTable<String, byte[]>> tables =
        topics.stream().map(topic -> builder.table(topic, input, Materialized.as(topic))).toList();
    KStream<String, byte[]> rows =
        tables
            .get(0)
            .join(tables.get(1), (first, second) -> List.of(first, second))
            .join(tables.get(2), (pair, third) -> List.of(pair.get(0), pair.get(1), third))
            .toStream()
            .mapValues((id, documents) -> documents == null ? null : row(id, documents));
    rows.to(output, Produced.with(Serdes.String(), Serdes.ByteArray()));
    return rows;
  }

  @Override
  public Digest rows(KafkaStreams streams, Kafka kafka, String output) throws Exception {
    return kafka.finalRows(output);
  }

  static byte[] row(String id, List<byte[]> documents) {
    var row = new ByteArrayOutputStream(ROW_BYTES_HINT);
    row.writeBytes(("{\"id\":\"" + id + "\"").getBytes(UTF_8));
    for (byte[] document : documents) {
      Fields fields = Fields.of(document);
      for (int slot = Fields.FIRST_OWN_SLOT; slot < Fields.NAMES.size(); slot++) {
        if (fields.has(slot)) {
          row.writeBytes(Fields.label(slot));
          row.write(document, fields.start(slot), fields.length(slot));
        }
      }
    }
    row.write('}');
    return row.toByteArray();
  }
}
