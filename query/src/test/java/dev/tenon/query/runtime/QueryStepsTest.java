package dev.tenon.query.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ingest.node.loop.StepWorkers;
import dev.tenon.ingest.node.subscriptions.SubscriptionLimits;
import dev.tenon.rollup.api.JobStatus;
import dev.tenon.rollup.budget.Quota;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However much waits for a persistent query, one step takes a bounded part of it. */
class QueryStepsTest {
  private final SteppedNode node =
      new SteppedNode(
          SubscriptionLimits.defaults(),
          "CREATE STREAM notes (text STRING) WITH (KAFKA_TOPIC='events', VALUE_FORMAT='JSON', PARTITIONS=1)",
          "CREATE STREAM lengths AS SELECT LEN(text) AS n FROM notes");

  @AfterEach
  void close() {
    node.close();
  }

  @Test
  void aReaderThatHoldsNothingBackIsNotEmptiedIntoMemory() {
    send(5_000, "x".repeat(5_000));
    assertTakesSeveralSteps(5_000);
  }

  @Test
  void slowRecordsEndTheStepEarly() {
    send(100, "x");
    node.tickBy(Duration.ofMillis(10));
    assertTakesSeveralSteps(100);
  }

  @Test
  void outputIsCommittedWhileTheQueryIsStillFarBehind() {
    send(100_000, "x");
    node.pass(Duration.ofMillis(60));
    node.engine.step();
    long cuts = node.cuts();

    for (int step = 0; step < 5; step++) {
      node.runBackground();
      node.pass(Duration.ofMillis(100));
      node.engine.step();
    }
    assertThat(recordsRead()).isLessThan(50_000);
    assertThat(node.cuts()).isGreaterThan(cuts);
  }

  /** Turns start short, so it takes many small rows until runs are long, and shared. */
  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void rowsThatSuddenlyBecomeHugeEndTheStepWithinARun(int threads) {
    int small = 30_000;
    int all = small + 2_000;
    try (StepWorkers workers = new StepWorkers(threads);
        SteppedNode padding =
            readingSizes(
                workers,
                "CREATE STREAM padded WITH (KAFKA_TOPIC='padded') AS SELECT k, LPAD('', n, 'x') AS text FROM sizes")) {
      List<String> keys = IntStream.range(0, all).mapToObj(i -> "k" + i).toList();
      for (int i = 0; i < all; i++) {
        padding.send("sizes", keys.get(i), i < small ? "{'n':1}" : "{'n':10000}");
      }

      for (long position = 0, steps = 1; position < all; steps++) {
        if (position > small && steps % 8 == 0) {
          padding.restart();
          position = positionOf(padding);
        }
        long before = Math.max(small, position);
        padding.pass(Duration.ofMillis(100));
        padding.engine.step();
        padding.runBackground();
        position = positionOf(padding);
        // About a hundred fill the quota.
        assertThat(position - before).isLessThan(150);
      }
      padding.settle();

      assertThat(keysOf(padding, "padded")).isEqualTo(keys);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void resultsThatBecomeHugeAfterAJoinWaitForLaterSteps(int threads) {
    int small = 30_000;
    int all = small + 1_200;
    try (StepWorkers workers = new StepWorkers(threads);
        SteppedNode padding =
            readingSizes(
                workers,
                "CREATE TABLE pads (k STRING PRIMARY KEY, pad STRING) WITH (KAFKA_TOPIC='pads', VALUE_FORMAT='JSON', PARTITIONS=1)",
                "CREATE STREAM padded WITH (KAFKA_TOPIC='padded') AS SELECT s.k, LPAD('', s.n, IFNULL(p.pad, 'x')) AS text FROM sizes s LEFT JOIN pads p ON s.k = p.k")) {
      List<String> keys = IntStream.range(0, all).mapToObj(i -> "k" + i).toList();
      for (int i = 0; i < all; i++) {
        padding.send("sizes", keys.get(i), i < small ? "{'n':1}" : "{'n':30000}");
      }

      for (int published = 0, steps = 1; published < all; steps++) {
        if (published > small + 100 && steps % 16 == 0) {
          padding.restart();
        }
        padding.pass(Duration.ofMillis(300));
        padding.engine.step();
        assertThat(steps).isLessThan(2_000);
        assertThat(padding.engine.monitor().status())
            .allSatisfy(job -> assertThat(job.unpublishedBytes()).isLessThan(8 << 20));
        padding.runBackground();
        published = padding.broker.messages("padded").size();
      }
      padding.settle();

      assertThat(keysOf(padding, "padded")).isEqualTo(keys);
    }
  }

  private static SteppedNode readingSizes(StepWorkers workers, String... statements) {
    String sizes =
        "CREATE STREAM sizes (k STRING KEY, n INT) WITH (KAFKA_TOPIC='sizes', VALUE_FORMAT='JSON', PARTITIONS=1)";
    SteppedNode started =
        new SteppedNode(
            SubscriptionLimits.defaults(),
            new Quota(4_096, 1 << 20),
            workers,
            Stream.concat(Stream.of(sizes), Stream.of(statements)).toArray(String[]::new));
    started.deployAll();
    return started;
  }

  private static List<String> keysOf(SteppedNode writing, String topic) {
    return writing.broker.messages(topic).stream().map(it -> new String(it.key(), UTF_8)).toList();
  }

  private static long positionOf(SteppedNode reading) {
    return reading.engine.monitor().status().get(0).inputs().get(0).partitions().stream()
        .mapToLong(JobStatus.PartitionStatus::position)
        .sum();
  }

  private void send(int records, String text) {
    IntStream.range(0, records).forEach(i -> node.send("{'text':'" + text + "'}"));
  }

  private void assertTakesSeveralSteps(long records) {
    node.engine.step();
    assertThat(recordsRead()).isBetween(1L, records / 2);
    node.settle();
    assertThat(recordsRead()).isEqualTo(records);
  }

  private long recordsRead() {
    return node.engine.monitor().status().get(0).inputs().get(0).records();
  }
}
