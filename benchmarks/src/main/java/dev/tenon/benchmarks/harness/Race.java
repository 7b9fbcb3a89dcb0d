package dev.tenon.benchmarks.harness;

import dev.tenon.benchmarks.workload.Digest;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Contenders doing one job in turns, so that a slow minute of the machine hits them all. */
public final class Race {
  private final long records;
  private final Digest expected;
  private final Map<String, Lane> lanes = new LinkedHashMap<>();

  private record Lane(Child process, Job job, Samples rates) {}

  public Race(long records, Digest expected) {
    this.records = records;
    this.expected = expected;
  }

  public void enter(String name, Child process, Job job) {
    lanes.put(name, new Lane(process, job, new Samples()));
  }

  public void run(int warmPasses) throws Exception {
    for (int pass = 0; pass <= warmPasses; pass++) {
      for (Map.Entry<String, Lane> lane : lanes.entrySet()) {
        Job.Outcome outcome = lane.getValue().job().pass(pass);
        if (outcome.rows() != null) {
          BenchmarkFailure.requireSame("the rows of " + lane.getKey(), expected, outcome.rows());
        }
        double rate = records / outcome.seconds();
        lane.getValue().rates().add(rate);
        Report.progress("pass %d  %-16s %,10.0f records/s", pass, lane.getKey(), rate);
      }
    }
  }

  /** Adds a table of rates, and each contender's own figures. */
  public void describe(Report report) throws IOException {
    report.table("records/s", "warm median", "slowest", "fastest", "cold", "peak resident MB");
    for (Map.Entry<String, Lane> lane : lanes.entrySet()) {
      Samples rates = lane.getValue().rates();
      double megabytes = lane.getValue().process().peakResidentBytes() / 1e6;
      String name = lane.getKey();
      report.row(name, rates.median(), rates.min(), rates.max(), rates.cold(), megabytes);
      String prefix = name.replace('-', '_');
      report.figure(prefix + "_records_per_s", rates.median());
      report.figure(prefix + "_cold_records_per_s", rates.cold());
      report.figure(prefix + "_peak_resident_mb", megabytes);
    }
    report.figure("records", (double) records);
    report.figure("rows", (double) expected.rows());
  }

  /** Adds the ratio of two contenders' median rates, if both ran. */
  public void compare(Report report, String figure, String contender, String peer) {
    Lane ours = lanes.get(contender);
    Lane theirs = lanes.get(peer);
    if (ours != null && theirs != null) {
      report.headline(figure, ours.rates().median() / theirs.rates().median());
    }
  }
}
