package dev.tenon.ingest.source.kafka;

import dev.tenon.rollup.thread.Daemons;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A thread with a consumer, which fetches for the readers that the pool puts on it. */
final class Lane {
  private static final Duration POLL_TIMEOUT = Duration.ofSeconds(5);
  private static final long WAIT_FOR_ROOM_MILLIS = 50;
  private static final long WAIT_FOR_READERS_MILLIS = 5_000;
  private static final long PAUSE_AFTER_FAULT_NANOS = Duration.ofMillis(100).toNanos();

  private final KafkaCluster cluster;
  private final FetchPool pool;
  private final boolean isLive;
  private final Thread thread;
  private final Semaphore signal = new Semaphore(0);
  private final Set<KafkaReader> readers = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean isPlanStale = new AtomicBoolean();
  private volatile @Nullable Fetcher fetcher;
  private volatile boolean isClosed;
  private FetchPlan plan = new FetchPlan(List.of());

  /**
   * @param isLive whether it is for the readers that keep up, and so never waits for one of them
   */
  Lane(KafkaCluster cluster, FetchPool pool, boolean isLive) {
    this.cluster = cluster;
    this.pool = pool;
    this.isLive = isLive;
    thread = Daemons.thread(isLive ? "tenon-kafka-live" : "tenon-kafka-catch-up", this::run);
  }

  boolean isLive() {
    return isLive;
  }

  Set<KafkaReader> readers() {
    return readers;
  }

  void add(KafkaReader reader) {
    readers.add(reader);
    reader.moveTo(this);
    if (thread.getState() == Thread.State.NEW) {
      thread.start();
    }
    interruptFetch();
  }

  void remove(KafkaReader reader) {
    readers.remove(reader);
    reader.moveTo(null);
    interruptFetch();
  }

  /** A reader has room again. */
  void wake() {
    signal.release();
  }

  /** What its readers want has changed. */
  void interruptFetch() {
    isPlanStale.set(true);
    wake();
    Fetcher current = fetcher;
    if (current != null) {
      current.wake();
    }
  }

  private void run() {
    while (!isClosed) {
      try {
        step();
      } catch (InterruptedException | RuntimeException | Error failure) {
        // The consumer may be past records that were not handed over, so a new one takes its place.
        pool.fail(List.copyOf(readers), failure);
        dropFetcher();
        LockSupport.parkNanos(PAUSE_AFTER_FAULT_NANOS);
      }
    }
    dropFetcher();
  }

  private void step() throws InterruptedException {
    signal.drainPermits();
    // The live lane's readers are many, and move with its consumer. Others may move with any lane.
    if (isPlanStale.getAndSet(false) || !isLive) {
      plan = pool.planFor(this);
      follow();
    }
    Fetcher current = fetcher;
    if (current == null || plan.places().isEmpty()) {
      if (!signal.tryAcquire(WAIT_FOR_READERS_MILLIS, TimeUnit.MILLISECONDS)) {
        dropFetcher();
      }
    } else if (pool.memory().isSpent()
        || (!isLive && readers.stream().allMatch(it -> it.deliveries().isFull()))) {
      var unused = signal.tryAcquire(WAIT_FOR_ROOM_MILLIS, TimeUnit.MILLISECONDS);
    } else if (isLive && current.isQuiet() && !current.isPatient()) {
      replaceFetcher(true);
      isPlanStale.set(true);
    } else {
      // The plan may have changed before there was a consumer to wake.
      current.fetch(isPlanStale.get() || isClosed ? Duration.ZERO : POLL_TIMEOUT);
    }
  }

  private void follow() {
    Fetcher current = fetcher;
    if (!plan.places().isEmpty() && (current == null || !current.suits(plan))) {
      current = replaceFetcher(false);
    }
    if (current != null) {
      current.follow(plan);
    }
  }

  private Fetcher replaceFetcher(boolean isPatient) {
    Fetcher last = fetcher;
    Fetcher next = new Fetcher(cluster, pool, isLive, isPatient);
    fetcher = next;
    pool.noteNewConsumer(this);
    if (last != null) {
      // Closing waits for the fetch that is under way.
      Daemons.thread("tenon-kafka-close", last::close).start();
    }
    return next;
  }

  private void dropFetcher() {
    Fetcher last = fetcher;
    fetcher = null;
    isPlanStale.set(true);
    if (last != null) {
      last.close();
    }
  }

  /** Returns the thread, which ends when it has let go of its connections. */
  Thread close() {
    isClosed = true;
    interruptFetch();
    return thread;
  }
}
