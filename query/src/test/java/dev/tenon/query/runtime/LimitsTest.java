package dev.tenon.query.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tenon.ingest.node.NodeOptions;
import dev.tenon.ingest.testing.QuietLog;
import dev.tenon.query.database.QueryLimits;
import dev.tenon.query.testing.TestDatabase;
import dev.tenon.rollup.api.DeadLetter;
import dev.tenon.rollup.api.Relation;
import dev.tenon.rollup.data.error.Limits;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.store.Backing;
import dev.tenon.rollup.store.Store;
import dev.tenon.rollup.store.disk.SimulatedDisk;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(QuietLog.class)
class LimitsTest {
  private static final String COUNTS =
      "CREATE COLLECTION counts AS SELECT k, COUNT(*) AS n, MAX(text) AS longest FROM events GROUP BY k";
  private static final String MERGED =
      "CREATE COLLECTION merged AS SELECT i.k, MAX_BY(i.*, i.t) FROM %s i GROUP BY k";

  @Test
  void theOldestDeadLettersMakeRoomAndAreCounted() {
    try (TestDatabase db =
        new TestDatabase(new NodeOptions(2, Long.MAX_VALUE, 2_000, InstantSource.system()))
            .withStream("events")) {
      db.run(COUNTS);
      IntStream.range(0, 100).forEach(i -> db.send("events", "{'keyless':" + i + "}"));
      db.catchUp("counts");

      long dropped = db.status("counts").deadLettersDropped();
      assertThat(dropped).isBetween(50L, 99L);
      assertThat(db.status("counts").deadLetters()).isEqualTo(100);
      assertThat(offsets(db)).isEqualTo(LongStream.range(dropped, 100).boxed().toList());
    }
  }

  @Test
  void deletedDeadLettersStayDeletedAfterARestart() {
    SimulatedDisk disk = new SimulatedDisk(1);
    try (TestDatabase db = new TestDatabase(disk).withStream("events")) {
      db.run(COUNTS);
      IntStream.range(0, 5).forEach(i -> db.send("events", "broken"));
      db.catchUp("counts");

      assertThat(
              db.engine().deadLetters().delete(letter -> letter.origin().offset() % 2 == 0).join())
          .isEqualTo(3);
      assertThat(offsets(db)).containsExactly(1L, 3L);
      assertThat(db.status("counts").deadLettersDropped()).isZero();
    }
    try (TestDatabase db = new TestDatabase(disk).withStream("events")) {
      assertThat(offsets(db)).containsExactly(1L, 3L);
    }
  }

  @Test
  void aStructThatIsTooLargeOrTooDeepIsADeadLetter() {
    try (TestDatabase db = new TestDatabase().withStream("events")) {
      String copies =
          IntStream.range(0, 3_000)
              .mapToObj(i -> "f" + i + " := text")
              .collect(Collectors.joining(", "));
      db.run(
          "CREATE COLLECTION built AS SELECT STRUCT(%s) AS wide, STRUCT(a := STRUCT(b := tree)) AS deep FROM events"
              .formatted(copies));
      db.send("events", "{'text':'" + "x".repeat(1 << 20) + "'}");
      db.send("events", "{'tree':" + "[".repeat(199) + "]".repeat(199) + "}");
      db.send("events", "{'text':'x','tree':[]}");
      db.catchUp("built");

      assertThat(db.deadLetters())
          .satisfiesExactly(
              letter -> assertThat(letter.reason()).contains("larger than 32 MiB"),
              letter -> assertThat(letter.reason()).contains("200 levels deep"));
      assertThat(db.status("built").rows()).isEqualTo(1);
    }
  }

  @Test
  void equalElementsCountTowardsARowsSizeThoughTheyAreStoredOnce() {
    try (TestDatabase db = new TestDatabase().withStream("events")) {
      db.run("CREATE COLLECTION notes AS SELECT id, ARBITRARY(note) note FROM events GROUP BY id");
      String note = "x".repeat(1_500);
      for (int id = 0; id < 22_400; id++) {
        db.send("events", "{'id':" + id + ",'note':'" + note + "'}");
      }
      db.run("CREATE COLLECTION listed AS SELECT ARRAY_AGG(note) notes FROM notes");
      db.catchUp("listed");

      assertThat(db.deadLetters())
          .isNotEmpty()
          .allMatch(letter -> letter.reason().contains("larger than 32 MiB"));
    }
  }

