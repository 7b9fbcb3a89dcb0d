package dev.tenon.query.laws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tenon.ingest.node.NodeOptions;
import dev.tenon.ingest.node.jobs.CrashLog;
import dev.tenon.ingest.testing.QuietLog;
import dev.tenon.ingest.testing.StockBroker;
import dev.tenon.query.database.Database;
import dev.tenon.query.runtime.TableHistory;
import dev.tenon.query.testing.TestDatabase;
import dev.tenon.rollup.api.Engine;
import dev.tenon.rollup.api.JobStatus;
import dev.tenon.rollup.api.Relation;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.testing.Dice;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A cluster whose memory is full, and one with a job that ends its nodes. */
@Tag("full")
@ExtendWith(QuietLog.class)
class ClusterLimitsIT {
  private static final int LIMIT_BYTES = 8 << 20;
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  @TempDir static Path folder;
  private static StockBroker broker;
  private final Dice dice = Dice.of(Dice.seeds(1).sum());
  @AutoClose private RunningCluster cluster;

  @BeforeAll
  static void startBroker() throws Exception {
    broker = new StockBroker(folder.resolve("kafka"));
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  private void start(String name, Function<CrashLog, InstantSource> clocks) {
    cluster =
        new RunningCluster(
            broker.bootstrapServers(),
            name,
            2,
            folder.resolve(name),
            (usual, crashes) ->
                new NodeOptions(1, LIMIT_BYTES, Long.MAX_VALUE, clocks.apply(crashes))
                    .with(new Quota(4_096, 512 << 10)));
  }

  @Test
  void theStateStopsNearItsLimitAndDeletesLiftThePause() {
    start("limit", crashes -> InstantSource.system());
    cluster.run(
        "CREATE TABLE t WITH (PRIMARY_KEY='id', PARTITIONS=2); CREATE COLLECTION c AS SELECT id, padding FROM t",
        dice);
    cluster.settle(engine());
    String padding = "x".repeat(4_000);
    sendToAll(10_000, id -> "{'id':" + id + ",'padding':'" + padding + "'}");
    awaitPause("t");

    Key erased;
    try (Relation table = database().open("t")) {
      DocumentRow row = table.scan(null, 1).rows().get(0);
      erased = row.id();
      database().deleter("t").erase(row);
    }
    database().awaitDeletes("t").join();
    assertThat(keysOf("t")).isNotEmpty().doesNotContain(erased);
    await().atMost(PATIENCE).until(() -> !keysOf("c").contains(erased));
    // Each node has a copy of every partition.
    assertThat(engine().monitor().status().stream().mapToLong(JobStatus::stateBytes).sum())
        .isLessThan(LIMIT_BYTES + (4 << 20));

    sendToAll(9_999, id -> null);
    cluster.settle(engine());
    assertThat(keysOf("c")).containsExactly(Key.of(new IntValue(9_999)));
  }

  @Test
  void deletesAreReadAgainIfThePauseHasLiftedUnseen() {
    // The clock holds the scout, which has passed the deletes, until their rows have filled memory.
    AtomicReference<CompletableFuture<Void>> hold = new AtomicReference<>();
    start(
        "unseen",
        crashes ->
            () -> {
              if (hold.get() != null
                  && isIn(frame -> frame.getClassName().endsWith("DeleteScouts"))) {
                hold.getAndSet(null).join();
              }
              return Instant.now();
            });
    cluster.run(
        "CREATE TABLE t WITH (PARTITIONS=2); CREATE TABLE ballast WITH (PARTITIONS=1)", dice);
    cluster.settle(engine());
    fillBallast();
    sendToAll(4_000, id -> "{'padding':'" + "x".repeat(4_000) + "'}");
    sendToAll(3_999, id -> null);
    List.of("t", "ballast").forEach(table -> database().awaitDeletes(table).join());

    CompletableFuture<Void> release = new CompletableFuture<>();
    try {
      hold.set(release);
      cluster.send(List.of(sent("t", 0, "later", "{}", Map.of())));
      await().atMost(PATIENCE).until(() -> hold.get() == null);
      cluster.run("DROP TABLE ballast", dice);
      await().atMost(PATIENCE).until(() -> status("t").rows() > 0);
      awaitPause("t");
    } finally {
      release.complete(null);
    }

    cluster.settle(engine());
    assertThat(keysOf("t")).hasSize(2);
  }

  private void fillBallast() {
    String part = "{'padding':'" + "x".repeat(LIMIT_BYTES / 16) + "'}";
    IntStream.range(0, 20)
        .forEach(key -> cluster.send(List.of(sent("ballast", 0, "" + key, part, Map.of()))));
    awaitPause("ballast");
  }

  @Test
  void aFanOutThatDoesNotFitStops() {
    start("fanout", crashes -> InstantSource.system());
    cluster.run(
        "CREATE TABLE p WITH (PARTITIONS=1); CREATE TABLE t WITH (PARTITIONS=2); CREATE COLLECTION j AS SELECT t._key id, p.name FROM t JOIN p ON t.p = p._key",
        dice);
    sendToAll(2_000, id -> "{'p':'big'}");
    cluster.settle(engine());

    cluster.send(List.of(sent("p", 0, "big", "{'name':'" + "x".repeat(50_000) + "'}", Map.of())));
    awaitPause("j");
    sendToAll(1, id -> null);
    database().awaitDeletes("t").join();

    assertThat(keysOf("t")).hasSize(1_999);
    assertThat(status("j").rows()).isLessThan(1_000);
    cluster.run("DROP COLLECTION j", dice);
    cluster.settle(engine());
  }

  private void sendToAll(int rows, IntFunction<String> value) {
    cluster.send(
        IntStream.range(0, rows)
            .mapToObj(id -> sent("t", id % 2, "k" + id, value.apply(id), Map.of()))
            .toList());
  }

  @Test
  void everyKindOfDeleteIsAppliedEarlyAndChangesNoFinalRow() {
    start("kinds", crashes -> InstantSource.system());
    try (TestDatabase free = new TestDatabase()) {
      Map<String, TableHistory> tables = new TreeMap<>();
      for (int i = 0; i < 5; i++) {
        TableHistory history = new TableHistory(dice, false);
        tables.put("t" + i, history);
        String create = "CREATE TABLE t%d WITH (%s)".formatted(i, history.options());
        free.run(create);
        cluster.run(create, dice);
      }
      cluster.run("CREATE TABLE ballast WITH (PARTITIONS=1)", dice);
      send(tables, free);
      cluster.settle(engine());
      fillBallast();

      send(tables, free);
      tables.forEach(
          (table, history) -> {
            database().awaitDeletes(table).join();
            free.catchUp(table);
            assertThat(keysOf(table))
                .as(history.options())
                .isSubsetOf(rowsOf(free.database(), table).keySet());
          });

      cluster.run("DROP TABLE ballast", dice);
      cluster.settle(engine());
      tables.forEach(
          (table, history) ->
              assertThat(rowsOf(database(), table))
                  .as(history.options())
                  .isEqualTo(rowsOf(free.database(), table)));
    }
  }

  private void send(Map<String, TableHistory> tables, TestDatabase free) {
    List<Subject.Source.Sent> all = new ArrayList<>();
    tables.forEach(
        (table, history) -> {
          for (int i = 0; i < 20; i++) {
            for (TableHistory.Sent record : history.next()) {
              free.send(table, 0, record.key(), record.value(), record.headers());
              all.add(sent(table, 0, record.key(), record.value(), record.headers()));
            }
          }
        });
    cluster.send(all);
  }

  @Test
  void aJobThatEndsItsNodesTwiceIsQuarantinedAndStillServed() {
    // The clock stands in for the heap's watchdog: a job's threads read it in the middle of work.
    AtomicBoolean isFatal = new AtomicBoolean();
    AtomicReference<CrashLog> crashed = new AtomicReference<>();
    start(
        "crashes",
        crashes ->
            () -> {
              if (isFatal.get() && isIn(frame -> frame.getMethodName().equals("process"))) {
                crashes.noteCrash();
                crashed.set(crashes);
                isFatal.set(false);
              }
              return Instant.now();
            });
    cluster.run("CREATE TABLE t WITH (PARTITIONS=2); CREATE TABLE other WITH (PARTITIONS=1)", dice);
    long jobId = status("t").job().id();
    // The partition moves to the other node, so it may take three crashes for one to have had two.
    for (int count = 0; count == 0 || !crashed.get().isQuarantined(jobId); count++) {
      assertThat(count).isLessThan(3);
      cluster.settle(engine());
      isFatal.set(true);
      cluster.send(List.of(sent("t", 0, "k", "{}", Map.of())));
      await().atMost(PATIENCE).untilFalse(isFatal);
      cluster.members().stream()
          .filter(member -> member.crashes().equals(crashed.get()))
          .forEach(cluster::restart);
    }

    await()
        .atMost(PATIENCE)
        .until(
            () ->
                cluster.members().stream()
                        .flatMap(member -> member.engine().monitor().ownStatus().stream())
                        .filter(
                            status -> String.valueOf(status.stallReason()).contains("quarantined"))
                        .count()
                    == 2);
    cluster.send(
        List.of(sent("t", 0, "later", "{}", Map.of()), sent("other", 0, "k", "{}", Map.of())));
    engine().progress().awaitFresh(List.of(status("other").job().id()), PATIENCE).join();
    await()
        .atMost(PATIENCE)
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(keysOf("t")).hasSize(1));
    assertThat(status("t").stallReason()).contains("quarantined", "RESUME t;");

    cluster.run("RESUME t", dice);
    cluster.settle(engine());
    assertThat(keysOf("t")).hasSize(2);
  }

