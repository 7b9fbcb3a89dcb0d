package dev.tenon.query.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ingest.node.subscriptions.SubscriptionLimits;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.store.map.EntryTable;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** One record that sets off much work: no step does more than its quota, and others go on. */
class SlicesTest {
  private static final int CHILDREN = 1_000;
  private static final Quota QUOTA = new Quota(10, 64 << 10);
  private static final Quota MANY_ROWS = new Quota(500, QUOTA.bytes());

  /** A stage makes four results for each record of its quota, and finishes the update it is at. */
  private static final int MOST_RESULTS = 42;

  private static final String TABLES = "CREATE TABLE p; CREATE TABLE c; CREATE TABLE other";
  private static final String JOIN =
      "CREATE COLLECTION j AS SELECT c._key id, c.p, p.name FROM c JOIN p ON c.p = p._key";

  @AutoClose private SteppedNode node;

  private void start(String statements) {
    start(QUOTA, statements);
  }

  private void start(Quota quota, String statements) {
    String[] each = statements.split(";");
    node = new SteppedNode(SubscriptionLimits.defaults(), quota, each);
    node.deployAll();
  }

  private void sendFamily(String parentName) {
    node.send("p", "big", "{'name':'" + parentName + "'}");
    node.send("p", "small", "{'name':'other'}");
    IntStream.range(0, CHILDREN).forEach(i -> node.send("c", "c" + i, "{'p':'big'}"));
    node.settle();
  }

  /** Steps until the figure has reached its goal, and returns the most that one step added. */
  private long largestStep(LongSupplier figure, long goal) {
    long largest = 0;
    for (long before = figure.getAsLong(), steps = 0; before != goal; steps++) {
      assertThat(steps).as("steps taken").isLessThan(10_000);
      node.pass(Duration.ofSeconds(1));
      node.engine.step();
      node.runBackground();
      long after = figure.getAsLong();
      largest = Math.max(largest, after - before);
      before = after;
    }
    return largest;
  }

  private long rowsNamed(String name) {
    return node.rows("j").values().stream()
        .filter(row -> row.get("name").toString().equals(name))
        .count();
  }

  @Test
  void aParentsChangeReachesItsChildrenInSlices() {
    start(TABLES + ";" + JOIN);
    sendFamily("old");
    node.send("p", "big", "{'name':'new'}");

    assertThat(largestStep(() -> rowsNamed("new"), CHILDREN)).isBetween(1L, (long) MOST_RESULTS);
  }

  @Test
  void aRecordKeyIsKeptWhenARowThatIsTooLargeSplitsItsBatch() {
    start(new Quota(500, 1L << 30), "CREATE TABLE t WITH (PRIMARY_KEY='id', PARTITIONS=1)");
    node.send("t", "first", "{'id':1}");
    node.settle();
    node.send("t", "second", "{'id':1}");
    node.send("t", "first", "{'id':1}");
    node.send("t", "k".repeat(EntryTable.MAX_VALUE_BYTES), "{'id':1}");
    node.settle();
    assertThat(node.rows("t")).hasSize(1);

    node.send("t", "first", null);
    node.settle();

    assertThat(node.rows("t")).isEmpty();
  }

  @Test
  void wideRowsMakeShorterSlices() {
    String wide = "w".repeat(20_000);
    start(TABLES + ";" + JOIN);
    sendFamily("old");
    node.send("p", "big", "{'name':'" + wide + "'}");

    assertThat(largestStep(() -> rowsNamed(wide), CHILDREN)).isBetween(1L, 4L);
  }