  @Test
  void aQuerysGroupOverATableRefusesARowThatDoesNotFitAndLaterForgetsIt() {
    try (TestDatabase db = new TestDatabase()) {
      db.run(
          """
          CREATE TABLE notes (id INT PRIMARY KEY, g STRING, size INT) WITH (KAFKA_TOPIC='notes');
          CREATE TABLE lists AS SELECT g, COUNT(*) n, ARRAY_LENGTH(COLLECT_LIST(RPAD('', size, 'x'))) listed FROM notes GROUP BY g
          """);
      IntStream.range(0, 4)
          .forEach(id -> db.run("INSERT INTO notes VALUES (%d, 'a', %d)".formatted(id, 9 << 20)));
      await().untilAsserted(() -> assertThat(db.deadLetters()).hasSize(1));
      assertThat(db.deadLetters().get(0).reason()).contains("larger than 32 MiB");

      db.run("INSERT INTO notes VALUES (3, 'b', 1)");

      await()
          .untilAsserted(
              () ->
                  assertThat(db.rows("SELECT * FROM lists"))
                      .containsExactlyInAnyOrder("a 3 3", "b 1 1"));
    }
  }

  @Test
  void ranksCountTowardsARowsSize() {
    try (TestDatabase db = new TestDatabase().withStream("events")) {
      db.run(
          "CREATE COLLECTION picks AS SELECT k, MAX_BY(a, t) a, MAX_BY(b, t) b, MAX_BY(c, t) c, MAX_BY(d, t) d, MAX_BY(e, t) e FROM events GROUP BY k");
      db.send("events", "{'k':1,'a':1,'b':1,'c':1,'d':1,'e':1,'t':'" + "x".repeat(13 << 20) + "'}");
      db.send("events", "{'k':1,'a':2,'t':'x'}");
      db.catchUp("picks");

      assertThat(db.deadLetters()).hasSize(1);
      assertThat(db.number("picks", 1, "a")).isEqualTo(2);
    }
  }

  private static Document onlyRow(TestDatabase db, String name) {
    try (Relation relation = db.database().open(name)) {
      return relation.scan(null, 1).rows().get(0).document();
    }
  }

  private static List<Long> offsets(TestDatabase db) {
    return db.deadLetters().stream().map(letter -> letter.origin().offset()).toList();
  }

  @Test
  void aRecordThatWouldMakeItsRowTooLargeIsRefusedAndMayBeWithdrawn() {
    try (TestDatabase db = new TestDatabase().withStream("events")) {
      db.run(
          "CREATE COLLECTION parts AS SELECT id, MAX_BY(k, t) AS k, MAX_BY(text, t) AS text FROM events GROUP BY id");
      db.run(
          "CREATE COLLECTION wholes AS SELECT k, COUNT(*) AS n, ARRAY_AGG(text ORDER BY id) AS texts FROM parts GROUP BY k");
      String large = "x".repeat(Limits.ROW_BYTES * 3 / 8);
      for (int id = 1; id <= 3; id++) {
        db.send("events", "{'id':%d,'k':1,'t':1,'text':'%s'}".formatted(id, large));
        db.catchUp("wholes");
      }
      assertThat(db.deadLetters())
          .extracting(DeadLetter::reason)
          .singleElement()
          .asString()
          .contains("larger than 32 MiB");
      assertThat(db.number("wholes", 1, "n")).isEqualTo(2);

      db.send("events", "{'id':3,'k':2,'t':2,'text':'small'}");
      db.catchUp("wholes");
      assertThat(db.number("wholes", 1, "n")).isEqualTo(2);
      assertThat(((ArrayValue) db.row("wholes", 1).get("texts")).toList().size()).isEqualTo(2);
      assertThat(db.number("wholes", 2, "n")).isEqualTo(1);
    }
  }

  @Test
  void aRecordThatWouldGiveItsRowTooManyFieldsIsRefused() {
    try (TestDatabase db = new TestDatabase().withStream("events")) {
      db.run(MERGED.formatted("events"));
      refusesTheSecondOfTwoWideRecords(db);
    }
  }

  @Test
  void aCollectionsRowThatWouldGiveTooManyFieldsIsRefusedAndMayBeWithdrawn() {
    try (TestDatabase db = new TestDatabase().withStream("events")) {
      db.run("CREATE COLLECTION parts AS SELECT i.t, MAX_BY(i.*, i.t) FROM events i GROUP BY t");
      db.run(MERGED.formatted("parts"));
      refusesTheSecondOfTwoWideRecords(db);

      Document before = db.row("merged", 1);
      db.send("events", "{'k':2,'t':2}");
      db.catchUp("merged");
      assertThat(db.row("merged", 1).equals(before)).isTrue();
      assertThat(db.number("merged", 2, "b0")).isZero();
    }
  }

  private static void refusesTheSecondOfTwoWideRecords(TestDatabase db) {
    db.send("events", wide("a", 1));
    db.catchUp("merged");
    Document before = db.row("merged", 1);
    db.send("events", wide("b", 2));
    db.catchUp("merged");
    assertThat(db.deadLetters())
        .extracting(DeadLetter::reason)
        .singleElement()
        .asString()
        .contains("fields");
    assertThat(db.row("merged", 1).equals(before)).isTrue();
  }

  private static String wide(String prefix, int rank) {
    return IntStream.range(0, Limits.FIELDS_PER_ROW * 3 / 5)
        .mapToObj(i -> "'" + prefix + i + "':0")
        .collect(Collectors.joining(",", "{'k':1,'t':" + rank + ",", "}"));
  }

