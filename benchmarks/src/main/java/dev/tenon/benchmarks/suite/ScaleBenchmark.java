package dev.tenon.benchmarks.suite;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.benchmarks.harness.BenchmarkFailure;
import dev.tenon.benchmarks.harness.Daemon;
import dev.tenon.benchmarks.harness.FirstRelease;
import dev.tenon.benchmarks.harness.Kafka;
import dev.tenon.benchmarks.harness.Lab;
import dev.tenon.benchmarks.harness.Report;
import dev.tenon.benchmarks.harness.Samples;
import dev.tenon.benchmarks.harness.Wait;
import dev.tenon.benchmarks.load.Crew;
import dev.tenon.benchmarks.workload.Customers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The same collection at two sizes: what a record, a row and a restart cost at each. */
@Command(name = "scale", description = "Time, memory and restart at 1 M and at 10 M keys.")
public final class ScaleBenchmark extends Benchmark {
  private static final String RELEASE = "release";
  private static final int GROWTH = 10;
  private static final int ROWS_CHECKED_WHILE_LOADING = 100;
  private static final String LONGEST_STEP = "tenon_step_seconds_max";
  private static final Duration LOOK_INTERVAL = Duration.ofSeconds(2);
  private static final String RELATION = "relation=\"" + CustomerSql.COLLECTION + "\"";

  @Option(
      names = "--keys",
      converter = Positive.class,
      description = "The smaller size. The larger is ten times as many.")
  private int keys = 1_000_000;

  @Option(
      names = "--passes",
      converter = Positive.class,
      description = "Warm passes at the smaller size. The larger gets one.")
  private int passes = 3;

  @Option(
      names = "--release",
      description =
          "The first release's launcher. By default it is built from the repository's history.")
  private @Nullable Path release;

  @Option(names = "--only", split = ",", description = "Any of tenon, release. Tenon always runs.")
  private List<String> only = new ArrayList<>();

  private record Restart(double firstLookupSeconds, double readySeconds) {}

  /**
   * @param addedPerRow by how much the rows made the process's resident memory grow
   * @param memoryPerRow the daemon's own estimate
   */
  private record Cost(
      int rows,
      double microsPerRecord,
      double addedPerRow,
      double memoryPerRow,
      double storedPerRow,
      double residentPerRow,
      double longestStepMillis,
      Restart restart) {}

  @Override
  void run(Lab lab, Kafka kafka, Report report) throws Exception {
    Path releaseLauncher = null;
    if (chosen(only, List.of(TENON, RELEASE)).contains(RELEASE)) {
      releaseLauncher = release != null ? release : FirstRelease.launcher();
    }
    Customers few = Customers.onceEach("few", keys);
    Customers many = Customers.onceEach("many", Math.multiplyExact(GROWTH, keys));
    kafka.load(few);
    Cost small = measure(Daemon.start(lab, kafka, "small"), few, few, passes);
    kafka.load(many);
    Cost large = measure(Daemon.start(lab, kafka, "large"), few, many, 1);

    Restart released =
        releaseLauncher == null
            ? null
            : restartOfRelease(Daemon.start(releaseLauncher, lab, kafka, RELEASE), many);

    report.table(
        "keys",
        "us/record",
        "added B/row",
        "state B/row",
        "stored B/row",
        "resident B/row",
        "longest step ms",
        "first lookup s",
        "ready s");
    for (Cost cost : List.of(small, large)) {
      report.row(
          String.format(Locale.ROOT, "%,d", cost.rows()),
          cost.microsPerRecord(),
          cost.addedPerRow(),
          cost.memoryPerRow(),
          cost.storedPerRow(),
          cost.residentPerRow(),
          cost.longestStepMillis(),
          cost.restart().firstLookupSeconds(),
          cost.restart().readySeconds());
    }
    report.headline("time_per_record_growth", large.microsPerRecord() / small.microsPerRecord());
    report.headline("bytes_per_row_growth", large.memoryPerRow() / small.memoryPerRow());
    report.headline("bytes_per_row", large.addedPerRow());
    if (released != null) {
      report.headline(
          "restart_speedup", released.firstLookupSeconds() / large.restart().firstLookupSeconds());
      report.figure("release_first_lookup_s", released.firstLookupSeconds());
      report.figure("ready_speedup", released.readySeconds() / large.restart().readySeconds());
    }
    report.headline(
        "restart_s_per_million_rows", large.restart().readySeconds() * 1e6 / large.rows());
    report.headline("longest_step_ms", large.longestStepMillis());
    report.headline("longest_step_growth", large.longestStepMillis() / small.longestStepMillis());
    report.figure("first_lookup_s", large.restart().firstLookupSeconds());
    report.figure("state_bytes_per_row", large.memoryPerRow());
    report.figure("stored_bytes_per_row", large.storedPerRow());
    report.figure("resident_bytes_per_row", large.residentPerRow());
  }

