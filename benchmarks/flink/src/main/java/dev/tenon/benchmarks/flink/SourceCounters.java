package dev.tenon.benchmarks.flink;

import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** Lets this JVM see Flink's own count of the records that its sources have read. */
public final class SourceCounters implements MetricReporterFactory, MetricReporter {
  private static final Set<Counter> COUNTERS = ConcurrentHashMap.newKeySet();

  /** Since {@link #forget}. */
  static long recordsRead() {
    return COUNTERS.stream().mapToLong(Counter::getCount).sum();
  }

  static void forget() {
    COUNTERS.clear();
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
    if (name.equals("numRecordsIn")
        && group.getAllVariables().getOrDefault("<operator_name>", "").startsWith("Source")) {
      COUNTERS.add((Counter) metric);
    }
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {}

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return this;
  }

  @Override
  public void open(MetricConfig config) {}

  @Override
  public void close() {}
}
