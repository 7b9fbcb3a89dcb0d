package dev.tenon.benchmarks.suite;

import dev.tenon.benchmarks.harness.BenchmarkFailure;
import dev.tenon.benchmarks.harness.Daemon;
import dev.tenon.benchmarks.harness.Kafka;
import dev.tenon.benchmarks.harness.Report;
import dev.tenon.benchmarks.harness.Samples;
import dev.tenon.benchmarks.harness.TopicWriter;
import dev.tenon.benchmarks.harness.Wait;
import dev.tenon.benchmarks.workload.Digest;
import dev.tenon.benchmarks.workload.Families;
import java.util.List;

/** The same updates to the same children, once in groups of a hundred and once in one group. */
record GroupUpdates(Kafka kafka, Daemon daemon, int children) {
  private static final int SMALL_GROUP = 100;
  private static final int WARM_PASSES = 5;
  private static final String CREATE =
      """
      CREATE TABLE %1$s WITH (KAFKA_TOPIC='%1$s');
      CREATE COLLECTION %1$s_totals FROM %1$s AS
      SELECT parent, COUNT(*) AS children, SUM(amount) AS total, MAX(amount) AS highest
      FROM _input GROUP BY parent;""";

  private record Lane(String table, Families families, Samples micros) {}

  void compare(Report report) throws Exception {
    Lane small = prepare("small_groups", SMALL_GROUP);
    Lane big = prepare("big_group", children);
    for (int pass = 0; pass <= WARM_PASSES; pass++) {
      update(small);
      update(big);
    }
    report.table("us/update", "warm median", "fastest", "slowest");
    for (Lane lane : List.of(small, big)) {
      Samples micros = lane.micros();
      report.row(lane.table().replace('_', ' '), micros.median(), micros.min(), micros.max());
      report.figure(lane.table() + "_us_per_update", micros.median());
    }
    report.headline("big_group_cost", big.micros().median() / small.micros().median());
  }

  private Lane prepare(String table, int groupSize) throws Exception {
    var families = new Families(children, groupSize);
    // One partition keeps the updates in order, and gives neither side more threads.
    kafka.load(table, 1, families.children().stream());
    daemon.sql(CREATE.formatted(table));
    daemon.checkpoint();
    return new Lane(table, families, new Samples());
  }

  private void update(Lane lane) throws Exception {
    try (TopicWriter writer = TopicWriter.transactional(kafka, lane.table())) {
      writer.stage(lane.families().nextUpdates(children));
      long startNanos = System.nanoTime();
      writer.release();
      kafka.awaitTransactionMarkers(lane.table());
      daemon.checkpoint();
      double micros = 1e6 * Wait.secondsSince(startNanos) / children;
      lane.micros().add(micros);
      Report.progress("%-16s %.2f us/update", lane.table(), micros);
    }
    BenchmarkFailure.requireSame(
        "the totals of " + lane.table(),
        Digest.of(lane.families().rows()),
        daemon.rows(lane.table() + "_totals"));
  }
}
