package dev.tenon.benchmarks.peer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.benchmarks.harness.Publisher;
import dev.tenon.benchmarks.workload.Digest;
import dev.tenon.benchmarks.workload.Json;
import dev.tenon.benchmarks.workload.Shop;
import dev.tenon.benchmarks.workload.Shop.Table;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ForeignKeyJoinTest {
  private static final String PREFIX = "test";

  @Test
  void itPublishesTheShopsRowsAfterEachPhase(@TempDir Path state) {
    var shop = new Shop(24);
    Properties settings =
        StreamsJob.settings(PREFIX, "127.0.0.1:1", state.toString(), ForeignKeyStreams.SETTINGS);
    var builder = new StreamsBuilder(new TopologyConfig(new StreamsConfig(settings)));
    ForeignKeyJoin.build(builder, PREFIX);
    Map<String, byte[]> rows = new HashMap<>();

    try (var driver = new TopologyTestDriver(builder.build(settings), settings)) {
      var output =
          driver.createOutputTopic(
              Publisher.output(PREFIX), new StringDeserializer(), new ByteArrayDeserializer());
      for (Shop.Phase phase : List.of(shop.load(), shop.update(300))) {
        for (Table table : Table.values()) {
          var input =
              driver.createInputTopic(
                  table.topic(PREFIX), new StringSerializer(), new ByteArraySerializer());
          phase.of(table).forEach(event -> input.pipeInput(event.key(), event.value()));
        }
        rows.putAll(output.readKeyValuesToMap());

        assertThat(Digest.of(rows.values().stream().map(Json::parse))).isEqualTo(phase.rows());
      }
    }
  }
}
