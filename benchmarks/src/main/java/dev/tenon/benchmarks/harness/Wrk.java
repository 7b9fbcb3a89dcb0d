package dev.tenon.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.benchmarks.workload.Customers;
import dev.tenon.benchmarks.workload.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.stream.Stream;

/** Lookups of random customers, sent by {@code wrk} as fast as they are answered. */
public final class Wrk {
  private static final String SCRIPT = "random-keys.lua";
  private static final String RESULT = "result ";

  private final Lab lab;
  private final String pathPrefix;
  private final int keys;

  /** What one run measured. */
  public record Result(double requestsPerSecond, double p50Millis, double p99Millis) {}

  public Wrk(Lab lab, String table, int keys) throws IOException {
    this.lab = lab;
    this.pathPrefix = "/v1/tables/" + table + "/rows/c";
    this.keys = keys;
    try (InputStream script = requireNonNull(Wrk.class.getResourceAsStream("/" + SCRIPT))) {
      Files.copy(script, lab.path(SCRIPT));
    }
  }

  /**
   * Fails on any socket error, time-out or status from 400 up, which wrk counts for nothing. With
   * {@code inspectReplies} it fails on any status but 200; that slows wrk, so it is for warming up.
   */
  public Result run(String url, int seconds, int seed, boolean inspectReplies) throws IOException {
    var command = new ProcessBuilder("wrk", "-t1", "-c32", "-d" + seconds + "s");
    Stream.of(
            "-s",
            lab.path(SCRIPT),
            url,
            "--",
            pathPrefix,
            Customers.FIRST_ID,
            keys,
            seed,
            inspectReplies)
        .forEachOrdered(argument -> command.command().add(argument.toString()));
    Child wrk;
    try {
      wrk = lab.start("wrk", command);
    } catch (IOException e) {
      throw new BenchmarkFailure("it needs wrk (apt-get install wrk): " + e.getMessage());
    }
    String line;
    do {
      line = wrk.nextLine();
    } while (!line.startsWith(RESULT));
    var result = Json.parse(line.substring(RESULT.length()).getBytes(UTF_8));
    BenchmarkFailure.requireSame("failed requests to " + url, 0, result.path("failed").intValue());
    return new Result(
        result.path("requests").doubleValue() * 1e6 / result.path("duration_us").doubleValue(),
        result.path("p50_us").doubleValue() / 1e3,
        result.path("p99_us").doubleValue() / 1e3);
  }
}
