package dev.tenon.query.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tenon.ingest.node.NodeOptions;
import dev.tenon.ingest.testing.QuietLog;
import dev.tenon.query.database.QueryLimits;
import dev.tenon.query.testing.TestDatabase;
import dev.tenon.rollup.api.Relation;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.store.Backing;
import dev.tenon.rollup.store.Store;
import dev.tenon.rollup.store.disk.SimulatedDisk;
import dev.tenon.rollup.testing.Dice;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The same records go to two nodes, and the memory of one is full for a part of the time. */
@ExtendWith(QuietLog.class)
class EarlyDeletesTest {
  private static final int TABLES = 30;
  private static final int LIMIT_BYTES = 1 << 20;

  private final SimulatedDisk disk = new SimulatedDisk(0);

  @AutoClose private final TestDatabase free = new TestDatabase();

  @AutoClose
  private final TestDatabase paused =
      new TestDatabase(
          () -> Store.open(disk, Backing.HEAP),
          QueryLimits.DEFAULT,
          new NodeOptions(2, LIMIT_BYTES, 64 << 20, InstantSource.system()));

  private final Map<String, TableHistory> tables = new LinkedHashMap<>();
  private final Map<String, List<Object>> sent = new HashMap<>();

  static LongStream seeds() {
    return Dice.seeds(4);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aPauseChangesNoFinalRow(long seed) {
    Dice dice = Dice.of(seed);
    createTables(dice, true);
    for (int pauses = 0; pauses < 3; pauses++) {
      send(dice, 20);
      fillMemory();
      send(dice, 10);
      if (dice.oneIn(2)) {
        paused.restart();
      }
      send(dice, 10);
      paused.run("DROP TABLE ballast");

      for (String table : tables.keySet()) {
        assertThat(paused.scan(table))
            .as(story(table))
            .containsExactlyInAnyOrderElementsOf(free.scan(table));
        assertThat(paused.scan(table + "_sum"))
            .as(story(table))
            .isEqualTo(free.scan(table + "_sum"));
      }
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void whereNoKeyChangesNoDeletedRowOutlastsThePause(long seed) {
    Dice dice = Dice.of(seed);
    createTables(dice, false);
    send(dice, 20);
    fillMemory();
    send(dice, 20);

    for (String table : tables.keySet()) {
      free.catchUp(table);
      assertThat(keysOf(paused, table)).as(story(table)).isSubsetOf(keysOf(free, table));
    }
  }

  @Test
  void vacuumReadsTheDeletesFirstAndNamesOneThatMustWait() {
    paused.run("CREATE TABLE t0 WITH (PRIMARY_KEY='id', UPDATES='patch', PARTITIONS=1)");
    paused.send("t0", "a", "{'id':1}");
    paused.send("t0", "b", "{'id':2}");
    paused.catchUp("t0");
    fillMemory();

    paused.send("t0", "a", null);
    paused.run("VACUUM");
    assertThat(paused.row("t0", 1)).isNull();

    paused.send("t0", "c", "{'id':2}");
    paused.send("t0", "c", null);
    paused.assertRefused("VACUUM", ErrorCode.NOT_FRESH, "partition 0, offset 4 of t0 waits");
  }

  @Test
  void rowsThatBypassedTheRecordKeysAreDeletedEarlyAndMayComeBack() {
    paused.run("CREATE TABLE t0 WITH (PRIMARY_KEY='id', PARTITIONS=1)");
    // The first rows reach every shard of the record keys, which opens the bypass.
    for (IntStream ids : List.of(IntStream.range(10, 400), IntStream.of(1, 2, 3))) {
      ids.forEach(id -> paused.send("t0", "" + id, "{'id':" + id + "}"));
      paused.catchUp("t0");
    }
    fillMemory();
    paused.send("t0", "1", null);
    paused.send("t0", "2", null);
    paused.send("t0", "2", "{'id':2}");
    paused.send("t0", "3", "{'id':4}");
    paused.send("t0", "3", null);
    paused.database().awaitDeletes("t0").join();
    assertThat(paused.row("t0", 1)).isNull();
    assertThat(paused.row("t0", 2)).isNull();

    paused.restart();
    paused.run("DROP TABLE ballast");

    assertThat(paused.rows("SELECT id FROM t0 WHERE id < 10 ORDER BY id"))
        .containsExactly("2", "3");
  }

  @Test
  void aTombstoneFindsTheRowThatAWaitingRecordGaveItsKey() {
    paused.run("CREATE TABLE t0 WITH (PRIMARY_KEY='id', PARTITIONS=1)");
    IntStream.of(1, 2, 3).forEach(id -> paused.send("t0", "k" + id, "{'id':" + id + "}"));
    paused.catchUp("t0");
    fillMemory();
    paused.send("t0", "k1", "{'id':2}");
    paused.send("t0", "k1", null);
    paused.run("VACUUM");
    paused.send("t0", "a", "{'id':3}");
    paused.send("t0", "b", "{'id':3}");
    paused.send("t0", "a", null);
    paused.database().awaitDeletes("t0").join();

    assertThat(keysOf(paused, "t0")).map(Key::toString).containsExactlyInAnyOrder("[1]", "[3]");
  }

  @ParameterizedTest
  @CsvSource({
    "id,kept",
    "id,__debezium_unavailable_value",
    "code,kept",
    "code,__debezium_unavailable_value"
  })
  void aRowIsDeletedBehindAWaitingChangeOfItsKey(String primaryKey, String big) {
    String event = "{'op':'%s','%s':{'id':%d,'code':%d,'big':'%s'},'source':{'lsn':%d}}";
    paused.run(
        "CREATE TABLE t0 WITH (ENVELOPE='debezium', PRIMARY_KEY='"
            + primaryKey
            + "', PARTITIONS=1)");
    paused.send("t0", "{'id':1}", event.formatted("c", "after", 1, 1, "kept", 1));
    paused.catchUp("t0");
    fillMemory();
    int id = primaryKey.equals("id") ? 2 : 1;
    if (id == 2) {
      paused.send(
          "t0",
          0,
          "{'id':1}",
          event.formatted("d", "before", 1, 1, "", 2),
          Map.of("__debezium.newkey", "x"));
      paused.send("t0", "{'id':1}", null);
      paused.send(
          "t0",
          0,
          "{'id':2}",
          event.formatted("c", "after", 2, 2, big, 2),
          Map.of("__debezium.oldkey", "x"));
    } else {
      paused.send("t0", "{'id':1}", event.formatted("u", "after", 1, 2, big, 2));
    }
    paused.database().awaitDeletes("t0").join();
    assertThat(paused.row("t0", 1)).isNotNull();

    paused.send("t0", "{'id':" + id + "}", event.formatted("d", "before", id, 2, "", 3));
    if (big.equals("kept")) {
      paused.run("VACUUM");
    } else {
      paused.assertRefused("VACUUM", ErrorCode.NOT_FRESH, "waits for earlier records");
    }
    assertThat(paused.row("t0", 1)).isNull();
  }

  @Test
  void anErasedRowGoesAtOnceAndStillGivesItsColumnsToAWaitingChangeOfItsKey() {
    String event = "{'op':'%s','after':{'id':1,'code':%d,'big':'%s'},'source':{'lsn':%2$d}}";
    paused.run("CREATE TABLE t0 WITH (ENVELOPE='debezium', PRIMARY_KEY='code', PARTITIONS=1)");
    paused.send("t0", "{'id':1}", event.formatted("c", 1, "kept"));
    paused.catchUp("t0");
    fillMemory();
    paused.send("t0", "{'id':1}", event.formatted("u", 2, "__debezium_unavailable_value"));
    paused.send("t0", 0, null, null, Map.of("tenon.row:code", "[1]"));
    paused.database().awaitDeletes("t0").join();
    assertThat(paused.row("t0", 1)).isNull();

    paused.run("DROP TABLE ballast");
    assertThat(paused.rows("SELECT code, big FROM t0")).containsExactly("2 kept");
  }

  @Test
  void aLoneTombstoneCountsAfterTheDeleteOfAnotherSourceRowWithItsPrimaryKey() {
    free.run("CREATE TABLE t WITH (ENVELOPE='debezium', PRIMARY_KEY='code', PARTITIONS=1)");
    free.send("t", "{'id':1}", "{'op':'c','after':{'id':1,'code':7}}");
    free.send("t", "{'id':2}", "{'op':'c','after':{'id':2,'code':7}}");
    free.send("t", "{'id':2}", "{'op':'d','before':{'id':2,'code':7}}");
    free.send("t", "{'id':1}", null);

    assertThat(free.scan("t")).isEmpty();
  }

  @Test
  void aSoftDeleteDoesNotHideAnotherSourceRowForGood() {
    String event = "{'op':'%s','after':{'id':%d,'code':%d,'gone':%b},'source':{'lsn':%d}}";
    paused.run(
        "CREATE TABLE t0 WITH (ENVELOPE='debezium', PRIMARY_KEY='code', DELETE_WHEN='gone', PARTITIONS=1)");
    paused.send("t0", "{'id':1}", event.formatted("c", 1, 7, false, 1));
    paused.send("t0", "{'id':2}", event.formatted("c", 2, 7, false, 2));
    paused.catchUp("t0");
    fillMemory();
    paused.send("t0", "{'id':2}", event.formatted("u", 2, 7, true, 3));
    paused.send("t0", "{'id':2}", event.formatted("u", 2, 8, false, 4));
    paused.database().awaitDeletes("t0").join();
    paused.run("DROP TABLE ballast");

    assertThat(paused.rows("SELECT id, code FROM t0 ORDER BY id")).containsExactly("1 7", "2 8");
  }

  @Test
  void withoutDeleteMemoryASoftDeletedRowIsForgottenWithinItsBatch() {
    String event = "{'op':'u','after':{'id':%d,'gone':%b,'big':'%s'},'source':{'lsn':%d}}";
    free.run("CREATE STREAM events WITH (KAFKA_TOPIC='events', PARTITIONS=1)");
    free.send("events", "{'id':1}", event.formatted(1, true, "old", 1));
    free.send("events", "{'id':1}", event.formatted(1, false, "__debezium_unavailable_value", 2));
    free.send("events", "{'id':2}", event.formatted(2, true, "new", 4));
    free.send("events", "{'id':2}", event.formatted(2, false, "replayed", 3));
    free.run(
        "CREATE TABLE t WITH (KAFKA_TOPIC='events', ENVELOPE='debezium', DELETE_WHEN='gone', DELETE_MEMORY='0 seconds')");

    assertThat(free.scan("t"))
        .containsExactlyInAnyOrder(
            "{'id':1,'gone':false}", "{'id':2,'gone':false,'big':'replayed'}");
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void patchesOnASharedPrimaryKeyGiveTheSameRowsInOneBatchAsOneByOne(long seed) {
    Dice dice = Dice.of(seed);
    for (int i = 0; i < 5; i++) {
      TableHistory history;
      do {
        history = new TableHistory(dice, true);
      } while (!history.options().matches(".*debezium.*'code'.*patch.*"));
      String table = "t" + i;
      tables.put(table, history);
      free.run("CREATE TABLE %s WITH (KAFKA_TOPIC='%1$s', %s)".formatted(table, history.options()));
      for (int change = 0; change < 40; change++) {
        for (TableHistory.Sent record : history.next()) {
          sent.computeIfAbsent(table, first -> new ArrayList<>()).add("\n" + record);
          free.send(table, 0, record.key(), record.value(), record.headers());
          free.catchUp(table);
        }
      }
      free.run(
          "CREATE TABLE %s_at_once WITH (KAFKA_TOPIC='%1$s', %s)"
              .formatted(table, history.options()));
      assertThat(free.scan(table + "_at_once"))
          .as(story(table))
          .containsExactlyInAnyOrderElementsOf(free.scan(table));
    }
  }

  private void createTables(Dice dice, boolean changesKeys) {
    StringBuilder script = new StringBuilder();
    for (int i = 0; i < TABLES; i++) {
      TableHistory history = new TableHistory(dice, changesKeys);
      tables.put("t" + i, history);
      script.append(
          "CREATE TABLE t%d WITH (%s); CREATE COLLECTION t%1$d_sum AS SELECT COUNT(*) n, SUM(version) v FROM t%1$d;"
              .formatted(i, history.options()));
    }
    free.run(script.toString());
    paused.run(script.toString());
  }

  /** Returns when the paused node has taken all that it can. */
  private void send(Dice dice, int mostChanges) {
    tables.forEach(
        (table, history) -> {
          for (int left = dice.below(mostChanges); left > 0; left--) {
            history.next().forEach(record -> send(table, record));
          }
        });
    tables.keySet().stream()
        .map(paused.database()::awaitDeletes)
        .toList()
        .forEach(CompletableFuture::join);
  }

  private void send(String table, TableHistory.Sent record) {
    sent.computeIfAbsent(table, first -> new ArrayList<>()).add("\n" + record);
    free.send(table, 0, record.key(), record.value(), record.headers());
    paused.send(table, 0, record.key(), record.value(), record.headers());
  }

  private void fillMemory() {
    paused.run("CREATE TABLE ballast WITH (KAFKA_TOPIC='ballast', PARTITIONS=1)");
    paused.send("ballast", "k", "{'padding':'" + "x".repeat(LIMIT_BYTES) + "'}");
    await()
        .pollInterval(Duration.ofMillis(2))
        .until(() -> paused.status("t0").stallReason() != null);
    sent.values().forEach(records -> records.add("\npause"));
  }

  private static List<Key> keysOf(TestDatabase db, String table) {
    try (Relation relation = db.database().open(table)) {
      List<Key> keys = new ArrayList<>();
      Key cursor = null;
      do {
        Relation.Page page = relation.scan(cursor, 100);
        page.rows().forEach(row -> keys.add(row.id()));
        cursor = page.next();
      } while (cursor != null);
      return keys;
    }
  }

  private String story(String table) {
    return tables.get(table).options() + sent.get(table);
  }
}
