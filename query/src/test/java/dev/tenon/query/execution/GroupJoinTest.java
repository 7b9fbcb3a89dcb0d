package dev.tenon.query.execution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.query.testing.TestDatabase;
import dev.tenon.rollup.api.Explanation;
import dev.tenon.rollup.api.Relation;
import dev.tenon.rollup.data.error.Limits;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Joins under a GROUP BY of the parent's key, which are planned as one merge. */
class GroupJoinTest {
  private static final String MARK = "within the merge";

  private static final List<String> MERGED =
      """
      SELECT o.id, ARBITRARY(o.n) a, SUM(i.n * p.n) s, ARRAY_AGG(STRUCT(p := p.n) ORDER BY i.id) l FROM o JOIN i ON i.f = o.id JOIN p ON p.id = i.g GROUP BY o.id
      SELECT o.id, COUNT(*) c, COUNT(i.id) k, SUM(COALESCE(i.n, 7)) s, ARRAY_AGG(STRUCT(n := i.n) ORDER BY i.id) l FROM o LEFT JOIN i ON i.f = o.id GROUP BY o.id
      SELECT o.id, COUNT(*) FILTER (WHERE i.n IS NULL) c, MAX(p.n) m FROM o LEFT JOIN i ON i.f = o.id AND i.n < 2 LEFT JOIN p ON p.id = i.g GROUP BY o.id
      SELECT o.id, COUNT(DISTINCT o.n) d FROM o LEFT JOIN i ON i.f = o.id WHERE o.n > 0 GROUP BY o.id HAVING COUNT(*) = 1
      SELECT o.id, MIN(o.n) a, MAX_BY(i.n, i.id) m, COUNT(*) c FROM i JOIN o ON o.id = i.f AND o.g > 0 WHERE i.n > 0 GROUP BY o.id
      SELECT i.f, MIN(o.n) a, SUM(p.n) s FROM i LEFT JOIN p ON p.id = i.g JOIN o ON o.id = i.f GROUP BY i.f
      SELECT o.id, MAX(p.n) a, SUM(i.n) s FROM o JOIN p ON p.id = o.g LEFT JOIN i ON i.f = o.id GROUP BY o.id
      SELECT o.id, MAX(p.n) a, SUM(i.n) s FROM o LEFT JOIN i ON i.f = o.id JOIN p ON p.id = o.g AND p.n > o.n GROUP BY o.id
      SELECT o.id, MAX(p.n) a, COUNT(*) c FROM o LEFT JOIN p ON p.id = o.id JOIN i ON i.f = o.id GROUP BY o.id
      SELECT o.id, COUNT(*) c FROM o JOIN i ON i.f = o.id JOIN p ON p.g = i.g GROUP BY o.id
      SELECT pairs.n, pairs.g, MAX(pairs.c) a, COUNT(*) c FROM pairs LEFT JOIN i ON i.g = pairs.g AND i.n = pairs.n GROUP BY pairs.n, pairs.g
      SELECT o.id, MAX(o.n) a, COUNT(*) c FROM o JOIN o child ON child.f = o.id GROUP BY o.id
      SELECT o.id, SUM(6 / COALESCE(i.id, 0)) s, MAX(6 / COALESCE(i.id, 0)) m, MIN(6 / COALESCE(o.id, 0)) a, COUNT(*) FILTER (WHERE 6 / COALESCE(i.id, 0) > 1) c FROM o JOIN i ON i.f = o.id GROUP BY o.id
      SELECT o.id, ARRAY_AGG(i.n ORDER BY i.id) l, MAX_BY(i.n, i.id) m, AVG(i.n) v, COUNT(DISTINCT i.n) d, SUM(1) s, BOOL_AND(i.n IS NULL) b, COUNT_IF(i.n IS UNDEFINED) u FROM o LEFT JOIN i ON i.f = o.id GROUP BY o.id
      SELECT o.id, ARBITRARY(o.*), COUNT(*) * 2 + MAX(o.n) c FROM o LEFT JOIN i ON i.f = o.id GROUP BY o.id HAVING SUM(i.n) IS NULL OR MAX(o.g) > 1
      SELECT byg.g, MAX(byg.c) a, COUNT(*) c, COUNT(i.id) k FROM byg LEFT JOIN i ON i.g = byg.g GROUP BY byg.g
      SELECT byg.g, MAX(byg.c) a, COUNT(*) c FROM i JOIN byg ON i.g = byg.g GROUP BY byg.g
      SELECT o.id, SUM(pairs.c) s, MAX_BY(pairs.c, pairs.n) m, COUNT(*) c FROM o LEFT JOIN pairs ON pairs.g = o.id GROUP BY o.id
      SELECT i.n, i.g, MAX(pairs.c) a, COUNT(*) c FROM i JOIN pairs ON i.g = pairs.g AND i.n = pairs.n GROUP BY i.n, i.g
      SELECT o.id, SUM(i.n) s, COUNT(*) c FROM i LEFT JOIN p ON p.id = i.g JOIN o ON o.id = COALESCE(p.f, 1) WHERE p.n IS NULL GROUP BY o.id
      SELECT o.id, MAX(p.n) m, COUNT(*) c FROM o LEFT JOIN p ON p.id = o.g LEFT JOIN i ON i.f + 1 = o.id WHERE p.id IS NULL GROUP BY o.id
      SELECT o.id, SUM(p.n) s, COUNT(*) c FROM o LEFT JOIN i ON i.f = o.id AND i.n IS NULL LEFT JOIN p ON p.g = i.g AND p.n > 0 GROUP BY o.id
      SELECT o.id, SUM(i.n) s, SUM(p.n) t FROM i JOIN p ON p.id = i.id JOIN o ON o.id = p.f GROUP BY o.id
      SELECT o.id, SUM(i.n) s, COUNT(*) c FROM o LEFT JOIN i ON i.f = o.id AND 1 = 0 GROUP BY o.id
      """
          .lines()
          .toList();

