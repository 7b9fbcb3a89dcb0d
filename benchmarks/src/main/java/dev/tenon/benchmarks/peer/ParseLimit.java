package dev.tenon.benchmarks.peer;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import dev.tenon.benchmarks.harness.Job;
import dev.tenon.benchmarks.harness.Kafka;
import dev.tenon.benchmarks.harness.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** Polls, walks every token with Jackson's streaming parser, and keeps nothing. */
final class ParseLimit implements Job {
  private final JsonFactory json = new JsonFactory();
  private final Kafka kafka;
  private final List<String> topics;

  ParseLimit(Kafka kafka, List<String> topics) {
    this.kafka = kafka;
    this.topics = topics;
  }

  @Override
  public Outcome pass(int number) throws Exception {
    Map<TopicPartition, Long> ends = kafka.endOffsets(topics);
    var progress = new Progress(ends.values().stream().mapToLong(end -> end).sum());
    List<Callable<Double>> readers = new ArrayList<>();
    for (List<TopicPartition> share :
        ends.keySet().stream()
            .collect(Collectors.groupingBy(partition -> partition.partition() % Peer.threads()))
            .values()) {
      readers.add(() -> read(share, share.stream().mapToLong(ends::get).sum(), progress));
    }
    ExecutorService threads = Executors.newFixedThreadPool(readers.size());
    try {
      double seconds = 0;
      for (Future<Double> reader : threads.invokeAll(readers)) {
        seconds = Math.max(seconds, reader.get());
      }
      return new Outcome(seconds, null);
    } finally {
      threads.shutdownNow();
    }
  }

  /** Returns the pass's time at this reader's last record, before its consumer closes. */
  private double read(List<TopicPartition> partitions, long records, Progress progress)
      throws IOException {
    long startNanos = System.nanoTime();
    try (var consumer = kafka.consumer(partitions)) {
      for (long left = records; left > 0; ) {
        Wait.requireTimeLeft("the end of " + partitions, startNanos);
        var batch = consumer.poll(Duration.ofMillis(100));
        if (!batch.isEmpty()) {
          progress.saw(batch.count());
        }
        for (var record : batch) {
          walk(record.value());
        }
        left -= batch.count();
      }
      return progress.seconds();
    }
  }

  private void walk(byte[] document) throws IOException {
    try (JsonParser parser = json.createParser(document)) {
      parser.nextToken();
      parser.skipChildren(); // Reads, and so checks, each token up to the closing brace.
    }
  }
}
