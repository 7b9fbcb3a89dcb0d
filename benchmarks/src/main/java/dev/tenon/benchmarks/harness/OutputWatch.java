package dev.tenon.benchmarks.harness;

import dev.tenon.benchmarks.workload.Digest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds when a topic's committed rows became right. It watches only offsets while the contender is
 * busy, since reading the rows would take a core from it.
 */
public final class OutputWatch implements AutoCloseable {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);
  private static final Duration QUIET = Duration.ofMillis(500);
  private static final Duration GIVE_UP = Duration.ofSeconds(45);

  private record Commit(Map<TopicPartition, Long> ends, long nanos) {}

  private final Kafka kafka;
  private final String topic;
  private final Child contender;
  private final ScheduledExecutorService poller = Executors.newSingleThreadScheduledExecutor();
  private final Future<?> polling;
  private volatile Commit last;

  public OutputWatch(Kafka kafka, String topic, Child contender) throws Exception {
    this.kafka = kafka;
    this.topic = topic;
    this.contender = contender;
    var partitions = kafka.endOffsets(List.of(topic)).keySet();
    last = new Commit(kafka.committedEnds(partitions), System.nanoTime());
    polling =
        poller.scheduleWithFixedDelay(
            this::poll, 0, POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Waits for these rows, and returns the {@code nanoTime} of the commit that completed them. */
  public long awaitRows(Digest expected) throws Exception {
    long startNanos = System.nanoTime();
    long busyNanos = startNanos;
    Commit checked = null;
    Digest found = Digest.EMPTY;
    while (System.nanoTime() - busyNanos < GIVE_UP.toNanos()) {
      Wait.requireTimeLeft("the rows of " + topic, startNanos);
      Commit commit = last;
      if (!contenderRests() || !commit.equals(last)) {
        busyNanos = System.nanoTime();
      } else if (!commit.equals(checked)) {
        checked = commit;
        found = kafka.finalRows(topic);
        if (found.equals(expected) && commit.equals(last)) {
          return commit.nanos();
        }
      }
    }
    throw new BenchmarkFailure("%s should have %s, but has %s".formatted(topic, expected, found));
  }

  /** Whether it takes under half a core for a while. */
  private boolean contenderRests() throws Exception {
    Duration before = contender.processorTime();
    Thread.sleep(QUIET.toMillis());
    if (polling.isDone()) {
      polling.get(); // Throws what stopped it.
    }
    return contender.processorTime().minus(before).compareTo(QUIET.dividedBy(2)) < 0;
  }

  private void poll() {
    try {
      Map<TopicPartition, Long> ends = kafka.committedEnds(last.ends().keySet());
      if (!ends.equals(last.ends())) {
        last = new Commit(ends, System.nanoTime());
      }
    } catch (Exception e) {
      throw new IllegalStateException("Cannot watch " + topic, e);
    }
  }

  @Override
  public void close() {
    poller.shutdownNow();
  }
}