  private static final List<String> PAIRED =
      """
      SELECT o.id, SUM(o.n) s FROM o JOIN i ON i.f = o.id GROUP BY o.id
      SELECT o.id, MAX(o.n * i.n) s FROM o JOIN i ON i.f = o.id GROUP BY o.id
      SELECT o.id, COUNT(*) c FROM o JOIN i ON i.f = o.id AND i.n < o.n GROUP BY o.id
      SELECT o.id, COUNT(*) c FROM o LEFT JOIN i ON i.f = o.id AND o.n > 0 GROUP BY o.id
      SELECT o.id, COUNT(*) c FROM o LEFT JOIN i ON i.f = o.id WHERE i.n IS NULL GROUP BY o.id
      SELECT o.id, COUNT(*) c FROM o LEFT JOIN i ON i.f = o.id JOIN p ON p.id = i.g GROUP BY o.id
      SELECT o.id, MAX(p.n) m FROM o LEFT JOIN i ON i.f = o.id LEFT JOIN p ON p.id = COALESCE(i.g, 1) GROUP BY o.id
      SELECT o.id, COUNT(*) c FROM o JOIN i ON i.f = o.id JOIN p ON p.f = o.id GROUP BY o.id
      SELECT o.id, COUNT(*) c FROM i LEFT JOIN o ON o.id = i.f GROUP BY o.id
      SELECT o.g, COUNT(*) c FROM o JOIN i ON i.g = o.g GROUP BY o.g
      SELECT o.id, MIN(o.n) a, SUM(i.n) s FROM i JOIN o ON o.id = i.f AND o.g > 0 WHERE i.n > 0 GROUP BY o.id
      SELECT o.id, SUM(6 / i.id) s FROM o JOIN i ON i.f = o.id WHERE o.n > 0 GROUP BY o.id
      """
          .lines()
          .toList();

  private final TestDatabase db = new TestDatabase();

  @BeforeEach
  void createTables() {
    Stream.of("o", "i", "p")
        .forEach(name -> db.run("CREATE TABLE " + name + " WITH (PRIMARY_KEY='id', PARTITIONS=1)"));
  }

  @AfterEach
  void close() {
    db.close();
  }

