package dev.tenon.query.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ingest.node.subscriptions.SubscriptionLimits;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.budget.Quota;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A query that takes its records in runs writes what it would if it took them one at a time. */
class QueryRunsTest {
  private static final int RECORDS = 1_500;
  private static final Quota ONE_AT_A_TIME = new Quota(1, 1 << 20);

  /** With few bytes, a run is cut short while some shards are ahead of others. */
  private static final List<Quota> QUOTAS =
      List.of(new Quota(4_096, 32 << 20), new Quota(4_096, 4 << 10), new Quota(40, 20 << 10));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "STREAM j %s SELECT k, LPAD(g, n, 'x') AS wide FROM s",
        "TABLE j %s SELECT g, COLLECT_LIST(n) AS ns FROM s GROUP BY g HAVING COUNT(*) %% 3 > 0",
        "TABLE j %s SELECT g, SUM(n) AS n FROM s WINDOW HOPPING (SIZE 300 MILLISECONDS,"
            + " ADVANCE BY 100 MILLISECONDS, GRACE PERIOD 20 MILLISECONDS) GROUP BY g",
        "TABLE j %s SELECT g, SUM(n) AS n FROM s WINDOW TUMBLING (SIZE 200 MILLISECONDS,"
            + " GRACE PERIOD 20 MILLISECONDS) GROUP BY g EMIT FINAL",
        "TABLE j %s SELECT g, COUNT(*) AS n FROM s WINDOW SESSION (50 MILLISECONDS) GROUP BY g",
        "TABLE j %s SELECT t.g, LATEST_BY_OFFSET(s.n) AS n FROM s JOIN t ON s.k = t.k GROUP BY t.g",
        "STREAM j %s SELECT t.g, s.n, u.n FROM s JOIN t ON s.k = t.k JOIN u ON t.g = u.k",
        "TABLE j %s SELECT t.k, t.n, u.n FROM t LEFT JOIN u ON t.g = u.k"
      })
  void underAnyQuotaAndAcrossRestarts(String query) {
    List<String> expected = outputOf(query, ONE_AT_A_TIME, false);
    assertThat(expected).hasSizeGreaterThan(50);

    for (Quota quota : QUOTAS) {
      assertThat(outputOf(query, quota, false)).as("%s", quota).isEqualTo(expected);
      assertThat(outputOf(query, quota, true)).as("%s, with restarts", quota).isEqualTo(expected);
    }
  }

  private static List<String> outputOf(String query, Quota quota, boolean restarts) {
    String columns = "(k STRING %sKEY, g STRING, n INT) WITH (KAFKA_TOPIC='%s', PARTITIONS=1)";
    try (SteppedNode node =
        new SteppedNode(
            SubscriptionLimits.defaults(),
            quota,
            "CREATE STREAM s " + columns.formatted("", "s"),
            "CREATE TABLE t " + columns.formatted("PRIMARY ", "t"),
            "CREATE TABLE u " + columns.formatted("PRIMARY ", "u"),
            "CREATE " + query.formatted("WITH (KAFKA_TOPIC='j', PARTITIONS=1) AS"))) {
      node.deployAll();
      Random random = new Random(1);
      // A join of tables takes its records as they are delivered, so each topic comes in one piece.
      for (String topic : List.of("u", "t", "u", "s")) {
        send(node, topic, random);
        for (int step = 1; restarts && step <= 30; step++) {
          node.pass(Duration.ofSeconds(1));
          node.engine.step();
          node.runBackground();
          if (step % 6 == 0) {
            node.restart();
          }
        }
        node.settle();
      }
      return node.broker.messages("j").stream()
          .map(
              it ->
                  Arrays.toString(it.key())
                      + it.timestampMillis()
                      + (it.value() == null ? "" : new String(it.value(), UTF_8)))
          .toList();
    }
  }

  private static void send(SteppedNode node, String topic, Random random) {
    for (int i = 0; i < (topic.equals("s") ? RECORDS : RECORDS / 5); i++) {
      String key = "k" + random.nextInt(topic.equals("u") ? 20 : 200);
      String value = "{\"g\":\"k%d\",\"n\":%d}".formatted(random.nextInt(20), random.nextInt(200));
      node.broker.append(
          new Topics.Outgoing(topic, key.getBytes(UTF_8), value.getBytes(UTF_8)),
          0,
          i + random.nextInt(50));
    }
  }
}
