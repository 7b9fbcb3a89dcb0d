package dev.tenon.benchmarks.suite;

import dev.tenon.benchmarks.harness.BenchmarkFailure;
import dev.tenon.benchmarks.harness.Kafka;
import dev.tenon.benchmarks.harness.Lab;
import dev.tenon.benchmarks.harness.Report;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Option;

/** A benchmark gets a scratch folder and a broker, and fills in a report. */
abstract class Benchmark implements Callable<Integer> {
  static final String TENON = "tenon";

  // Not the system's temporary folder: where that is in memory, syncing would cost nothing.
  @Option(names = "--scratch", description = "Where topics and state go during the run.")
  private Path scratch = Path.of("benchmarks", "target");

  abstract void run(Lab lab, Kafka kafka, Report report) throws Exception;

  @Override
  public final Integer call() throws Exception {
    var report = new Report();
    try (var lab = new Lab(scratch);
        Kafka kafka = lab.startKafka()) {
      run(lab, kafka, report);
    }
    System.out.println(report.text());
    return report.failed() ? 1 : 0;
  }

  /** Those of {@code all} that {@code --only} picks. */
  static List<String> chosen(List<String> only, List<String> all) {
    if (!all.containsAll(only)) {
      throw new BenchmarkFailure("--only takes any of " + String.join(",", all));
    }
    return only.isEmpty() ? all : only;
  }
}