  @Test
  void tablesStayFreshMeanwhileAndNoChildIsEverMissing() {
    start(TABLES + ";" + JOIN);
    sendFamily("old");
    node.send("p", "big", "{'name':'new'}");
    node.engine.step();
    node.send("c", "c7", "{'p':'small'}");
    node.send("other", "a", "{}");
    node.engine.step();

    assertThat(node.rows("other")).hasSize(1);
    assertThat(node.rows("c").get(Key.of(TextValue.of("c7"))).get("p")).hasToString("small");
    assertThat(rowsNamed("new")).isLessThan(CHILDREN / 2);
    largestStep(
        () -> {
          assertThat(node.rows("j")).hasSize(CHILDREN);
          return rowsNamed("other");
        },
        1);
    assertThat(rowsNamed("new")).isEqualTo(CHILDREN - 1);
  }

  @Test
  void manyMeetManyInSlicesEvenIfTheRowsAreEqual() {
    start(
        TABLES
            + ";CREATE COLLECTION a AS SELECT k FROM p;CREATE COLLECTION b AS SELECT k FROM c"
            + ";CREATE COLLECTION m AS SELECT COUNT(*) n FROM a JOIN b ON a.k = b.k");
    IntStream.range(0, 60).forEach(i -> node.send("p", "p" + i, "{'k':1}"));
    node.settle();
    IntStream.range(0, 60).forEach(i -> node.send("c", "c" + i, "{'k':1}"));

    LongSupplier pairs =
        () -> ((IntValue) node.rows("m").values().iterator().next().get("n")).value();
    assertThat(largestStep(pairs, 60 * 60)).isBetween(1L, (long) MOST_RESULTS);
  }

  @Test
  void aQuerysForeignKeyJoinIsSlicedToo() {
    start(
        """
        CREATE TABLE p (id STRING PRIMARY KEY, name STRING) WITH (KAFKA_TOPIC='p', VALUE_FORMAT='JSON', PARTITIONS=1);
        CREATE TABLE c (id STRING PRIMARY KEY, p STRING) WITH (KAFKA_TOPIC='c', VALUE_FORMAT='JSON', PARTITIONS=1);
        CREATE TABLE j AS SELECT c.id, p.name FROM c JOIN p ON c.p = p.id\
        """);
    sendFamily("old");
    long before = node.broker.messages("J").size();
    node.send("p", "big", "{'name':'new'}");

    assertIsPublishedInSlices("J", before + CHILDREN);
  }

  @Test
  void windowsCloseInSlices() {
    start(
        """
        CREATE STREAM c (id STRING KEY, p STRING) WITH (KAFKA_TOPIC='c', VALUE_FORMAT='JSON', PARTITIONS=1);
        CREATE TABLE j AS SELECT id, COUNT(*) n FROM c WINDOW TUMBLING (SIZE 1 DAY, GRACE PERIOD 0 SECONDS)
        GROUP BY id EMIT FINAL\
        """);
    IntStream.range(0, CHILDREN).forEach(i -> node.send("c", "c" + i, "{}"));
    node.settle();
    node.pass(Duration.ofDays(1));
    node.send("c", "late", "{}");

    assertIsPublishedInSlices("J", CHILDREN);
  }

  @Test
  void aRecordMeetsAWindowOfPartnersInSlices() {
    start(
        """
        CREATE STREAM p (id STRING KEY, name STRING) WITH (KAFKA_TOPIC='p', VALUE_FORMAT='JSON', PARTITIONS=1);
        CREATE STREAM c (id STRING KEY, n INT) WITH (KAFKA_TOPIC='c', VALUE_FORMAT='JSON', PARTITIONS=1);
        CREATE STREAM j AS SELECT c.id, c.n FROM c JOIN p WITHIN 1 DAY GRACE PERIOD 1 DAY ON c.id = p.id\
        """);
    IntStream.range(0, CHILDREN).forEach(i -> node.send("c", "big", "{'n':" + i + "}"));
    node.settle();
    node.send("p", "big", "{}");

    assertIsPublishedInSlices("J", CHILDREN);
  }

