package dev.tenon.query.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tenon.ingest.node.NodeOptions;
import dev.tenon.ingest.testing.QuietLog;
import dev.tenon.query.database.QueryLimits;
import dev.tenon.query.database.Request;
import dev.tenon.query.testing.TestDatabase;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.store.Backing;
import dev.tenon.rollup.store.Store;
import dev.tenon.rollup.store.disk.SimulatedDisk;
import dev.tenon.rollup.testing.Dice;
import java.time.Duration;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Memory fills while joins are in the middle of their changes, and then rows are deleted. */
@ExtendWith(QuietLog.class)
class StuckJoinTest {
  private static final int LIMIT_BYTES = 8 << 20;
  private static final List<String> TABLES = List.of("a", "b", "c");
  private static final int IDS = 14;

  private static final List<String> ONE_STEP =
      List.of(
          "a JOIN b ON a.k = b.k",
          "a LEFT JOIN b ON a.k = b.k",
          "a FULL JOIN b ON a.k = b.k AND a.n < b.n",
          "a LEFT JOIN b ON a.k = b.id");
  private static final List<String> TWO_STEPS =
      List.of(
          "a JOIN b ON a.k = b.k JOIN c ON c.k = b.n",
          "a LEFT JOIN b ON a.k = b.id LEFT JOIN c ON c.k = a.n AND c.n > b.n");

  private final SimulatedDisk disk = new SimulatedDisk(0);
  private final Map<String, String> selects = new LinkedHashMap<>();

  static LongStream seeds() {
    return Dice.seeds(5);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void deletesReachThemAndChangeNoFinalRow(long seed) {
    Dice dice = Dice.of(seed);
    NodeOptions options =
        new NodeOptions(1, LIMIT_BYTES, 64 << 20, InstantSource.system())
            .with(new Quota(6 + dice.below(12), 1 << 20));
    try (TestDatabase db =
        new TestDatabase(() -> Store.open(disk, Backing.HEAP), QueryLimits.DEFAULT, options)) {
      create(db);
      for (int round = 0; round < 3; round++) {
        db.run(
            "CREATE TABLE ballast WITH (KAFKA_TOPIC='ballast%d', PARTITIONS=1)".formatted(round));
        change(db, dice, 60, false);
        TABLES.forEach(db::catchUp);
        db.send("ballast" + round, "k", "{'padding':'" + "x".repeat(LIMIT_BYTES * 5 / 4) + "'}");
        await()
            .pollInterval(Duration.ofMillis(2))
            .until(() -> db.status("a").stallReason() != null);

        change(db, dice, 12, true);
        if (dice.oneIn(2)) {
          db.restart();
        }
        change(db, dice, 6, true);
        TABLES.forEach(table -> db.database().awaitDeletes(table).join());
        await()
            .pollInterval(Duration.ofMillis(10))
            .untilAsserted(() -> assertNoDeletedRowIsJoined(db));

        db.run("DROP TABLE ballast");
        selects.forEach(
            (name, select) ->
                assertThat(db.rows("SELECT * FROM " + name))
                    .as(select)
                    .containsExactlyInAnyOrderElementsOf(db.rows(select)));
      }
    }
  }

  private void create(TestDatabase db) {
    TABLES.forEach(
        table -> db.run("CREATE TABLE " + table + " WITH (PRIMARY_KEY='id', PARTITIONS=1)"));
    for (String from : ONE_STEP) {
      selects.put("one" + selects.size(), "SELECT a.id a, b.id b, a.n x, b.n y FROM " + from);
    }
    for (String from : TWO_STEPS) {
      selects.put(
          "two" + selects.size(),
          "SELECT a.id a, b.id b, c.id c, a.n x, b.n y, c.n z FROM " + from);
    }
    selects.put(
        "sums",
        "SELECT a.n, COUNT(*) c, SUM(b.n) s FROM a LEFT JOIN b ON a.k = b.k AND a.id <> b.id GROUP BY a.n");
    selects.forEach((name, select) -> db.run("CREATE COLLECTION " + name + " AS " + select));
  }

  private static void change(TestDatabase db, Dice dice, int count, boolean onlyDeletes) {
    for (int i = 0; i < count; i++) {
      int id = dice.below(IDS);
      String row = "{'id':%d,'k':%d,'n':%d}".formatted(id, dice.below(2), dice.below(4));
      db.send(dice.among(TABLES), "" + id, onlyDeletes || dice.oneIn(8) ? null : row);
    }
  }

  private void assertNoDeletedRowIsJoined(TestDatabase db) {
    for (String table : List.of("a", "b")) {
      List<String> ids = db.rows(Request.of("SELECT id FROM " + table));
      for (String name : selects.keySet()) {
        if (name.startsWith("one")) {
          assertThat(
                  db.rows(
                      Request.of(
                          "SELECT %s FROM %s WHERE %1$s IS NOT NULL".formatted(table, name))))
              .as(selects.get(name))
              .isSubsetOf(ids);
        }
      }
    }
  }
}