  @Test
  void eachEqualsItsQueryWhileRowsChange() {
    Random random = new Random(1);
    db.run("CREATE COLLECTION pairs AS SELECT g, n, COUNT(*) c FROM p GROUP BY g, n");
    db.run("CREATE COLLECTION byg AS SELECT g, COUNT(*) c FROM p GROUP BY g");
    change(random, 30);
    List<String> selects = Stream.concat(MERGED.stream(), PAIRED.stream()).toList();
    for (int number = 0; number < selects.size(); number++) {
      db.run("CREATE COLLECTION c" + number + " AS " + selects.get(number));
      assertThat(db.explain("c" + number).contains(MARK))
          .as(selects.get(number))
          .isEqualTo(number < MERGED.size());
    }

    for (int round = 0; round < 25; round++) {
      for (int number = 0; number < selects.size(); number++) {
        assertThat(db.json("SELECT * FROM c" + number))
            .as(selects.get(number))
            .containsExactlyInAnyOrderElementsOf(db.json(selects.get(number)));
      }
      change(random, 1 + random.nextInt(12));
    }
    assertThat(db.deadLetters()).isEmpty();
  }

  private void change(Random random, int count) {
    for (int i = 0; i < count; i++) {
      String table = List.of("o", "i", "i", "p").get(random.nextInt(4));
      int id = 1 + random.nextInt(table.equals("i") ? 9 : 4);
      String row =
          "{'id':%d,'f':%s,'g':%s,'n':%s}"
              .formatted(id, orNull(random, 5), orNull(random, 4), orNull(random, 3));
      db.send(table, String.valueOf(id), random.nextInt(5) == 0 ? null : row);
    }
  }

  private static String orNull(Random random, int bound) {
    return random.nextInt(7) == 0 ? "null" : String.valueOf(random.nextInt(bound));
  }

  @Test
  void theKeyIsSpelledAsTheSideThatIsGroupedBy() {
    db.run(
        "CREATE COLLECTION by_parent AS SELECT o.id k, COUNT(*) c FROM o JOIN i ON i.f = o.id GROUP BY o.id");
    db.run(
        "CREATE COLLECTION by_child AS SELECT i.f k, COUNT(*) c FROM o JOIN i ON i.f = o.id GROUP BY i.f");
    db.send("o", List.of("{'id':'1'}", "{'id':2}", "{'id':'-3'}"));
    db.send("i", List.of("{'id':1,'f':1.0}", "{'id':2,'f':'2'}", "{'id':3,'f':-3}"));

    assertThat(db.scan("by_parent"))
        .containsExactlyInAnyOrder("{'k':'1','c':1}", "{'k':2,'c':1}", "{'k':'-3','c':1}");
    assertThat(db.scan("by_child"))
        .containsExactlyInAnyOrder("{'k':1,'c':1}", "{'k':'2','c':1}", "{'k':-3,'c':1}");
  }

  @Test
  void aGroupHasTheTimeOfItsFirstRelation() {
    db.run(
        "CREATE TABLE early WITH (PRIMARY_KEY='id', TIMESTAMP='t'); CREATE TABLE late WITH (PRIMARY_KEY='id', TIMESTAMP='t')");
    db.run(
        "CREATE COLLECTION a AS SELECT e.id, COUNT(*) c FROM early e JOIN late l ON l.f = e.id GROUP BY e.id");
    db.run(
        "CREATE COLLECTION b AS SELECT l.id, COUNT(*) c FROM early e JOIN late l ON l.id = e.f GROUP BY l.id");
    db.send("early", "{'id':1,'f':1,'t':'2020-01-01T00:00:00Z'}");
    db.send("late", "{'id':1,'f':1,'t':'2021-01-01T00:00:00Z'}");

    assertThat(db.rows("SELECT _event_time FROM a")).singleElement().asString().contains("2020");
    assertThat(db.rows("SELECT _event_time FROM b")).singleElement().asString().contains("2020");
  }

  @Test
  void aDeletedParentLeavesNoTimeBehind() {
    db.run("CREATE TABLE timed WITH (PRIMARY_KEY='id', TIMESTAMP='t', PARTITIONS=1)");
    db.run(
        "CREATE COLLECTION c AS SELECT o.id, COUNT(*) c FROM timed o JOIN i ON i.f = o.id GROUP BY o.id");
    db.send("i", "{'id':1,'f':1}");
    db.send("timed", "1", "{'id':1,'t':'2021-01-01T00:00:00Z'}");
    db.catchUp("c");
    db.send("timed", "1", null);
    db.catchUp("c");
    db.send("timed", "1", "{'id':1,'t':'2020-01-01T00:00:00Z'}");

    assertThat(db.rows("SELECT _event_time FROM c")).singleElement().asString().contains("2020");
  }