  /** Both sizes get the same cold pass first, so that neither pays for compilation. */
  private static Cost measure(Daemon daemon, Customers warmUp, Customers workload, int passes)
      throws Exception {
    var micros = new Samples();
    for (Customers inputs : new LinkedHashSet<>(List.of(warmUp, workload))) {
      daemon.sql(new CustomerSql(inputs).createStreams());
    }
    micros.add(microsPerRecord(daemon, warmUp));
    daemon.sql(CustomerSql.DROP_COLLECTION);
    Wait.until(
        "the cold pass's steps to be forgotten",
        LOOK_INTERVAL,
        () -> daemon.gauge(LONGEST_STEP) == 0);
    long emptyBytes = daemon.process().residentBytes();
    double longestStepMillis = 0;
    try (var crew = new Crew()) {
      crew.start(
          () -> {
            for (int pass = 1; pass <= passes; pass++) {
              if (pass > 1) {
                daemon.sql(CustomerSql.DROP_COLLECTION);
              }
              micros.add(microsPerRecord(daemon, workload));
            }
          });
      for (boolean isDone = false; !isDone; Thread.sleep(LOOK_INTERVAL.toMillis())) {
        isDone = crew.isDone();
        longestStepMillis = Math.max(longestStepMillis, 1e3 * daemon.gauge(LONGEST_STEP));
      }
    }
    int rows = workload.keys();
    verify(daemon, workload);
    long residentBytes = daemon.process().residentBytes();
    var cost =
        new Cost(
            rows,
            micros.median(),
            (double) (residentBytes - emptyBytes) / rows,
            daemon.gauge("tenon_state_memory_bytes") / rows,
            daemon.gauge("tenon_state_bytes", RELATION) / rows,
            (double) residentBytes / rows,
            longestStepMillis,
            crashAndRestart(daemon, workload));
    verify(daemon, workload);
    daemon.discard();
    return cost;
  }

  private static double microsPerRecord(Daemon daemon, Customers workload) throws Exception {
    double seconds = daemon.secondsToBuild(new CustomerSql(workload).createMerged());
    Report.progress("merged %,d keys in %.1f s", workload.keys(), seconds);
    return 1e6 * seconds / workload.records();
  }

  private static Restart restartOfRelease(Daemon daemon, Customers workload) throws Exception {
    var sql = new CustomerSql(workload);
    daemon.sql(sql.createStreams());
    Report.progress("the release merged them in %.1f s", daemon.secondsToBuild(sql.createMerged()));
    Restart restart = crashAndRestart(daemon, workload);
    daemon.discard();
    return restart;
  }

  private static Restart crashAndRestart(Daemon daemon, Customers workload) throws Exception {
    List<ObjectNode> sample = RowSample.of(workload);
    daemon.crash();
    long startNanos = System.nanoTime();
    daemon.awaitOk(
        "/v1/tables/%s/rows/%s"
            .formatted(CustomerSql.COLLECTION, sample.get(0).path("id").asText()));
    RowSample.verify(daemon, sample.subList(0, 1));
    double firstLookupSeconds = Wait.secondsSince(startNanos);
    RowSample.verify(daemon, sample.subList(0, ROWS_CHECKED_WHILE_LOADING));
    daemon.awaitOk("/readyz");
    return new Restart(firstLookupSeconds, Wait.secondsSince(startNanos));
  }

  private static void verify(Daemon daemon, Customers workload) throws Exception {
    BenchmarkFailure.requireSame(
        "rows", workload.keys(), (int) daemon.gauge("tenon_rows", RELATION));
    RowSample.verify(daemon, workload);
  }
}
