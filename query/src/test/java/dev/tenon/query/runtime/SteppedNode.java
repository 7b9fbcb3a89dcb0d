package dev.tenon.query.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.ingest.node.NodeOptions;
import dev.tenon.ingest.node.SteppedEngine;
import dev.tenon.ingest.node.subscriptions.SubscriptionLimits;
import dev.tenon.ingest.source.memory.MemoryBroker;
import dev.tenon.query.testing.RecordingEngine;
import dev.tenon.rollup.api.JobStatus;
import dev.tenon.rollup.api.Relation;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.store.Backing;
import dev.tenon.rollup.store.Parallel;
import dev.tenon.rollup.store.Store;
import dev.tenon.rollup.store.disk.SimulatedDisk;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Executor;

/** An engine that a test steps by hand, with a clock and background tasks of the test's own. */
final class SteppedNode implements AutoCloseable {
  final SimulatedDisk disk = new SimulatedDisk(1);
  SteppedEngine engine;
  Store store;
  private final NodeOptions options;
  private final Parallel parallel;
  private List<Job> running = List.of();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final List<Runnable> background = new ArrayList<>();
  final MemoryBroker broker;
  private final Queue<List<Job>> deployments;
  private Instant now = Instant.EPOCH;
  private Duration tick = Duration.ZERO;
  private long deployed;

  /** The statements take effect one {@link #deployNext} at a time. */
  SteppedNode(SubscriptionLimits limits, String... statements) {
    this(limits, Quota.ofHeap(), statements);
  }

  SteppedNode(SubscriptionLimits limits, Quota quota, String... statements) {
    this(limits, quota, Parallel.SERIAL, statements);
  }

  SteppedNode(SubscriptionLimits limits, Quota quota, Parallel parallel, String... statements) {
    this.parallel = parallel;
    InstantSource clock =
        () -> {
          pass(tick);
          return now;
        };
    broker = new MemoryBroker(clock);
    deployments = new ArrayDeque<>(RecordingEngine.deploymentsOf(List.of(statements), broker));
    options = new NodeOptions(1, Long.MAX_VALUE, 1 << 20, clock, limits).with(quota);
    start(Store.open(disk, Backing.HEAP));
    while (engine.monitor().status().isEmpty()) {
      deployNext();
      settle();
    }
  }

  void deployAll() {
    deployUntilLeft(0);
  }

  void deployAllButTheLast() {
    deployUntilLeft(1);
  }

  private void deployUntilLeft(int count) {
    while (deployments.size() > count) {
      deployNext();
      settle();
    }
  }

  void deployNext() {
    deployed++;
    running = deployments.remove();
    deploy();
  }

  /** Asks for the latest jobs again, which changes nothing if they run already. */
  void deploy() {
    var unused =
        engine
            .deployments()
            .deploy(Document.builder().add("version", deployed).build(), running, Set.of());
  }

  private void start(Store opened) {
    store = opened;
    engine = new SteppedEngine(store, broker, options, meters, parallel, background::add, () -> {});
  }

  /** Loses all that is not durable, and takes one step. */
  void restart() {
    disk.losePower();
    restartWith(Store.open(disk, Backing.HEAP));
  }

  void restartUnloaded(Executor loader) {
    disk.losePower();
    restartWith(Store.openUnloaded(disk, Backing.HEAP, loader));
  }

  private void restartWith(Store opened) {
    background.clear();
    meters.clear();
    start(opened);
    deploy();
    engine.step();
  }

  /** Single quotes stand for double ones. */
  void send(String json) {
    byte[] value = json.replace('\'', '"').getBytes(UTF_8);
    broker.write(List.of(new Topics.Outgoing("events", null, value))).join();
  }

  /** A null value is a tombstone. */
  void send(String topic, String key, String json) {
    byte[] value = json == null ? null : json.replace('\'', '"').getBytes(UTF_8);
    broker.write(List.of(new Topics.Outgoing(topic, key.getBytes(UTF_8), value))).join();
  }

  void pass(Duration time) {
    now = now.plus(time);
  }

  /** From now on, that much time passes whenever somebody looks at the clock. */
  void tickBy(Duration time) {
    tick = time;
  }

  /** A step leaves its sync undone until this is called. */
  void runBackground() {
    List<Runnable> tasks = List.copyOf(background);
    background.clear();
    tasks.forEach(Runnable::run);
  }

  /** Goes on until all that can be has been merged and committed. */
  void settle() {
    for (int quietSteps = 0; quietSteps < 3; ) {
      pass(Duration.ofMillis(250));
      quietSteps = engine.step() ? 0 : quietSteps + 1;
      runBackground();
    }
  }

  Map<Key, Document> rows(String name) {
    Map<Key, Document> rows = new HashMap<>();
    try (Relation relation = engine.reads().open(name)) {
      Key cursor = null;
      do {
        Relation.Page page = relation.scan(cursor, 10_000);
        page.rows().forEach(row -> rows.put(row.id(), row.document()));
        cursor = page.next();
      } while (cursor != null);
    }
    return rows;
  }

  JobStatus status(String name) {
    return engine.monitor().status().stream()
        .filter(it -> it.job().name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  long gauge(String name) {
    return (long) meters.get(name).gauge().value();
  }

  long cuts() {
    return meters.get("tenon.commit.cut").timer().count();
  }

  long syncs() {
    return meters.get("tenon.commit.sync").timer().count();
  }

  @Override
  public void close() {
    store.close();
  }
}
