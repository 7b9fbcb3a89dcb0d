package dev.tenon.query.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tenon.ingest.node.NodeOptions;
import dev.tenon.ingest.testing.QuietLog;
import dev.tenon.query.testing.TestDatabase;
import dev.tenon.rollup.api.Relation;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(QuietLog.class)
class MemoryLimitTest {
  private static final String PADDING = "x".repeat(10_000);

  @AutoClose
  private final TestDatabase db =
      new TestDatabase(
          new NodeOptions(2, 4 << 20, 64 << 20, InstantSource.system())
              .with(new Quota(1_000, 30_000)));

  private void fill(String options) {
    db.run("CREATE TABLE t" + options + "; CREATE COLLECTION ids AS SELECT id FROM t");
    for (int id = 0; db.status("t").stallReason() == null; id++) {
      db.send("t", "k" + id, "{'id':" + id + ",'padding':'" + PADDING + "'}");
      long rows = id + 1L;
      await()
          .pollInterval(Duration.ofMillis(1))
          .until(() -> db.status("t").rows() == rows || db.status("t").stallReason() != null);
    }
    assertThat(db.status("t").stallReason()).contains("--max-state-memory");
  }

  @Test
  void deletesBehindWaitingRecordsLiftThePause() {
    fill("");
    db.send("t", "late", "{'id':-1}");
    db.send("t", "k0", "{'id':-2}");
    IntStream.range(0, 1_000).forEach(id -> db.send("t", "k" + id, null));
    db.send("t", "k1", "{'id':-3}");

    assertThat(db.json("SELECT id FROM ids ORDER BY id")).containsExactly("{'id':-3}", "{'id':-1}");
    assertThat(db.status("t").stallReason()).isNull();
  }

  @Test
  void aRowIsErasedDuringThePauseButATombstoneWhoseKeyWasReusedWaits() {
    fill(" WITH (PRIMARY_KEY='id')");
    db.send("t", "k2", "{'id':-1}");
    db.send("t", "k2", null);
    try (Relation table = db.database().open("t")) {
      db.database().deleter("t").erase(table.get(Key.of(new IntValue(1))));
    }

    db.database().awaitDeletes("t").join();

    assertThat(db.row("t", 1)).isNull();
    assertThat(db.row("t", 2)).isNotNull();
  }

  @Test
  void deletesLiftThePauseOfATableWithAPrimaryKey() {
    fill(" WITH (PRIMARY_KEY='id')");
    db.send("t", "late", "{'id':-1}");
    IntStream.range(0, 1_000).forEach(id -> db.send("t", "k" + id, null));

    assertThat(db.json("SELECT id FROM ids")).containsExactly("{'id':-1}");
  }

  @Test
  void recordKeysThatSpellTheirRowsKeyTakeNoMemory() {
    db.run("CREATE TABLE plain; CREATE TABLE t WITH (KAFKA_TOPIC='plain', PRIMARY_KEY='id')");
    IntStream.range(0, 1_000).forEach(id -> db.send("plain", "" + id, "{'id':" + id + "}"));
    db.send("plain", "7", null);
    db.catchUp("plain");

    assertThat(db.json("SELECT COUNT(*) n FROM t")).containsExactly("{'n':999}");
    assertThat(db.status("t").stateBytes()).isLessThan(db.status("plain").stateBytes() + 2_000);
  }

  @Test
  void deadLettersTakeOnlyTheirShare() {
    db.run(
        "CREATE STREAM s; CREATE COLLECTION a AS SELECT COUNT(*) n FROM s; CREATE COLLECTION b AS SELECT COUNT(*) n FROM s");
    db.send("s", Collections.nCopies(1_000, PADDING));
    db.send("s", "{}");

    assertThat(db.json("SELECT a.n + b.n AS n FROM a CROSS JOIN b")).containsExactly("{'n':2}");
    await()
        .untilAsserted(
            () -> assertThat(db.deadLetters()).hasSizeBetween(2, (512 << 10) / PADDING.length()));
  }

  @Test
  void recordKeysThatNoLongerStandForARowAreForgotten() {
    db.run("CREATE TABLE t WITH (PRIMARY_KEY='id')");
    IntStream.range(0, 5_000).forEach(i -> db.send("t", "k" + i, "{'id':" + i % 2 + "}"));
    db.send("t", "k0", null);
    db.send("t", "k4999", null);

    assertThat(db.json("SELECT id FROM t")).containsExactly("{'id':0}");
    assertThat(db.status("t").stateBytes()).isLessThan(5_000);
  }

