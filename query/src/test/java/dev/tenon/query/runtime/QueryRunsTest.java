package dev.tenon.query.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ingest.node.loop.StepWorkers;
import dev.tenon.ingest.node.subscriptions.SubscriptionLimits;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.store.Parallel;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A query that takes its records in runs writes what it would if it took them one at a time. */
class QueryRunsTest {
  private static final Quota ONE_AT_A_TIME = new Quota(1, 1 << 20);
  private static final Quota USUAL = new Quota(4_096, 32 << 20);

  static List<String> queries() {
    return List.of(
        "STREAM j %s SELECT k, LPAD(g, n, 'x') AS wide FROM s",
        "TABLE j %s SELECT g, LATEST_BY_OFFSET(n, 20) AS ns FROM s GROUP BY g HAVING COUNT(*) %% 3 > 0",
        "TABLE j %s SELECT g, SUM(n) AS n FROM s WINDOW HOPPING (SIZE 300 MILLISECONDS,"
            + " ADVANCE BY 100 MILLISECONDS, GRACE PERIOD 20 MILLISECONDS) GROUP BY g",
        "TABLE j %s SELECT g, SUM(n) AS n FROM s WINDOW TUMBLING (SIZE 200 MILLISECONDS,"
            + " GRACE PERIOD 20 MILLISECONDS) GROUP BY g EMIT FINAL",
        "TABLE j %s SELECT g, COUNT(*) AS n FROM s WINDOW SESSION (50 MILLISECONDS) GROUP BY g",
        "TABLE j %s SELECT t.g, LATEST_BY_OFFSET(s.n) AS n FROM s JOIN t ON s.k = t.k GROUP BY t.g",
        "STREAM j %s SELECT t.g, s.n, u.n FROM s JOIN t ON s.k = t.k JOIN u ON t.g = u.k",
        "TABLE j %s SELECT t.k, t.n, u.n FROM t LEFT JOIN u ON t.g = u.k");
  }

  /** With few bytes, a run is cut short while some shards are ahead of others. */
  @ParameterizedTest
  @MethodSource("queries")
  void underAnyQuotaAndAcrossRestarts(String query) {
    List<String> expected = outputOf(query, 1_500, ONE_AT_A_TIME, Parallel.SERIAL, false);
    assertThat(expected).hasSizeGreaterThan(50);

    for (Quota quota : List.of(USUAL, new Quota(4_096, 4 << 10), new Quota(40, 20 << 10))) {
      for (boolean restarts : List.of(false, true)) {
        assertThat(outputOf(query, 1_500, quota, Parallel.SERIAL, restarts))
            .as("%s, restarts: %s", quota, restarts)
            .isEqualTo(expected);
      }
    }
  }

  /** Turns start short, so it takes this many records until runs are shared. */
  @ParameterizedTest
  @MethodSource("queries")
  void onManyThreads(String query) {
    List<String> expected = outputOf(query, 15_000, USUAL, Parallel.SERIAL, false);

    try (StepWorkers workers = new StepWorkers(4)) {
      for (Quota quota : List.of(USUAL, new Quota(4_096, 600 << 10))) {
        assertThat(outputOf(query, 15_000, quota, workers, false))
            .as("%s", quota)
            .isEqualTo(expected);
      }
    }
  }

  private static List<String> outputOf(
      String query, int records, Quota quota, Parallel parallel, boolean restarts) {
    String columns = "(k STRING %sKEY, g STRING, n INT) WITH (KAFKA_TOPIC='%s', PARTITIONS=1)";
    try (SteppedNode node =
        new SteppedNode(
            SubscriptionLimits.defaults(),
            quota,
            parallel,
            "CREATE STREAM s " + columns.formatted("", "s"),
            "CREATE TABLE t " + columns.formatted("PRIMARY ", "t"),
            "CREATE TABLE u " + columns.formatted("PRIMARY ", "u"),
            "CREATE " + query.formatted("WITH (KAFKA_TOPIC='j', PARTITIONS=1) AS"))) {
      node.deployAll();
      Random random = new Random(1);
      // A join of tables takes its records as they are delivered, so each topic comes in one piece.
      for (String topic : List.of("u", "t", "u", "s")) {
        send(node, topic, topic.equals("s") ? records : 300, random);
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

  private static void send(SteppedNode node, String topic, int records, Random random) {
    for (int i = 0; i < records; i++) {
      String key = "k" + random.nextInt(topic.equals("u") ? 20 : 200);
      String value = "{\"g\":\"k%d\",\"n\":%d}".formatted(random.nextInt(20), random.nextInt(200));
      node.broker.append(
          new Topics.Outgoing(topic, key.getBytes(UTF_8), value.getBytes(UTF_8)),
          0,
          i + random.nextInt(50));
    }
  }
}
