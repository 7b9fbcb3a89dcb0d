package dev.tenon.ingest.source.kafka;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.source.Message;
import dev.tenon.ingest.source.Reader;
import dev.tenon.ingest.source.Subscription;
import dev.tenon.rollup.api.Topics.Bounds;
import dev.tenon.rollup.plan.Feed;
import dev.tenon.rollup.thread.Daemons;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Fetches for all readers of one cluster, with a few consumers and a fixed share of the heap. Its
 * own thread surveys the topics and keeps the {@link LaneSchedule}. Its lock guards every position.
 */
final class FetchPool implements AutoCloseable {
  private static final int CATCH_UP_LANES = 4;
  private static final long TICK_MILLIS = 500;
  private static final long TICK_MILLIS_WHILE_ANY_IS_BEHIND = 50;
  private static final long CLOSE_TIMEOUT_NANOS = Duration.ofSeconds(2).toNanos();

  /**
   * While memory is scarce, a reader that is not polled for this long loses what it has read ahead.
   */
  private static final long ABANDONED_NANOS = Duration.ofMillis(500).toNanos();

  private final KafkaCluster cluster;
  private final ReadAheadMemory memory;
  private final LaneSchedule schedule;
  private final Map<String, TopicFetch> topics = new HashMap<>();
  private final Semaphore signal = new Semaphore(0);
  private final Thread thread = Daemons.thread("tenon-kafka-survey", this::run);
  private volatile boolean isClosed;

  FetchPool(KafkaCluster cluster, ReadAheadMemory memory) {
    this.cluster = cluster;
    this.memory = memory;
    schedule =
        new LaneSchedule(
            new Lane(cluster, this, true),
            Stream.generate(() -> new Lane(cluster, this, false)).limit(CATCH_UP_LANES).toList());
  }

  ReadAheadMemory memory() {
    return memory;
  }

  synchronized Reader open(@Nullable String group, List<Subscription> inputs, Runnable onDelivery) {
    KafkaReader reader = new KafkaReader(cluster, this, group, inputs, onDelivery);
    schedule.add(reader);
    for (InputCursor cursor : reader.cursors()) {
      topics
          .computeIfAbsent(cursor.topic(), topic -> new TopicFetch(cluster, topic, this::wake))
          .add(cursor);
    }
    if (thread.getState() == Thread.State.NEW) {
      thread.start();
    }
    wake();
    return reader;
  }

  void wake() {
    signal.release();
  }