  private static boolean isIn(Predicate<StackWalker.StackFrame> caller) {
    return StackWalker.getInstance().walk(frames -> frames.anyMatch(caller));
  }

  private static Subject.Source.Sent sent(
      String topic, int partition, String key, String value, Map<String, String> headers) {
    return new Subject.Source.Sent(
        topic,
        partition,
        key == null ? null : key.replace('\'', '"'),
        value == null ? null : value.replace('\'', '"'),
        System.currentTimeMillis(),
        headers);
  }

  private void awaitPause(String table) {
    await()
        .atMost(PATIENCE)
        .untilAsserted(() -> assertThat(status(table).stallReason()).contains("max-state-memory"));
  }

  private JobStatus status(String name) {
    return engine().monitor().status().stream()
        .filter(status -> status.job().name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private Set<Key> keysOf(String name) {
    return rowsOf(database(), name).keySet();
  }

  private static Map<Key, Document> rowsOf(Database database, String name) {
    Map<Key, Document> rows = new HashMap<>();
    try (Relation relation = database.open(name)) {
      Key cursor = null;
      do {
        Relation.Page page = relation.scan(cursor, 100);
        page.rows().forEach(row -> rows.put(row.id(), row.document()));
        cursor = page.next();
      } while (cursor != null);
    }
    return rows;
  }

  private Database database() {
    return cluster.members().get(0).database();
  }

  private Engine engine() {
    return database().engine();
  }
}
