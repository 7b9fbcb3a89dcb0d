package dev.tenon.deploy.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.deploy.testing.TestDaemon;
import dev.tenon.rollup.data.json.Json;
import dev.tenon.rollup.data.value.ArrayValue;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JoinsIT {
  private static TestDaemon tenon;

  @BeforeAll
  static void start(@TempDir Path data) {
    tenon = TestDaemon.start(data);
    tenon
        .sql(
"""
CREATE TABLE orders WITH (PRIMARY_KEY='id');
CREATE TABLE buyers WITH (PRIMARY_KEY='id');
CREATE TABLE payments WITH (PRIMARY_KEY='id');
CREATE STREAM clicks WITH (PARTITIONS=1);
""")
        .ok();
    tenon.write(
        "orders",
        json(
            "[{'id':1,'buyer':7,'total':'5'},{'id':2,'buyer':9,'total':'six'},{'id':3,'buyer':7,'total':'8'}]"));
    tenon.write("buyers", json("[{'id':7,'name':'Ann'},{'id':8,'name':'Bo'}]"));
    tenon.write(
        "payments", json("[{'id':1,'by':'card'},{'id':2,'by':'cash'},{'id':4,'by':'card'}]"));
  }

  @AfterAll
  static void stop() {
    tenon.close();
  }

  private static String json(String singleQuoted) {
    return singleQuoted.replace('\'', '"');
  }

  private static void create(String name, String select) {
    tenon
        .sql("CREATE COLLECTION " + name + " AS " + select + "; SELECT COUNT(*) FROM " + name)
        .ok();
  }

  private static String explain(String name, String key) {
    return tenon.get("/v1/tables/" + name + "/explain/" + key + "?fresh=true").ok();
  }

  private static String health(String name) {
    return Json.toText(
        ArrayValue.of(
            tenon
                .sql(
                    "SELECT input, required, rows_with, rows_without FROM system.join_health WHERE collection = '"
                        + name
                        + "' ORDER BY input")
                .rows()));
  }

  @Test
  void aRowThatMissesAForeignKeySaysWhichInputItLacks() {
    create("named", "SELECT o.id, b.name FROM orders o JOIN buyers b ON o.buyer = b.id");
    assertThat(tenon.row("named", "1")).isEqualTo(json("{'id':1,'name':'Ann'}"));
    assertThat(tenon.get("/v1/tables/named/rows/2").status()).isEqualTo(404);
    assertThat(explain("named", "2"))
        .contains(
            json("'visible':false"),
            json("'missing':['buyers']"),
            json("'orders':{'partition':0,'offset':"));
    assertThat(explain("named", "3"))
        .contains(
            json("'buyers':{'partition':0,'offset':0"),
            json("'columns':{'id':'orders','name':'buyers'}"));
    assertThat(health("named"))
        .isEqualTo(
            json(
                "[{'input':'buyers','required':true,'rows_with':2,'rows_without':1},{'input':'orders','required':true,'rows_with':3,'rows_without':0}]"));
  }

  @Test
  void joinsOnOneKeyShareItAndAreOneMerge() {
    create("paid", "SELECT id, o.total, p.by AS how FROM orders o FULL JOIN payments p USING (id)");
    assertThat(tenon.row("paid", "4")).isEqualTo(json("{'id':4,'total':null,'how':'card'}"));
    assertThat(explain("paid", "1")).contains(json("'total':'orders','how':'payments'"));
    assertThat(tenon.sql("EXPLAIN paid").ok())
        .contains("Merge into paid by COALESCE(o.id, p.id)")
        .doesNotContain("JOIN by");
  }

  @Test
  void aChainStartsWithOneMergeAndSaysWhenItsWhereHidesARow() {
    create(
        "cards",
        "SELECT o.id, b.name FROM orders o JOIN payments p ON p.id = o.id LEFT JOIN buyers b ON b.id = o.buyer WHERE p.by = 'card'");
    assertThat(tenon.sql("EXPLAIN cards").ok())
        .contains(
            "Keep each row in cards by (id)",
            "LEFT JOIN by o.buyer = b.id, to one row of b",
            "Merge by o.id");
    assertThat(explain("cards", "2")).contains("WHERE condition does not hold");
    assertThat(explain("cards", "3")).contains(json("'missing':['payments']"));
  }

  @Test
  void aCastThatFailsIsADeadLetterOfTheFirstTablesRecord() {
    create(
        "totals",
        "SELECT o.id, CAST(o.total AS int) total FROM orders o JOIN payments p USING (id)");
    assertThat(tenon.sql("SELECT * FROM totals").rows())
        .map(Json::toText)
        .containsExactly(json("{'id':1,'total':5}"));
    assertThat(
            tenon
                .sql("SELECT source, reason FROM system.dead_letters WHERE target = 'totals'")
                .rows())
        .singleElement()
        .asString()
        .contains("orders", "six");
  }

  @Test
  void tablesThatMultiplyOrKeepRowsAddTheirKeys() {
    create("bought", "SELECT b.id buyer, o.id FROM buyers b FULL JOIN orders o ON o.buyer = b.id");
    assertThat(tenon.row("bought", "7/3")).isEqualTo(json("{'buyer':7,'id':3}"));
    assertThat(tenon.row("bought", "8/null")).isEqualTo(json("{'buyer':8,'id':null}"));
    assertThat(tenon.row("bought", "null/2")).isEqualTo(json("{'buyer':null,'id':2}"));
  }

  @Test
  void groupsKnowWhichInputsTheyHave() {
    create(
        "counted",
        "SELECT b.id, COUNT(o.id) n FROM buyers b LEFT JOIN orders o ON o.buyer = b.id GROUP BY b.id");
    assertThat(tenon.row("counted", "7")).isEqualTo(json("{'id':7,'n':2}"));
    assertThat(explain("counted", "8")).contains("buyers").doesNotContain("orders");
    // The order of a buyer who is not there has a hidden row.
    assertThat(explain("counted", "9")).contains(json("'missing':['buyers']"));
    assertThat(health("counted"))
        .contains(
            json("{'input':'buyers','required':true,'rows_with':2,'rows_without':1}"),
            json("{'input':'orders','required':false,'rows_with':2,'rows_without':1}"));
  }

  @Test
  void aStarKeepsBothSidesOfASelfJoin() {
    create("twice", "SELECT * FROM buyers a JOIN buyers b ON b.id = a.id + 1");
    assertThat(tenon.row("twice", "7"))
        .isEqualTo(json("{'id':7,'name':'Ann','b.id':8,'b.name':'Bo'}"));
    assertThat(explain("twice", "8")).contains(json("'missing':['b']"));
  }

  @Test
  void whatCannotBeKeptIsRefusedWithItsRemedy() {
    Map.of(
            "orders o JOIN clicks c ON c.id = o.id", "CREATE TABLE",
            "orders o JOIN buyers b ON o.buyer < b.id", "at least one equality",
            "orders o, buyers b", "at least one equality",
            "orders o JOIN (SELECT id FROM buyers) b ON o.buyer = b.id",
                "Make this part a collection")
        .forEach(
            (from, remedy) ->
                assertThat(
                        tenon
                            .sql("CREATE COLLECTION bad AS SELECT o.id FROM " + from)
                            .refusal(400, "NOT_SUPPORTED"))
                    .contains(remedy));
  }
}