  @Test
  void aParentFindsRoomBesideChildrenThatFillItsRow() {
    db.run(
        "CREATE COLLECTION c AS SELECT o.id, ARBITRARY(o.name) name, CARDINALITY(ARRAY_AGG(REPEAT('x', i.n))) c FROM o JOIN i ON i.f = o.id GROUP BY o.id");
    int childBytes = Limits.ROW_BYTES / 64 - 100;
    IntStream.range(0, 64)
        .forEach(id -> db.send("i", "{'id':" + id + ",'f':1,'n':" + childBytes + "}"));
    assertThat(db.rejections("c")).isEmpty();
    db.send("o", "{'id':1,'name':'" + "n".repeat(100_000) + "'}");

    assertThat(db.rows("SELECT c FROM c")).containsExactly("64");
    db.send("i", "{'id':64,'f':1,'n':10}");
    assertThat(db.rejections("c")).singleElement().asString().contains("32 MiB");
  }

  @Test
  void theSameStatementAgainChangesNothing() {
    String create = "CREATE OR REPLACE COLLECTION c AS " + MERGED.get(1);
    db.run(create);
    long jobId = db.status("c").job().id();

    db.run(create);

    assertThat(db.engine().monitor().status())
        .filteredOn(status -> status.job().inputs().size() == 2)
        .extracting(status -> status.job().id())
        .containsExactly(jobId);
  }

  @Test
  void tiesGoToTheLaterChild() {
    db.run(
        "CREATE COLLECTION c AS SELECT o.id, MAX_BY(i.n, i.g) n FROM o JOIN i ON i.f = o.id GROUP BY o.id");
    db.send("o", "{'id':1}");
    db.send(
        "i",
        List.of(
            "{'id':1,'f':1,'g':0,'n':9}",
            "{'id':2,'f':1,'g':0,'n':1}",
            "{'id':3,'f':1,'g':0,'n':5}"));

    assertThat(db.scan("c")).containsExactly("{'id':1,'n':5}");
  }

  @Test
  void aChildThatFailsIsOneDeadLetterAndLeavesItsParentAlone() {
    db.run(
        "CREATE COLLECTION c AS SELECT o.id, COUNT(*) c, SUM(i.n) s FROM o LEFT JOIN i ON i.f = o.id GROUP BY o.id");
    db.send("i", "{'id':1,'f':1,'n':'many'}");
    assertThat(db.scan("c")).isEmpty();
    assertThat(db.rejections("c")).hasSize(1);

    db.send("o", "{'id':1}");
    assertThat(db.scan("c")).containsExactly("{'id':1,'c':1,'s':null}");

    db.send("i", List.of("{'id':1,'f':1,'n':2}", "{'id':2,'f':1,'n':3}"));
    assertThat(db.scan("c")).containsExactly("{'id':1,'c':2,'s':5}");
    assertThat(db.rejections("c")).hasSize(1);
  }

  @Test
  void aConditionOnTheParentSparesItsChildrenFromBeingDeadLetters() {
    db.run(
        "CREATE COLLECTION c AS SELECT o.id, SUM(i.n) s FROM o JOIN i ON i.f = o.id WHERE o.kind = 'number' GROUP BY o.id");
    db.send("o", List.of("{'id':1,'kind':'number'}", "{'id':2,'kind':'text'}"));
    db.send("i", List.of("{'id':1,'f':1,'n':2}", "{'id':2,'f':2,'n':'many'}"));

    assertThat(db.scan("c")).containsExactly("{'id':1,'s':2}");
    assertThat(db.rejections("c")).isEmpty();
  }

  @Test
  void aMissingSideIsExplained() {
    db.run(
        "CREATE COLLECTION c AS SELECT o.id, COUNT(*) c FROM o JOIN i ON i.f = o.id GROUP BY o.id");
    db.send("o", "{'id':1}");
    db.send("i", "{'id':1,'f':2}");

    assertThat(db.scan("c")).isEmpty();
    try (Relation relation = db.database().open("c")) {
      assertThat(Stream.of(1, 2).map(id -> relation.explain(Key.of(new IntValue(id)))))
          .extracting(Explanation::missing)
          .containsExactly(List.of("i"), List.of("o"));
    }
  }
}