  @Test
  void aMessageOfManyDocumentsIsMergedInSlices() {
    start("CREATE STREAM events;CREATE COLLECTION m AS SELECT COUNT(*) n FROM events");
    IntStream.range(0, 5).forEach(i -> node.send("{}"));
    node.settle();

    node.send("{}");
    node.send("[" + "{},".repeat(CHILDREN - 1) + "{}]");
    node.send("{}");

    LongSupplier count =
        () -> ((IntValue) node.rows("m").values().iterator().next().get("n")).value();
    assertThat(largestStep(count, CHILDREN + 7)).isBetween(1L, 2 * QUOTA.rows());
  }

  @Test
  void aTakeoverLetsOtherJobsGoOnAndCommitsNothingHalfDone() {
    node =
        new SteppedNode(
            SubscriptionLimits.defaults(),
            QUOTA,
            "CREATE TABLE c",
            "CREATE TABLE other",
            "CREATE COLLECTION v WITH (KAFKA_TOPIC='v') AS SELECT _key id, 'old' name FROM c",
            "CREATE COLLECTION j AS SELECT id, name FROM v",
            "CREATE OR REPLACE COLLECTION v WITH (KAFKA_TOPIC='v') AS SELECT _key id, 'new' name FROM c");
    IntStream.range(0, CHILDREN).forEach(i -> node.send("c", "c" + i, "{}"));
    node.deployAllButTheLast();

    node.deployNext();
    while (rowsNamed("new") == 0) {
      node.engine.step();
      node.runBackground();
    }
    node.send("other", "a", "{}");
    node.send("c", "c7", null);
    node.engine.step();

    assertThat(node.rows("other")).hasSize(1);
    LongSupplier replaced =
        () -> {
          long count = rowsNamed("new");
          if (rowsNamed("old") > 0) {
            assertThat(node.broker.messages("v")).hasSize(CHILDREN);
          }
          return count;
        };
    assertThat(largestStep(() -> replaced.getAsLong() + CHILDREN - node.rows("j").size(), CHILDREN))
        .isBetween(1L, CHILDREN / 10L);
    node.settle();
    assertThat(rowsNamed("new")).isEqualTo(CHILDREN - 1);
    assertThat(node.broker.messages("v")).hasSize(2 * CHILDREN);
  }

  /** A commit takes a few steps, and publishes what they made. */
  private void assertIsPublishedInSlices(String topic, long records) {
    assertThat(largestStep(() -> node.broker.messages(topic).size(), records))
        .isBetween(1L, 6L * MOST_RESULTS);
    node.settle();
    assertThat(node.broker.messages(topic)).hasSize((int) records);
  }

  @Test
  void manyPatchesOfOneRowAreSliced() {
    start(MANY_ROWS, "CREATE TABLE t WITH (UPDATES='patch')");
    IntStream.range(0, 300).forEach(i -> node.send("t", "k", "{'f" + i + "':" + i + "}"));
    LongSupplier fields =
        () -> node.rows("t").values().stream().mapToLong(row -> row.toMap().size()).sum();

    assertThat(largestStep(fields, 300)).isBetween(1L, 30L);
  }

  @Test
  void aRecordKeyStillStandsForARowWhoseWritesWereSliced() {
    start(MANY_ROWS, "CREATE TABLE t WITH (PRIMARY_KEY='id', UPDATES='patch')");
    for (int i = 0; i <= 100; i++) {
      node.send("t", i % 100 == 0 ? "current" : "k" + i, "{'id':1,'f" + i + "':0}");
    }
    node.settle();

    node.send("t", "k50", null);
    node.settle();
    assertThat(node.rows("t")).hasSize(1);
    node.send("t", "current", null);
    node.settle();
    assertThat(node.rows("t")).isEmpty();
  }

  @Test
  void vacuumWaitsUntilADeleteHasReachedEveryChild() {
    start(TABLES + ";" + JOIN);
    sendFamily("secret");
    node.send("p", "big", null);
    node.engine.step();

    CompletableFuture<Void> vacuum = node.engine.storage().vacuum();
    largestStep(() -> vacuum.isDone() ? 1 : 0, 1);

    assertThat(vacuum).isCompleted();
    assertThat(rowsNamed("secret")).isZero();
  }
}
