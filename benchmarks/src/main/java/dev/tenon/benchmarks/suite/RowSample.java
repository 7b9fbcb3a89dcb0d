package dev.tenon.benchmarks.suite;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.benchmarks.harness.BenchmarkFailure;
import dev.tenon.benchmarks.harness.Daemon;
import dev.tenon.benchmarks.workload.Customers;
import dev.tenon.benchmarks.workload.Digest;
import dev.tenon.benchmarks.workload.Json;
import java.util.List;
import java.util.Random;

/** The check of a merged collection that is too large, or too incidental, to read whole. */
final class RowSample {
  private static final int ROWS = 1_000;

  private RowSample() {}

  static void verify(Daemon daemon, Customers workload) throws Exception {
    verify(daemon, of(workload));
  }

  static List<ObjectNode> of(Customers workload) {
    return workload.mergedRows(new Random(0).ints(ROWS, 0, workload.keys())).toList();
  }

  static void verify(Daemon daemon, List<ObjectNode> sample) throws Exception {
    for (ObjectNode expected : sample) {
      ObjectNode row = Json.parse(daemon.row(CustomerSql.COLLECTION, expected.path("id").asText()));
      if (!Digest.of(row).equals(Digest.of(expected))) {
        throw new BenchmarkFailure("expected the row " + expected + ", but got " + row);
      }
    }
  }
}
