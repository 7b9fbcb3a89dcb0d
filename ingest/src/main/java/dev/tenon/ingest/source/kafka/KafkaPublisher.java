package dev.tenon.ingest.source.kafka;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.source.Message;
import dev.tenon.ingest.source.Publisher;
import dev.tenon.ingest.source.RefusedRecords;
import dev.tenon.rollup.api.Topics.Outgoing;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.plan.Feed;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes each batch, with its mark, in one transaction. Only {@link #close} is for any thread.
 */
final class KafkaPublisher implements Publisher {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaPublisher.class);
  private static final Duration VISIBILITY_TIMEOUT = Duration.ofSeconds(2);
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(50);

  /**
   * A smaller transaction is fetched for less than it costs to stop a consumer and start it again.
   */
  private static final int LEAST_RECORDS_WORTH_AN_ECHO = 2_000;

  private final KafkaCluster cluster;
  private final FetchPool pool;
  private final String id;
  private final MarksTopic marks;
  private final Consumer<KafkaPublisher> onClose;
  private final AtomicReference<@Nullable Producer<byte[], byte[]>> producer =
      new AtomicReference<>();
  private final Echo.History history = new Echo.History();
  private volatile @Nullable Rows rows;
  private volatile boolean closed;

  private record Rows(Feed feed, Predicate<Message> replacesRow) {}

  KafkaPublisher(
      KafkaCluster cluster, FetchPool pool, String id, Consumer<KafkaPublisher> onClose) {
    this.pool = pool;
    this.cluster = cluster;
    this.id = id;
    this.marks = new MarksTopic(cluster, id);
    this.onClose = onClose;
  }

  @Override
  public @Nullable Mark lastWritten() {
    return recovering(
        () -> {
          marks.ensureTopic();
          return marks.lastWritten();
        });
  }

  @Override
  public void takeOver() {
    disconnect();
    var unused =
        recovering(
            () -> {
              marks.ensureTopic();
              Producer<byte[], byte[]> fresh = Producers.open(cluster.settings().publisher(id));
              producer.set(fresh);
              if (closed) {
                throw KafkaErrors.closed();
              }
              fresh.initTransactions();
              return fresh;
            });
  }

  @Override
  public @Nullable Mark lastCommitted() {
    return recovering(marks::lastCommitted);
  }

  private <T> @Nullable T recovering(Supplier<@Nullable T> step) {
    try {
      return step.get();
    } catch (RuntimeException e) {
      disconnect();
      String action = "resume publishing as '" + id + "'";
      throw cluster.explain(new Attempt(action, "READ and WRITE", List.of(MarksTopic.TOPIC)), e);
    }
  }

  @Override
  public void writeRowsOf(Feed feed, Predicate<Message> replacesRow) {
    rows = cluster.settings().hasInterceptors() ? null : new Rows(feed, replacesRow);
  }

  @Override
  public void publish(long mark, Iterator<Outgoing> records) {
    Rows table = rows;
    Echo echo = table == null ? null : pool.newEcho(table.feed, table.replacesRow);
    try {
      publish(mark, records, echo);
    } finally {
      if (echo != null) {
        echo.release();
        pool.awaitEcho(echo, false);
      }
    }
  }

  private void publish(long mark, Iterator<Outgoing> records, @Nullable Echo echo) {
    Producer<byte[], byte[]> current = producer.get();
    if (current == null) {
      throw closed
          ? KafkaErrors.closed()
          : new TenonException(
              ErrorCode.INTERNAL_ERROR, "Publisher '%s' must take over first.".formatted(id));
    }
    var receipts = new SendResults();
    Map<String, String> topicIds = new LinkedHashMap<>();
    int sent;
    try {
      CompletableFuture<String> marksExist = cluster.topicId(MarksTopic.TOPIC);
      current.beginTransaction();
      sent = send(current, records, topicIds, receipts, echo);
      // The mark goes last: while it is uncommitted, it holds up other publishers' recovery.
      marksExist.join();
      var unused = current.send(marks.toRecord(mark));
      current.commitTransaction();
    } catch (RuntimeException e) {
      Exception cause = Objects.requireNonNullElse(receipts.failure(), e);
      abandon(current, cause);
      Map<Integer, String> reasons = new HashMap<>();
      receipts
          .refusals()
          .forEach(
              (place, refusal) ->
                  reasons.put(
                      place, explain(Set.of(refusal.topic()), refusal.cause()).getMessage()));
      throw reasons.isEmpty()
          ? explain(topicIds.isEmpty() ? Set.of(MarksTopic.TOPIC) : topicIds.keySet(), cause)
          : new RefusedRecords(reasons);
    }
    // A table must not be ahead of the topic's end, which would look like a truncation.
    if (awaitVisible(receipts.lastOffsets())
        && echo != null
        && sent >= LEAST_RECORDS_WORTH_AN_ECHO
        && isOfPresentTopic(echo)) {
      pool.offer(echo, echo.toFetches(history));
    }
    history.note(receipts.lastOffsets(), topicIds);
  }

  /**
   * The topic may have been made again since the table last looked, even during the transaction.
   */
  private boolean isOfPresentTopic(Echo echo) {
    return cluster
        .topicId(echo.table().topic())
        .thenApply(echo.topicId()::equals)
        .exceptionally(failure -> false)
        .join();
  }

  private TenonException explain(Set<String> topics, Exception cause) {
    return cluster.explain(Attempt.to("publish to", "WRITE", topics), cause);
  }

  /** Returns how many records there were. */
  private int send(
      Producer<byte[], byte[]> current,
      Iterator<Outgoing> records,
      Map<String, String> topicIds,
      SendResults receipts,
      @Nullable Echo echo) {
    var pacer = new SendThrottle();
    String lastTopic = null;
    int place = 0;
    for (; records.hasNext(); place++) {
      Outgoing record = records.next();
      if (!record.topic().equals(lastTopic) && !topicIds.containsKey(record.topic())) {
        // Noted first, so that a failure names it.
        topicIds.put(record.topic(), "");
        // Left to itself, the producer would create a missing topic.
        topicIds.put(record.topic(), cluster.topicId(record.topic()).join());
      }
      lastTopic = record.topic();
      int echoPlace = echo == null ? Echo.NO_PLACE : echo.add(record);
      pacer.send(current, record, receipts.of(place, echo, echoPlace));
      // Again and again, since the table may only now have fetched the earlier records.
      if (echo != null && (place + 1) % LEAST_RECORDS_WORTH_AN_ECHO == 0) {
        pool.awaitEcho(echo, true);
      }
    }
    return place;
  }

  /** An open transaction holds up the topics' readers, so it is ended now if it can be. */
  private void abandon(Producer<byte[], byte[]> current, Exception cause) {
    try {
      if (!KafkaErrors.isTimeout(cause)) {
        current.abortTransaction();
      }
    } catch (RuntimeException e) {
      LOG.debug("The transaction of '{}' is left for recovery to settle.", id);
    } finally {
      disconnect();
    }
  }

  /**
   * A commit returns before its markers reach the partitions. Someone else's open transaction can
   * hide the records for longer, but they are published, so running out of time is no failure.
   * Returns whether they were seen.
   */
  private boolean awaitVisible(Map<TopicPartition, Long> lastOffsets) {
    List<TopicPartition> partitions = List.copyOf(lastOffsets.keySet());
    long deadlineNanos = System.nanoTime() + VISIBILITY_TIMEOUT.toNanos();
    long pauseNanos = Duration.ofMillis(1).toNanos();
    try {
      while (!areVisible(partitions, lastOffsets)) {
        if (System.nanoTime() - deadlineNanos >= 0) {
          return false;
        }
        LockSupport.parkNanos(pauseNanos);
        pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE.toNanos());
      }
      return true;
    } catch (CompletionException e) {
      LOG.debug("What '{}' published was not seen to arrive.", id);
      return false;
    }
  }

  private boolean areVisible(
      List<TopicPartition> partitions, Map<TopicPartition, Long> lastOffsets) {
    if (partitions.isEmpty()) {
      return true;
    }
    List<Long> ends = cluster.committedEnds(partitions).join();
    return IntStream.range(0, partitions.size())
        .allMatch(i -> ends.get(i) > requireNonNull(lastOffsets.get(partitions.get(i))));
  }

  private void disconnect() {
    Producer<byte[], byte[]> last = producer.getAndSet(null);
    if (last != null) {
      last.close(Duration.ZERO);
    }
  }

  @Override
  public void close() {
    closed = true;
    disconnect();
    onClose.accept(this);
  }
}
