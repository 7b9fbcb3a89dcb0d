package dev.tenon.ingest.source.kafka;

import static dev.tenon.ingest.source.kafka.Tap.eventually;
import static dev.tenon.ingest.source.kafka.Tap.fromStart;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ingest.source.Delivery;
import dev.tenon.ingest.source.Reader;
import dev.tenon.ingest.source.Subscription;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.plan.Start;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class KafkaReaderIT extends KafkaFixture {
  @Test
  void inputsOnOneTopicKeepTheirOwnPositions() {
    write("a", "b", "c");
    try (var tap = new Tap(broker, fromStart(0, topic), at(1, 2), at(2, 3))) {
      write("d");
      tap.awaitValues(0, "a", "b", "c", "d");
      tap.awaitValues(1, "c", "d");
      tap.awaitValues(2, "d");
      assertThat(tap.reader.ends(1)).isEqualTo(Map.of(0, 4L));
    }
  }

  @Test
  void beginsWhereEachKindOfStartSays() throws Exception {
    long now = System.currentTimeMillis();
    try (var producer =
        openTransaction(topic, new ProducerRecord<>(topic, 0, now - 9_000, null, "old"))) {
      producer.send(new ProducerRecord<>(topic, 0, now, null, "new")).get();
      producer.commitTransaction();
    }
    eventually(() -> assertThat(broker.bounds(topic).join().ends()).containsExactly(3L));
    String topicId = broker.bounds(topic).join().topicId();
    try (var tap =
        new Tap(
            broker,
            from(0, new Start.Time(now)),
            from(1, new Start.Time(now + 1)),
            from(2, new Start.Offsets(topicId, Map.of(0, 1L))),
            from(3, new Start.Offsets("another", Map.of(0, 1L))))) {
      tap.awaitValues(0, "new");
      tap.awaitValues(2, "new");
      tap.awaitValues(3, "old", "new");
      tap.awaitPositions(1, Map.of(0, 3L));
      assertThat(tap.values(1)).isEmpty();
    }
  }

  @Test
  void announcesPartitionsThatAreAdded() throws Exception {
    write("a");
    try (var tap = new Tap(broker, fromStart(0, topic))) {
      tap.awaitValues(0, "a");
      admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(2))).all().get();
      eventually(() -> assertThat(broker.bounds(topic).join().ends()).containsExactly(1L, 0L));
      tap.reader.refresh();
      tap.awaitPositions(0, Map.of(0, 1L, 1, 0L));
      try (var producer = openTransaction(topic, new ProducerRecord<>(topic, 1, null, "b"))) {
        producer.commitTransaction();
      }
      tap.awaitValues(0, "a", "b");
    }
  }

  @Test
  void goesOnWhereItWasAsItsConsumerGivesWayToAPatientOneAndBack() throws Exception {
    write("a");
    String client = kafka.uniqueName("quiet");
    var properties =
        Map.of("consumer.interceptor.classes", Waits.class.getName(), "client.id", client);
    try (var watched = new KafkaBroker(kafka.bootstrapServers(), properties);
        var tap = new Tap(watched, fromStart(0, topic))) {
      eventually(() -> assertThat(Waits.BY_CLIENT.get(client)).containsExactly(50, 2_500));
      write("b");
      tap.awaitValues(0, "a", "b");

      tap.reader.hold(0, 0, true);
      eventually(() -> assertThat(Waits.BY_CLIENT.get(client)).containsExactly(50, 2_500, 10));
      write("c");
      tap.reader.hold(0, 0, false);
      tap.awaitValues(0, "a", "b", "c");
      eventually(
          () -> assertThat(Waits.BY_CLIENT.get(client)).containsExactly(50, 2_500, 10, 50, 2_500));
      admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(2))).all().get();
      tap.awaitPositions(0, Map.of(0, 3L, 1, 0L));
    }
  }

  /** Notes the fetch wait of each consumer that is made. */
  public static final class Waits implements ConsumerInterceptor<byte[], byte[]> {
    static final Map<Object, List<Object>> BY_CLIENT = new ConcurrentHashMap<>();

    @Override
    public void configure(Map<String, ?> settings) {
      BY_CLIENT
          .computeIfAbsent(settings.get("client.id"), client -> new CopyOnWriteArrayList<>())
          .add(settings.get("fetch.max.wait.ms"));
    }

    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
      return records;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void close() {}
  }

  @Test
  void passesAbortedRecordsWithoutDeliveringThem() throws Exception {
    try (var tap = new Tap(broker, fromStart(0, topic));
        var producer = openTransaction(topic, new ProducerRecord<>(topic, "aborted"))) {
      assertThat(broker.bounds(topic).join().ends()).containsExactly(0L);
      producer.abortTransaction();
      tap.awaitPositions(0, Map.of(0, 2L));
      write("kept");
      tap.awaitValues(0, "kept");
    }
  }

  @Test
  void stopsOnlyTheInputsWhosePositionsAreGone() throws Exception {
    write("a", "b", "c");
    removeRecordsBefore(2);
    try (var tap = new Tap(broker, at(0, 1), at(1, 2), at(2, 9))) {
      Delivery.Gap expired = tap.awaitGap(0);
      assertThat(expired.description()).contains(topic, "offsets 1 to 1 of partition 0");
      assertThat(expired.resumeAt()).isEqualTo(Map.of(0, 2L));
      assertThat(expired.startsAgain()).isFalse();
      Delivery.Gap truncated = tap.awaitGap(2);
      assertThat(truncated.resumeAt()).isEqualTo(Map.of(0, 3L));
      assertThat(truncated.startsAgain()).isTrue();
      tap.awaitValues(1, "c");
      assertThat(tap.values(0)).isEmpty();
    }
  }

  @Test
  void readsAheadByABoundedAmountAndNoticesRetentionOvertakingIt() throws Exception {
    var random = new Random(1);
    byte[] noise = new byte[1 << 20];
    random.nextBytes(noise);
    broker.write(Collections.nCopies(16, new Topics.Outgoing(topic, null, noise))).join();
    try (var tap = new Tap(broker, fromStart(0, topic))) {
      eventually(() -> assertThat(tap.reader.ends(0)).isEqualTo(Map.of(0, 16L)));
      write("last");
      eventually(() -> assertThat(tap.reader.ends(0)).isEqualTo(Map.of(0, 17L)));
      removeRecordsBefore(16);
      assertThat(tap.awaitGap(0).resumeAt()).isEqualTo(Map.of(0, 16L));
      assertThat(tap.values(0).size()).isLessThanOrEqualTo(9);
    }
  }

  @Test
  void goesOnFromAPositionThatABrokerWithoutTopicIdsGave() {
    write("a", "b");
    String unknown = Uuid.ZERO_UUID.toString();
    var from = new Subscription(0, topic, new Start.Earliest(), unknown, Map.of(0, 1L));

    try (var tap = new Tap(broker, from)) {
      tap.awaitValues(0, "b");
    }
  }

  @Test
  void neverTakesANewTopicForTheOldOne() throws Exception {
    write("old");
    Subscription before = at(0, 0);
    try (var tap = new Tap(broker, before)) {
      tap.awaitValues(0, "old");
      deleteTopic();
      broker.ensure(topic, 1, false).join();
      write("new 0", "new 1", "new 2");
      Delivery.Gap gap = tap.awaitGap(0);
      assertThat(gap.topicId())
          .isEqualTo(broker.bounds(topic).join().topicId())
          .isNotEqualTo(before.topicId());
      assertThat(gap.resumeAt()).isEqualTo(Map.of(0, 0L));
      assertThat(gap.startsAgain()).isTrue();
      assertThat(tap.values(0)).containsExactly("old");
    }
    try (var restarted = new Tap(broker, before)) {
      assertThat(restarted.awaitGap(0).description()).contains("deleted and created again");
    }
  }

  @Test
  void waitsForAMissingTopicWhileOthersFlow() {
    String late = kafka.uniqueName("late");
    write("a");
    try (var tap = new Tap(broker, fromStart(0, late), fromStart(1, topic))) {
      tap.awaitTrouble("does not exist");
      tap.awaitValues(1, "a");
      broker.ensure(late, 1, false).join();
      broker.write(Tap.records(late, "b")).join();
      tap.awaitValues(0, "b");
      assertThat(tap.reader.trouble()).isNull();
    }
  }

  @Test
  void reportsAnUnexpectedFailureAsTrouble() {
    try (var odd =
            new KafkaBroker(kafka.bootstrapServers(), Map.of("consumer.max.poll.records", "many"));
        var tap = new Tap(odd, fromStart(0, topic))) {
      tap.awaitTrouble("max.poll.records");
    }
  }

  @Test
  void showsAcknowledgedPositionsToLagTools() {
    write("a", "b");
    String group = kafka.uniqueName("group");
    try (Reader reader = broker.read(group, List.of(fromStart(0, topic)), () -> {})) {
      reader.acknowledge(0, Map.of(0, 2L));
      eventually(
          () ->
              assertThat(
                      admin
                          .listConsumerGroupOffsets(group)
                          .partitionsToOffsetAndMetadata()
                          .get()
                          .values())
                  .extracting(committed -> committed.offset())
                  .containsExactly(2L));
    }
  }

  private Subscription from(int input, Start start) {
    return new Subscription(input, topic, start, null, Map.of());
  }

  private void removeRecordsBefore(long offset) throws Exception {
    admin
        .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(offset)))
        .all()
        .get();
  }
}
