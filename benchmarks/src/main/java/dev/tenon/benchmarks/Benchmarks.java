package dev.tenon.benchmarks;

import dev.tenon.benchmarks.harness.BenchmarkFailure;
import dev.tenon.benchmarks.suite.ChangesBenchmark;
import dev.tenon.benchmarks.suite.ClusterBenchmark;
import dev.tenon.benchmarks.suite.CrashBenchmark;
import dev.tenon.benchmarks.suite.DialectBenchmark;
import dev.tenon.benchmarks.suite.IdleBenchmark;
import dev.tenon.benchmarks.suite.IngestBenchmark;
import dev.tenon.benchmarks.suite.LookupBenchmark;
import dev.tenon.benchmarks.suite.MicroBenchmarks;
import dev.tenon.benchmarks.suite.MixedBenchmark;
import dev.tenon.benchmarks.suite.NestedBenchmark;
import dev.tenon.benchmarks.suite.QueryBenchmark;
import dev.tenon.benchmarks.suite.ScaleBenchmark;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Runs one benchmark, from the project's root. */
@Command(
    name = "benchmarks/run",
    description = "Measures Tenon beside its peers. See docs/performance.md.",
    showDefaultValues = true,
    scope = ScopeType.INHERIT,
    subcommands = {
      IngestBenchmark.class,
      LookupBenchmark.class,
      QueryBenchmark.class,
      CrashBenchmark.class,
      ClusterBenchmark.class,
      ScaleBenchmark.class,
      ChangesBenchmark.class,
      NestedBenchmark.class,
      MixedBenchmark.class,
      DialectBenchmark.class,
      IdleBenchmark.class,
      MicroBenchmarks.class
    })
public final class Benchmarks {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this text.")
  boolean help;

  private Benchmarks() {}

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Benchmarks())
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> {
                  if (!(failure instanceof BenchmarkFailure)) {
                    throw failure;
                  }
                  System.err.println("The benchmark failed: " + failure.getMessage());
                  return 1;
                })
            .execute(arguments));
  }
}
