package dev.tenon.benchmarks.suite;

import dev.tenon.benchmarks.harness.Child;
import dev.tenon.benchmarks.harness.Job;
import dev.tenon.benchmarks.harness.Kafka;
import dev.tenon.benchmarks.harness.OutputWatch;
import dev.tenon.benchmarks.harness.Publisher;
import dev.tenon.benchmarks.harness.Report;
import dev.tenon.benchmarks.harness.Samples;
import dev.tenon.benchmarks.harness.TopicWriter;
import dev.tenon.benchmarks.workload.Customers;
import dev.tenon.benchmarks.workload.Shop;
import dev.tenon.benchmarks.workload.Shop.Table;
import java.util.ArrayList;
import java.util.List;

/**
 * One contender's passes of {@code nested}. It reads a backlog, and once those rows are published,
 * a burst of changes. Each pass has topics of its own, since it leaves the changes in them.
 */
record LoadThenUpdate(
    String name,
    Child process,
    Publisher publisher,
    Kafka kafka,
    Shop.Phase load,
    Shop.Phase updates,
    Samples loadSeconds,
    Samples updateSeconds)
    implements Job {
  LoadThenUpdate(
      String name,
      Child process,
      Publisher publisher,
      Kafka kafka,
      Shop.Phase load,
      Shop.Phase updates) {
    this(name, process, publisher, kafka, load, updates, new Samples(), new Samples());
  }

  @Override
  public Outcome pass(int number) throws Exception {
    String prefix = name + "-" + number;
    for (Table table : Table.values()) {
      kafka.load(table.topic(prefix), Customers.PARTITIONS, load.of(table).stream());
    }
    kafka.create(Publisher.output(prefix), Customers.PARTITIONS);
    double loading;
    double updating;
    try (var output = new OutputWatch(kafka, Publisher.output(prefix), process)) {
      long spentNanos = publisher.start(prefix);
      long startNanos = System.nanoTime() - spentNanos;
      loading = (output.awaitRows(load.rows()) - startNanos) / 1e9;
      long releaseNanos = releaseUpdates(prefix);
      updating = (output.awaitRows(updates.rows()) - releaseNanos) / 1e9;
    }
    publisher.stop();
    kafka.deleteTopicsStartingWith(prefix + "-");
    loadSeconds.add(loading);
    updateSeconds.add(updating);
    return new Outcome(loading + updating, updates.rows());
  }

  /** Writes the updates unseen, and returns the time at which it began to commit them. */
  private long releaseUpdates(String prefix) {
    List<TopicWriter> writers = new ArrayList<>();
    try {
      for (Table table : Table.values()) {
        TopicWriter writer = TopicWriter.transactional(kafka, table.topic(prefix));
        writers.add(writer);
        writer.stage(updates.of(table));
      }
      long releaseNanos = System.nanoTime();
      writers.forEach(TopicWriter::release);
      return releaseNanos;
    } finally {
      writers.forEach(TopicWriter::close);
    }
  }

  void describe(Report report) {
    report.row(name, loadSeconds.median(), updateSeconds.median());
    String stem = name.replace('-', '_');
    report.figure(stem + "_load_s", loadSeconds.median());
    report.figure(stem + "_update_s", updateSeconds.median());
  }
}
