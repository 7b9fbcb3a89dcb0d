package dev.tenon.benchmarks.suite;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.benchmarks.harness.BenchmarkFailure;
import dev.tenon.benchmarks.harness.Daemon;
import dev.tenon.benchmarks.workload.Customers;
import dev.tenon.benchmarks.workload.Digest;
import dev.tenon.benchmarks.workload.Json;
import java.util.Random;
import java.util.stream.IntStream;

/** The check of a merged collection that is too large, or too incidental, to read whole. */
final class RowSample {
  private static final int ROWS = 1_000;

  private RowSample() {}

  static void verify(Daemon daemon, Customers workload) throws Exception {
    IntStream keys = new Random(0).ints(ROWS, 0, workload.keys());
    for (ObjectNode expected : workload.mergedRows(keys).toList()) {
      ObjectNode row = Json.parse(daemon.row(CustomerSql.COLLECTION, expected.path("id").asText()));
      if (!Digest.of(row).equals(Digest.of(expected))) {
        throw new BenchmarkFailure("expected the row " + expected + ", but got " + row);
      }
    }
  }
}
