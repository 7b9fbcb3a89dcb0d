package dev.tenon.query.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ingest.node.subscriptions.SubscriptionLimits;
import dev.tenon.ingest.testing.QuietLog;
import dev.tenon.rollup.budget.Quota;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A burst's changes to published rows net out, and nothing else waits for them. */
@ExtendWith(QuietLog.class)
class BurstTest {
  private static final Quota QUOTA = new Quota(50, 1 << 20);
  private static final int STEP_MILLIS = 10;
  private static final int RECORDS_PER_SECOND = (int) QUOTA.rows() * 1_000 / STEP_MILLIS;

  /** Reading, cutting, syncing and publishing take a step or two each. */
  private static final int PROMPT_MILLIS = 6 * STEP_MILLIS;

  @AutoClose
  private final SteppedNode node =
      new SteppedNode(
          SubscriptionLimits.defaults(),
          QUOTA,
          "CREATE STREAM events",
          "CREATE COLLECTION busy WITH (KAFKA_TOPIC='busy') AS SELECT k, COUNT(*) n FROM events GROUP BY k",
          "CREATE TABLE quiet WITH (DEAD_LETTER_TOPIC='letters')",
          "CREATE COLLECTION copy WITH (KAFKA_TOPIC='copy') AS SELECT _key k, v FROM quiet",
          "CREATE STREAM clicks (v INT) WITH (KAFKA_TOPIC='clicks', VALUE_FORMAT='JSON', PARTITIONS=1)",
          "CREATE STREAM relayed WITH (KAFKA_TOPIC='relayed') AS SELECT v FROM clicks");

  @BeforeEach
  void publishARowOfEach() {
    node.deployAll();
    node.send("{'k':0}");
    node.send("quiet", "a", "{'v':0}");
    node.send("quiet", "a", "broken");
    node.send("clicks", "a", "{'v':0}");
    node.settle();
  }

  @Test
  void aShortBurstIsPublishedOnceWhenItEnds() {
    beginBurst(RECORDS_PER_SECOND / 2);

    assertThat(millisUntilRecordIn("busy")).isBetween(400, 500 + PROMPT_MILLIS);
    int published = recordsIn("busy");
    node.settle();
    assertThat(recordsIn("busy")).isEqualTo(published);
  }

  @Test
  void aLongOneIsPublishedEverySecond() {
    beginBurst(3 * RECORDS_PER_SECOND);

    assertThat(millisUntilRecordIn("busy")).isBetween(900, 1_000 + PROMPT_MILLIS);
    assertThat(millisUntilRecordIn("busy")).isBetween(900, 1_000 + PROMPT_MILLIS);
  }

  @Test
  void anotherCollectionDoesNotWait() {
    beginBurst(RECORDS_PER_SECOND);
    node.send("quiet", "a", "{'v':1}");

    assertThat(millisUntilRecordIn("copy")).isLessThanOrEqualTo(PROMPT_MILLIS);
  }

  @Test
  void aQueryDoesNotWait() {
    beginBurst(RECORDS_PER_SECOND);
    node.send("clicks", "a", "{'v':1}");

    assertThat(millisUntilRecordIn("relayed")).isLessThanOrEqualTo(PROMPT_MILLIS);
  }

  @Test
  void aDeadLetterWaitsNoLongerThanUsual() {
    beginBurst(RECORDS_PER_SECOND);
    node.send("quiet", "a", "broken");

    assertThat(millisUntilRecordIn("letters")).isLessThanOrEqualTo(100 + PROMPT_MILLIS);
  }

  @Test
  void aSubscriberToTheBusyRowsDoesNotWait() {
    Mirror mirror = new Mirror(node.engine, "busy");
    node.settle();
    beginBurst(RECORDS_PER_SECOND);
    mirror.readAll();

    assertThat(millisUntil(() -> !mirror.readAll().isEmpty())).isLessThanOrEqualTo(PROMPT_MILLIS);
  }

  /** Goes past the first commit, which is due at once after a quiet time. */
  private void beginBurst(int records) {
    IntStream.range(0, records).forEach(i -> node.send("{'k':0}"));
    millisUntilRecordIn("busy");
  }

  private int millisUntilRecordIn(String topic) {
    int before = recordsIn(topic);
    return millisUntil(() -> recordsIn(topic) > before);
  }

  /** By the node's clock. */
  private int millisUntil(BooleanSupplier condition) {
    int millis = 0;
    for (; !condition.getAsBoolean(); millis += STEP_MILLIS) {
      assertThat(millis).as("time waited").isLessThan(10_000);
      node.pass(Duration.ofMillis(STEP_MILLIS));
      node.engine.step();
      node.runBackground();
    }
    return millis;
  }

  private int recordsIn(String topic) {
    return node.broker.messages(topic).size();
  }
}