  private void run() {
    while (!isClosed) {
      try {
        signal.drainPermits();
        tend().forEach(KafkaReader::announce);
        var unused = signal.tryAcquire(tickMillis(), TimeUnit.MILLISECONDS);
      } catch (InterruptedException | RuntimeException | Error failure) {
        fail(readers(), failure);
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(TICK_MILLIS));
      }
    }
    readers().forEach(reader -> reader.groupOffsets().report());
  }

  private synchronized List<KafkaReader> readers() {
    return schedule.readers();
  }

  private synchronized long tickMillis() {
    return schedule.areAllLive() ? TICK_MILLIS : TICK_MILLIS_WHILE_ANY_IS_BEHIND;
  }

  /** Returns the readers that may have new deliveries. */
  private synchronized Set<KafkaReader> tend() {
    schedule.readers().forEach(this::tend);
    Set<KafkaReader> surveyed = new HashSet<>();
    for (TopicFetch topic : topics.values()) {
      if (topic.tend()) {
        topic.cursors().forEach(cursor -> surveyed.add(cursor.reader()));
      }
    }
    surveyed.forEach(FetchPool::replan);
    schedule.update();
    surveyed.removeIf(reader -> reader.deliveries().isEmpty());
    return surveyed;
  }

  private void tend(KafkaReader reader) {
    if (reader.isClosed()) {
      forget(reader);
      return;
    }
    if (reader.takeRefresh()) {
      reader.topics().forEach(topic -> requireNonNull(topics.get(topic)).requestSurvey());
    }
    if (memory.isScarce()
        && !reader.deliveries().isEmpty()
        && reader.deliveries().isUnpolledFor(ABANDONED_NANOS)) {
      reader.deliveries().rewind();
      schedule.evict(reader);
    }
    reader.endProbationIfDue(System.nanoTime());
    reader.groupOffsets().reportIfDue();
  }

  private void forget(KafkaReader reader) {
    schedule.remove(reader);
    reader.deliveries().clear();
    reader.groupOffsets().report();
    for (InputCursor cursor : reader.cursors()) {
      List<InputCursor> others = requireNonNull(topics.get(cursor.topic())).cursors();
      others.remove(cursor);
      if (others.isEmpty()) {
        topics.remove(cursor.topic());
      }
    }
  }

  private static void replan(KafkaReader reader) {
    Lane lane = reader.lane();
    if (lane != null) {
      lane.interruptFetch();
    }
  }

  synchronized FetchPlan planFor(Lane lane) {
    return new FetchPlan(lane.readers());
  }

  synchronized void noteNewConsumer(Lane lane) {
    lane.readers().forEach(KafkaReader::restartProbation);
  }

  /** Hands a fetch to every input that it serves, whichever lane it came by. */
  void offer(Fetch fetch) {
    handOut(fetch).forEach(cursor -> cursor.reader().announce());
  }

  private synchronized List<InputCursor> handOut(Fetch fetch) {
    TopicFetch topic = topics.get(fetch.partition().topic());
    List<InputCursor> within = topic == null ? List.of() : topic.within(fetch);
    List<InputCursor> takers = within.stream().filter(cursor -> cursor.canTake(fetch)).toList();
    long bytes = fetch.messages().heapBytes();
    if (takers.size() > 1) {
      fetch.messages().forEach(Message::markShared);
      // Each will hold its parsed form too.
      bytes *= 2;
    }
    ReadAheadMemory.Charge charge = memory.new Charge(bytes);
    takers.forEach(cursor -> cursor.take(fetch, charge));
    for (InputCursor cursor : within) {
      KafkaReader reader = cursor.reader();
      if (schedule.isLive(reader)
          && (cursor.isWithin(fetch) || !cursor.isFlowing() || !schedule.canStayLive(reader))) {
        schedule.evict(reader);
        wake();
      }
    }
    return takers;
  }

  /** An empty echo, or null if no table here would take it, or the topic has no id to trust. */
  synchronized @Nullable Echo newEcho(Feed table, Predicate<Message> replacesRow) {
    String topicId =
        tablesOf(table).isEmpty() ? null : requireNonNull(topics.get(table.topic())).topicId();
    return topicId == null || !Bounds.isKnown(topicId)
        ? null
        : new Echo(table, replacesRow, topicId, memory.echoBytes());
  }

  private List<InputCursor> tablesOf(Feed table) {
    TopicFetch topic = topics.get(table.topic());
    return topic == null
        ? List.of()
        : topic.cursors().stream().filter(it -> it.isTableOf(table)).toList();
  }

  /** As {@link InputCursor#awaitEcho}. */
  synchronized void awaitEcho(Echo echo, boolean awaits) {
    tablesOf(echo.table()).forEach(cursor -> cursor.awaitEcho(awaits));
  }

  /**
   * Hands an echo to the tables that need it next and have room. Any other fetches those records.
   */
  void offer(Echo echo, List<Fetch> fetches) {
    handOut(echo, fetches).forEach(cursor -> cursor.reader().announce());
  }

  private synchronized List<InputCursor> handOut(Echo echo, List<Fetch> fetches) {
    List<InputCursor> tables =
        tablesOf(echo.table()).stream()
            .filter(it -> it.reader().deliveries().takesMore() && !memory.isScarce())
            .toList();
    TopicFetch topic = topics.get(echo.table().topic());
    for (Fetch fetch : fetches) {
      ReadAheadMemory.Charge charge = memory.new Charge(fetch.messages().heapBytes());
      for (InputCursor cursor : topic == null ? List.<InputCursor>of() : topic.within(fetch)) {
        if (tables.contains(cursor) && cursor.isAtStartOf(fetch)) {
          cursor.take(fetch, charge);
        }
      }
    }
    tables.forEach(cursor -> replan(cursor.reader()));
    return tables;
  }

  synchronized void refuse(
      TopicPartition partition, OffsetAndMetadata from, GapRules.Refusal refusal) {
    change(partition.topic(), topic -> topic.refuse(partition.partition(), from, refusal));
  }

  /** The topic may have been made again. */
  synchronized void doubt(String topic) {
    change(topic, TopicFetch::suspendAll);
  }

  private void change(String name, Consumer<TopicFetch> change) {
    TopicFetch topic = topics.get(name);
    if (topic != null) {
      change.accept(topic);
    }
    schedule.lanes().forEach(Lane::interruptFetch);
    wake();
  }

  /**
   * Stops those of the readers whose topics are to blame. Each then tries again on a lane of its
   * own.
   */
  synchronized void fail(List<KafkaReader> readers, Throwable failure) {
    Set<String> read = new LinkedHashSet<>();
    readers.forEach(reader -> read.addAll(reader.topics()));
    Collection<String> blamed = KafkaErrors.topicsToBlame(failure, read);
    for (KafkaReader reader : readers) {
      List<String> own = reader.topics().stream().filter(blamed::contains).toList();
      if (!own.isEmpty()) {
        reader.noteFault(cluster.explain(Attempt.toRead(own), failure).getMessage());
        schedule.evict(reader);
      }
    }
    wake();
  }

  @Override
  public void close() {
    isClosed = true;
    wake();
    List<Thread> threads = new ArrayList<>(List.of(thread));
    schedule.lanes().forEach(lane -> threads.add(lane.close()));
    long deadlineNanos = System.nanoTime() + CLOSE_TIMEOUT_NANOS;
    try {
      for (Thread each : threads) {
        TimeUnit.NANOSECONDS.timedJoin(each, deadlineNanos - System.nanoTime());
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
