package dev.tenon.benchmarks.suite;

import dev.tenon.benchmarks.harness.Daemon;
import dev.tenon.benchmarks.harness.Kafka;
import dev.tenon.benchmarks.harness.Lab;
import dev.tenon.benchmarks.harness.Report;
import dev.tenon.benchmarks.workload.Customers;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Lookups and probes on a fixed schedule, while records arrive at a fixed rate. */
@Command(name = "mixed", description = "Lookup latency and freshness during steady ingestion.")
public final class MixedBenchmark extends Benchmark {
  @Option(names = "--seconds", converter = Positive.class, description = "The length of the load.")
  private int seconds = 60;

  @Option(
      names = "--warm-up",
      converter = Positive.class,
      description = "Seconds of load beforehand.")
  private int warmUpSeconds = 20;

  @Option(names = "--rate", converter = Positive.class, description = "Records per second.")
  private int recordRate = 100_000;

  @Option(names = "--lookups", converter = Positive.class, description = "Lookups per second.")
  private int lookupRate = 10_000;

  @Option(names = "--connections", converter = Positive.class, description = "For the lookups.")
  private int connections = 8;

  @Option(names = "--only", split = ",", description = "Any of steady, half-limit.")
  private List<String> only = new ArrayList<>();

  @Override
  void run(Lab lab, Kafka kafka, Report report) throws Exception {
    List<String> parts = chosen(only, List.of("steady", "half-limit"));
    Daemon daemon = Daemon.start(lab, kafka, TENON);
    var load = new MixedLoad(kafka, daemon, recordRate, lookupRate, connections);
    load.run("warm_up", warmUpSeconds, new Report());
    if (parts.contains("steady")) {
      load.run("customer", seconds, report);
    }
    if (parts.contains("half-limit")) {
      runAtHalfLimit(kafka, daemon, report);
    }
  }

  private void runAtHalfLimit(Kafka kafka, Daemon daemon, Report report) throws Exception {

    int halfLimit = (int) (recordsPerSecondAtMost(kafka, daemon) / 2);
    Report atHalfLimit = new Report();
    new MixedLoad(kafka, daemon, halfLimit, lookupRate, connections)
        .run("half_limit", warmUpSeconds, atHalfLimit);
    report.headline("half_limit_records_per_s", halfLimit);
    for (String figure : List.of("lookup_p99_ms", "freshness_p99_vs_consumer")) {
      report.headline("half_limit_" + figure, atHalfLimit.headlineOf(figure));
    }
  }

  /** One warm pass of {@code ingest}. */
  private static double recordsPerSecondAtMost(Kafka kafka, Daemon daemon) throws Exception {
    Customers workload = new WorkloadOptions().customers("backlog");
    kafka.load(workload);
    var sql = new CustomerSql(workload);
    daemon.sql(sql.createStreams());
    double seconds = daemon.secondsToBuild(sql.createMerged());
    daemon.sql(CustomerSql.DROP_COLLECTION + "VACUUM;");
    return workload.records() / seconds;
  }
}