  @Test
  void retentionEmptiesTheRowOfACollectionWithoutGroupsEachTime() {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
    try (TestDatabase db =
        new TestDatabase(new NodeOptions(2, Long.MAX_VALUE, 2_000, now::get))
            .withStream("events")) {
      db.run(
          "CREATE COLLECTION total WITH (RETENTION='1 hour') AS SELECT COUNT(*) AS n FROM events");
      for (int round = 0; round < 2; round++) {
        db.catchUp("total");
        assertThat(onlyRow(db, "total").get("n")).isEqualTo(new IntValue(0));
        db.send("events", "{}");
        db.catchUp("total");
        assertThat(onlyRow(db, "total").get("n")).isEqualTo(new IntValue(1));
        now.set(now.get().plusSeconds(3_600));
        await().until(() -> onlyRow(db, "total").get("n").equals(new IntValue(0)));
      }
    }
  }

  @Test
  void aHotKeyWritesInProportionToItsRecords() {
    Store store = Store.open(new SimulatedDisk(1), Backing.HEAP);
    try (TestDatabase db =
        new TestDatabase(() -> store, QueryLimits.DEFAULT).withStream("events")) {
      db.run(
          "CREATE COLLECTION hot AS SELECT k, ARRAY_AGG(n ORDER BY n) AS sorted, ARRAY_AGG(n) AS unsorted FROM events GROUP BY k");
      List<Long> bytesByRound = new ArrayList<>();
      for (int round = 0; round < 50; round++) {
        long before = store.logBytes();
        db.send(
            "events",
            IntStream.range(round * 2_000, (round + 1) * 2_000)
                .mapToObj(n -> "{'k':1,'n':" + n + "}")
                .collect(Collectors.joining("\n")));
        db.commit("hot");
        bytesByRound.add(store.logBytes() - before);
      }
      assertThat(((ArrayValue) db.row("hot", 1).get("sorted")).toList().size()).isEqualTo(100_000);
      assertThat(bytesByRound)
          .allSatisfy(bytes -> assertThat(bytes).isBetween(2_000L, 2 * bytesByRound.get(0)));
    }
  }

  @Test
  void aSumOfDistinctValuesStopsGrowingAtTheLimitOfARow() {
    try (TestDatabase db = new TestDatabase().withStream("events")) {
      db.run(
          "CREATE COLLECTION sums AS SELECT k, SUM(DISTINCT CAST(v AS DECIMAL)) total, COUNT(*) n FROM events GROUP BY k");
      int records = 100_000;
      db.send(
          "events",
          IntStream.range(0, records)
              .mapToObj(i -> "{'k':1,'v':'" + "7".repeat(900) + i + "'}")
              .toList());
      db.catchUp("sums");

      assertThat(db.status("sums").deadLetters())
          .isPositive()
          .isEqualTo(records - db.number("sums", 1, "n"));
      assertThat(db.rejections("sums"))
          .allMatch(reason -> reason.contains("values that DISTINCT keeps"));
    }
  }

  @Test
  void aPatchThatWouldOverfillItsEntryIsADeadLetter() {
    try (TestDatabase db = new TestDatabase()) {
      db.run("CREATE TABLE t WITH (PRIMARY_KEY='id', UPDATES='patch', VERSION='v')");
      IntStream.range(0, 6)
          .forEach(
              i ->
                  db.send(
                      "t", "{'id':1,'v':%1$d,'f%1$d':'%2$s'}".formatted(i, "x".repeat(15 << 20))));
      db.send("t", "{'id':2,'v':1}");
      db.catchUp("t");

      assertThat(db.status("t").stallReason()).isNull();
      assertThat(db.status("t").deadLetters()).isPositive();
      assertThat(db.number("t", 2, "v")).isEqualTo(1);
    }
  }

  @Test
  void ingestionPausesAtTheMemoryLimitAndSaysWhyWhileReadsGoOn() {
    try (TestDatabase db =
        new TestDatabase(new NodeOptions(2, 2 << 20, 2_000, InstantSource.system()))
            .withStream("events")) {
      db.run(COUNTS);
      db.run("CREATE COLLECTION everything FROM events");
      db.send("events", "{'k':1,'padding':'" + "x".repeat(3 << 20) + "'}");
      await()
          .until(
              () ->
                  db.status("counts").stallReason() != null && db.status("everything").rows() == 1);
      db.send("events", "{'k':2}");

      assertThatThrownBy(db.catchUpBriefly("counts")::join)
          .hasMessageContainingAll("events", "--max-state-memory");
      assertThat(db.number("counts", 1, "n")).isEqualTo(1);
      assertThat(db.row("counts", 2)).isNull();

      db.run("DROP COLLECTION everything");
      db.catchUp("counts");
      assertThat(db.number("counts", 2, "n")).isEqualTo(1);
    }
  }
}
