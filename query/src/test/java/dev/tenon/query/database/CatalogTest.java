package dev.tenon.query.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.query.access.Right;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.json.Json;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Start;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogTest {
  private final FakeDatabase fake = FakeDatabase.withStreams();
  private final FakeEngine engine = fake.engine;

  @Test
  void aRestartPlansTheSameJobs() {
    engine.boundsByTopic.put("late", new Topics.Bounds("one", List.of(0L, 0L), List.of(7L, 9L)));
    fake.run(
        """
        CREATE STREAM shop.late WITH (KAFKA_TOPIC='late', START='latest', TIMESTAMP='t');
        CREATE COLLECTION c WITH (KAFKA_TOPIC='c', RETENTION='2 days') FROM a REQUIRED, shop.late AS
          SELECT id, MAX_BY(i.*, t), ARRAY_AGG(x ORDER BY t LIMIT 2) xs FROM _input i WHERE x IN (1, 2) GROUP BY id;
        CREATE COLLECTION d FROM c""");

    assertThat(fake.restarted().engine.jobs).hasSize(3).isEqualTo(engine.jobs);
    assertThat(((Input.Records) engine.job("c").inputs().get(1)).feed().start())
        .isEqualTo(new Start.Offsets("one", Map.of(0, 7L, 1, 9L)));
  }

  @Test
  void aFreshReadThatHasQueuedWaitsForARelationThatWasMadeAgainMeanwhile() {
    fake.run("CREATE COLLECTION c FROM a");
    Request queued = new Request("SELECT * FROM c", Map.of(), true, () -> false, Right.ADMIN);
    fake.run("SET fresh = true; SELECT * FROM c");
    fake.run("DROP COLLECTION c; CREATE COLLECTION c FROM a");
    engine.awaitedJobIds.clear();

    ((Result.Rows) fake.database.execute(queued)).rows().close();

    assertThat(engine.awaitedJobIds).containsExactly(engine.job("c").id());
  }

  @Test
  void aDroppedJobsIdIsNeverGivenAgain() {
    fake.run("CREATE COLLECTION c FROM a");
    long first = engine.job("c").id();
    fake.run("DROP COLLECTION c");

    FakeDatabase restarted = fake.restarted();
    restarted.run("CREATE COLLECTION c FROM a");
    assertThat(restarted.engine.job("c").id()).isGreaterThan(first);
  }

  @ParameterizedTest
  @CsvSource({
    "format, 2, The catalog has format 3",
    "edition, 3, The definition of a has edition 4"
  })
  void whatALaterReleaseStoredIsRefusedAndLeftAlone(String field, int current, String said) {
    FakeEngine later = engine.restarted();
    Document stored =
        (Document)
            Json.parse(
                Json.toText(engine.catalog)
                    .replace(field + "\":" + current, field + "\":" + (current + 1)));
    later.catalog = stored;

    assertThatThrownBy(() -> Database.open(later, QueryLimits.DEFAULT)).hasMessageContaining(said);
    assertThat(later.catalog).isEqualTo(stored);
  }

  @Test
  void repeatingAJoinOfTheFirstReleaseKeepsItsPlan() {
    String create =
        "CREATE OR REPLACE COLLECTION c AS SELECT p.id, COUNT(*) n FROM t p JOIN t k ON k.p = p.id GROUP BY p.id";
    String entry =
        "{'workspace':'commons','name':'%s','sql':'%s','job_id':%d,'publisher_id':%d,'state_layout':1,'latest':{},'types':{}}";
    String released =
        "{'format':1,'last_job_id':3,'workspaces':[],'receipts':[],'types':{},'replacements':[],'definitions':[%s,%s]}"
            .formatted(
                entry.formatted("t", "CREATE TABLE t WITH (PRIMARY_KEY=^id^)", 1, 0),
                entry.formatted("c", create, 2, 3));
    FakeEngine later = engine.restarted();
    later.catalog = (Document) Json.parse(released.replace('\'', '"').replace('^', '\''));

    Database database = Database.open(later, QueryLimits.DEFAULT);
    Value lastJobId = later.catalog.get("last_job_id");
    database.execute(new Request(create, Map.of(), false, () -> false, Right.ADMIN)).close();

    assertThat(later.catalog.get("last_job_id")).isEqualTo(lastJobId);
  }

  @Test
  void aStatementThatCannotBeStoredChangesNothing() {
    engine.diskIsFull = true;
    assertThatThrownBy(() -> fake.run("CREATE COLLECTION c FROM a"))
        .hasMessageContaining("disk is full");
    assertThat(fake.run("SHOW COLLECTIONS")).isEmpty();
  }

  @Test
  void aRelationOpensInAnyLetterCaseAndWithItsWorkspace() {
    fake.run("CREATE COLLECTION commons.Orders FROM a; CREATE COLLECTION Shop.items FROM a");
    for (String name : List.of("Orders", "ORDERS", "Commons.orders", "shop.ITEMS")) {
      fake.database.open(name).close();
    }
    assertThat(engine.opened).containsExactly("Orders", "Orders", "Orders", "Shop.items");
    assertThatThrownBy(() -> fake.database.open("items"))
        .hasMessageContaining("Did you mean Shop.items?");
    assertThatThrownBy(() -> fake.database.open("a")).hasMessageContaining("is a stream");
  }

  @Test
  void namingAWorkspaceMakesItAndOnlyAnEmptyOneCanBeDropped() {
    fake.run("CREATE COLLECTION shop.items FROM a");
    assertThat(fake.restarted().run("SHOW WORKSPACES"))
        .containsExactly("commons", "shop", "system");
    fake.assertRefused("DROP WORKSPACE ^shop", ErrorCode.IN_USE, "shop.items");
    assertThat(fake.run("DROP COLLECTION shop.items; DROP WORKSPACE shop; SHOW WORKSPACES"))
        .containsExactly("commons", "system");
  }

  @Test
  void ifExistsAndIfNotExistsChangeNothing() {
    Document before = engine.catalog;
    fake.run(
        "CREATE STREAM IF NOT EXISTS a WITH (KAFKA_TOPIC='other'); DROP COLLECTION IF EXISTS c; CREATE WORKSPACE IF NOT EXISTS commons");
    assertThat(engine.catalog).isEqualTo(before);
  }

  @Test
  void onlyATopicWithTombstonesIsCompacted() {
    fake.run(
        "CREATE COLLECTION c WITH (KAFKA_TOPIC='c') FROM a; CREATE COLLECTION d WITH (KAFKA_TOPIC='d', PUBLISH='once') FROM a");
    assertThat(engine.compactedByTopic)
        .containsEntry("c", true)
        .containsEntry("d", false)
        .containsEntry("a", false);
  }

  @Test
  void aStartUpScriptRunsEachStatementOnce() {
    String script =
        "CREATE COLLECTION c FROM a; INSERT INTO a (x) VALUES (1); INSERT INTO a (x) VALUES (1);";
    assertThat(fake.database.applyOnce(script)).isEqualTo(3);
    assertThat(engine.written).hasSize(2);

    FakeDatabase restarted = fake.restarted();
    String edited =
        "SET fresh = true;" + script.replace(" (", "/* why */\n(") + "INSERT INTO a (x) VALUES (1)";
    assertThat(restarted.database.applyOnce(edited)).isEqualTo(1);
    assertThat(restarted.engine.written).hasSize(1);
  }

  @Test
  void aStartUpScriptPassesOverWhatTheSameStatementHasMade() {
    String script = "CREATE TABLE t; CREATE COLLECTION c FROM a, t; CREATE INDEX ON c (x);";
    fake.run(script);
    List<Job> jobs = engine.jobs;

    fake.database.applyOnce(script.replace(", ", " , -- both\n"));

    assertThat(engine.jobs).isEqualTo(jobs);
    fake.run("DROP COLLECTION c");
    assertThat(fake.database.applyOnce(script)).isZero();
    assertThatThrownBy(() -> fake.database.applyOnce("CREATE TABLE t WITH (PRIMARY_KEY='id')"))
        .hasMessageContaining("already exists");
  }

  @Test
  void aRefusedStartUpStatementIsTriedAgain() {
    assertThatThrownBy(() -> fake.database.applyOnce("CREATE COLLECTION c FROM s"))
        .isInstanceOf(TenonException.class);
    fake.run("CREATE STREAM s WITH (KAFKA_TOPIC='s')");
    assertThat(fake.database.applyOnce("CREATE COLLECTION c FROM s")).isEqualTo(1);
  }

  @Test
  void resumingAStreamResumesItsReaders() {
    fake.run(
        "CREATE COLLECTION c FROM a; CREATE COLLECTION d FROM b; CREATE COLLECTION e FROM a, b");
    assertThat(fake.run("RESUME a")).containsExactly("Resumed c, e.");
  }
}