  @Test
  void aTablesRowsDoNotEachSpellTheirFieldNames() {
    String name = "n".repeat(60);
    db.run("CREATE TABLE t");
    IntStream.range(0, 4_000).forEach(id -> db.send("t", "" + id, "{'" + name + "':" + id + "}"));

    assertThat(db.json("SELECT _key, " + name + " n FROM t WHERE _key = '3999'"))
        .containsExactly("{'_key':'3999','n':3999}");
    assertThat(db.status("t").stateBytes()).isLessThan(4_000L * name.length());
  }

  @Test
  void aCollectionWithoutAJoinFinishesWhatItHasTakenSoThatDeletesReachIt() {
    db.run(
        "CREATE TABLE t WITH (PRIMARY_KEY='id', DELETE_WHEN='gone'); CREATE COLLECTION wide AS SELECT id, ARBITRARY(REPEAT('x', size)) padding FROM t GROUP BY id");
    sendToAll("'size':20000");
    db.catchUp("wide");
    sendToAll("'size':200000");
    await().until(() -> db.status("t").stallReason() != null);
    sendToAll("'gone':true");

    assertThat(db.json("SELECT COUNT(*) n FROM wide")).containsExactly("{'n':0}");
  }

  private void sendToAll(String field) {
    db.send(
        "t",
        null,
        IntStream.range(0, 50)
            .mapToObj(id -> "{'id':" + id + "," + field + "}")
            .toList()
            .toString());
  }

  /** Each child then takes the padding, until the state has passed its limit. */
  private void widenParentOf(int children) {
    db.run(
        "CREATE TABLE p; CREATE TABLE c; CREATE COLLECTION j AS SELECT c._key id, p.name FROM c JOIN p ON c.p = p._key");
    widenParentIn("j", children);
  }

  private void widenParentIn(String join, int children) {
    db.send("p", "big", "{'name':'a'}");
    IntStream.range(0, children).forEach(i -> db.send("c", "c" + i, "{'p':'big'}"));
    db.catchUp(join);
    db.send("p", "big", "{'name':'" + PADDING + "'}");
    await().until(() -> db.status(join).stallReason() != null);
  }

  @Test
  void aFanOutThatJustPassesTheLimitFinishesSoThatDeletesReachIt() {
    widenParentOf(440);
    db.send("p", "big", null);

    assertThat(db.json("SELECT COUNT(*) n FROM j")).containsExactly("{'n':0}");
  }

  @Test
  void deletesPassAFanOutThatDoesNotFit() {
    widenParentOf(2_000);
    awaitStuck("j");
    db.send("c", "c0", null);
    db.send("c", "c1999", null);
    db.run("VACUUM");
    assertThat(db.status("j").rows()).isEqualTo(1_998);

    db.send("p", "big", null);
    assertThat(db.json("SELECT COUNT(*) n FROM j")).containsExactly("{'n':0}");
  }

  @Test
  void vacuumSaysWhenADeleteMayWaitAsAnUpdateBehindAFanOut() {
    db.run(
        "CREATE TABLE p; CREATE TABLE c; CREATE COLLECTION names AS SELECT _key k, MAX(name) name FROM p GROUP BY _key; CREATE COLLECTION j AS SELECT c._key id, n.name FROM c JOIN names n ON c.p = n.k");
    widenParentIn("j", 2_000);
    awaitStuck("j");

    db.assertRefused("VACUUM", ErrorCode.NOT_FRESH, "may still hold deleted rows. j has changes");
  }

  @Test
  void theUpdatesThatADeleteMakesDoNotPileUpBehindALaterFanOut() {
    db.run(
        "CREATE TABLE o; CREATE TABLE p; CREATE TABLE c; CREATE COLLECTION j AS SELECT c._key id, o.note, p.name FROM c LEFT JOIN o ON c.o = o._key LEFT JOIN p ON c.p = p._key");
    db.send("o", "all", "{'note':'" + "x".repeat(500) + "'}");
    IntStream.range(0, 2_000).forEach(i -> db.send("c", "c" + i, "{'o':'all','p':'big'}"));
    db.catchUp("j");
    db.send("p", "big", "{'name':'" + PADDING + "'}");
    awaitStuck("j");
    long bytes = committedBytesOf("j");

    db.send("o", "all", null);
    db.assertRefused("VACUUM", ErrorCode.NOT_FRESH, "j has changes");
    assertThat(committedBytesOf("j") - bytes)
        .as("the backlog, which is on the heap too")
        .isLessThan(400_000);

    db.run("DROP COLLECTION j");
  }

  private long committedBytesOf(String name) {
    db.engine().progress().checkpoint(TestDatabase.PATIENCE).join();
    return db.status(name).stateBytes();
  }

  private void awaitStuck(String join) {
    await()
        .untilAsserted(
            () ->
                assertThat(db.status(join).stallReason())
                    .contains("in the middle of a change", "or drop " + join));
  }
}
