package dev.tenon.ingest.source.kafka;

import static dev.tenon.ingest.source.kafka.Tap.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ingest.source.Publisher;
import dev.tenon.rollup.api.Topics.Outgoing;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.plan.Envelope;
import dev.tenon.rollup.plan.Feed;
import dev.tenon.rollup.plan.Format;
import dev.tenon.rollup.plan.Source;
import dev.tenon.rollup.plan.Start;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A table whose topic a query of the same process writes. */
class EchoIT extends KafkaFixture {
  private static final int RECORDS = 10_000;
  private static final int KEYS = 10;

  private Publisher publisher;
  private Tap table;

  @BeforeEach
  void start() {
    publisher = broker.publisher(topic);
    publisher.writeRowsOf(
        feed(Format.JSON), it -> !new String(it.value(), UTF_8).startsWith("refused"));
    publisher.takeOver();
    table = tableOf(feed(Format.JSON));
  }

  private Feed feed(Format values) {
    return new Feed(
        new Source.Topic(topic),
        new Start.Earliest(),
        Format.KAFKA,
        values,
        Envelope.UPSERT,
        null,
        null,
        false);
  }

  private Tap tableOf(Feed feed) {
    Tap tap = new Tap(broker, Tap.fromStart(0, topic).forTable(feed));
    tap.awaitPositions(0, Map.of(0, 0L));
    return tap;
  }

  private void publish(String prefix, IntConsumer beforeEach) {
    publisher.publish(
        1,
        IntStream.range(0, RECORDS)
            .mapToObj(
                i -> {
                  beforeEach.accept(i);
                  return new Outgoing(
                      topic, ("k" + i % KEYS).getBytes(UTF_8), (prefix + i).getBytes(UTF_8));
                })
            .iterator());
  }

  private static List<String> lastOfEachKey(String prefix) {
    return IntStream.range(RECORDS - KEYS, RECORDS).mapToObj(i -> prefix + i).toList();
  }

  @Test
  void getsTheLastRecordOfEachKeyAndThenReadsOn() {
    publish("a", i -> {});
    publish("b", i -> {});
    write("foreign");

    List<String> expected = new ArrayList<>(lastOfEachKey("a"));
    expected.addAll(lastOfEachKey("b"));
    expected.add("foreign");
    table.awaitValues(0, expected.toArray(String[]::new));
    table.awaitPositions(0, Map.of(0, 2L * RECORDS + 3));
  }

  @Test
  void otherReadersGetEveryRecord() {
    Tap query = new Tap(broker, Tap.fromStart(0, topic));
    Tap otherTable = tableOf(feed(Format.DELIMITED));

    publish("a", i -> {});

    eventually(() -> assertThat(query.values(0)).hasSize(RECORDS));
    eventually(() -> assertThat(otherTable.values(0)).hasSize(RECORDS));
  }

  @Test
  void missesNoRecordThatAnotherWritesInBetween() {
    publish(
        "a",
        i -> {
          if (i == RECORDS / 2) {
            eventually(() -> assertThat(writtenEnd()).isPositive());
            write("within");
          }
        });
    write("between");
    publish("b", i -> {});

    eventually(() -> assertThat(table.values(0)).endsWith("b" + (RECORDS - 1)));
    assertThat(table.values(0)).containsSubsequence("within", "between").doesNotHaveDuplicates();
  }

  @Test
  void getsTheEarlierRecordsIfTheTableWouldRefuseAKeysLast() {
    publish("refused", i -> {});
    eventually(() -> assertThat(table.values(0)).hasSize(RECORDS));
  }

  @Test
  void missesNoRecordThatLiesWhereTheFormerTopicHadAMarker() throws Exception {
    publisher.publish(1, Tap.records(topic, "old").iterator());
    table.awaitValues(0, "old");
    table.close();
    deleteTopic();
    broker.ensure(topic, 1, false).join();
    write("first");
    Tap remade = new Tap(broker, Tap.fromStart(0, topic).forTable(feed(Format.JSON)));
    remade.awaitValues(0, "first");

    // Held, the table cannot fetch the record before the echo comes.
    remade.reader.hold(0, 0, true);
    write("second");
    publish("a", i -> {});

    eventually(() -> assertThat(remade.values(0)).endsWith("a" + (RECORDS - 1)));
    assertThat(remade.values(0)).startsWith("first", "second");
  }

  private long writtenEnd() {
    try (KafkaCluster cluster = new KafkaCluster(kafka.bootstrapServers(), Map.of())) {
      return cluster.writtenEnds(KafkaCluster.partitions(topic, 1)).join().get(0);
    }
  }

  @Test
  void getsNothingOfATransactionThatFailsAndThenReadsOn() {
    IntConsumer failing =
        i -> {
          if (i == RECORDS - 1) {
            throw new IllegalStateException("it fails");
          }
        };
    assertThatThrownBy(() -> publish("a", failing)).isInstanceOf(TenonException.class);
    write("foreign");

    table.awaitValues(0, "foreign");
  }
}
