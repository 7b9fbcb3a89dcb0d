package dev.tenon.benchmarks.suite;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.benchmarks.harness.BenchmarkFailure;
import dev.tenon.benchmarks.harness.Daemon;
import dev.tenon.benchmarks.harness.Kafka;
import dev.tenon.benchmarks.harness.Lab;
import dev.tenon.benchmarks.harness.Report;
import dev.tenon.benchmarks.harness.TopicWriter;
import dev.tenon.benchmarks.harness.Wait;
import dev.tenon.benchmarks.workload.Customers;
import dev.tenon.benchmarks.workload.Json;
import dev.tenon.benchmarks.workload.Ledger;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Kills the daemon again and again under load, then audits its rows and its output topic. */
@Command(name = "crash", description = "SIGKILLs under load; counts lost and duplicated records.")
public final class CrashBenchmark extends Benchmark {
  private static final String INPUT = "ledger";
  private static final String OUTPUT = "balances";
  private static final String CREATE =
      """
      CREATE STREAM ledger WITH (KAFKA_TOPIC='ledger');
      CREATE COLLECTION balances WITH (KAFKA_TOPIC='balances', PARTITIONS=4) FROM ledger AS
      SELECT account, COUNT(*) AS entries, SUM(n) AS total, ARRAY_AGG(n) AS numbers
      FROM _input GROUP BY account;""";

  private static final int MAX_DELAY_MILLIS = 2_000;

  /** What a kill's delay counts from. Health is answered before any record is read, so not that. */
  private enum Milestone {
    LAUNCH(null),
    STATE_LOADED("/v1/tables/balances/rows?limit=1"),
    CAUGHT_UP("/readyz");

    final @Nullable String route;

    Milestone(@Nullable String route) {
      this.route = route;
    }
  }

  private static final List<Milestone> MIX =
      List.of(
          Milestone.LAUNCH,
          Milestone.STATE_LOADED,
          Milestone.STATE_LOADED,
          Milestone.CAUGHT_UP,
          Milestone.CAUGHT_UP);

  @Option(names = "--kills", converter = Positive.class, description = "How many.")
  private int kills = 50;

  @Option(names = "--rate", converter = Positive.class, description = "Records per second.")
  private int rate = 5_000;

  @Option(names = "--seed", description = "Picks the delays before the kills.")
  private long seed = System.currentTimeMillis();

  @Override
  void run(Lab lab, Kafka kafka, Report report) throws Exception {
    kafka.create(INPUT, Customers.PARTITIONS);
    Daemon daemon = Daemon.start(lab, kafka, TENON);
    daemon.sql(CREATE);
    var loading = new AtomicBoolean(true);
    CompletableFuture<Integer> load = CompletableFuture.supplyAsync(() -> write(kafka, loading));
    try {
      killRepeatedly(daemon);
    } finally {
      loading.set(false);
    }
    int entries = load.get();
    daemon.awaitOk("/readyz");
    daemon.checkpoint();
    describe(report, entries, auditRows(daemon, entries), auditTopic(kafka, entries));
  }

  /** Most kills come while the daemon serves; some while it is still recovering from the last. */
  private void killRepeatedly(Daemon daemon) throws Exception {
    var random = new Random(seed);
    for (int kill = 1; kill <= kills; kill++) {
      Milestone milestone = MIX.get(random.nextInt(MIX.size()));
      if (milestone.route != null) {
        daemon.awaitOk(milestone.route);
      }
      int delayMillis = random.nextInt(MAX_DELAY_MILLIS);
      Thread.sleep(delayMillis);
      daemon.crash();
      Report.progress(
          "kill %d of %d, %d ms after %s (seed %d)", kill, kills, delayMillis, milestone, seed);
    }
  }

  /** Returns how many entries it wrote. */
  private int write(Kafka kafka, AtomicBoolean loading) {
    int written = 0;
    long startNanos = System.nanoTime();
    try (TopicWriter writer = TopicWriter.plain(kafka, INPUT)) {
      while (loading.get()) {
        for (double due = rate * Wait.secondsSince(startNanos); written < due; ) {
          writer.send(Ledger.entry(++written));
        }
        LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
      }
    }
    return written;
  }

  private static Ledger.Audit auditRows(Daemon daemon, int entries) throws Exception {
    Map<String, JsonNode> rows = new HashMap<>();
    daemon.forEachRow(OUTPUT, row -> rows.put(row.path("account").asText(), row));
    return Ledger.audit(entries, rows);
  }

  /** Rows only grow, so a change that does not raise its count was published before. */
  private static Ledger.Audit auditTopic(Kafka kafka, int entries) throws Exception {
    Map<String, JsonNode> rows = new HashMap<>();
    var repeats = new AtomicLong();
    kafka.read(
        OUTPUT,
        (account, value) -> {
          if (value == null) {
            throw new BenchmarkFailure("a tombstone was published for " + account);
          }
          JsonNode row = Json.parse(value);
          JsonNode before = rows.put(account, row);
          if (before != null && before.path("entries").asLong() >= row.path("entries").asLong()) {
            repeats.incrementAndGet();
          }
        });
    return Ledger.audit(entries, rows).plus(new Ledger.Audit(0, repeats.get()));
  }

  private void describe(Report report, int entries, Ledger.Audit stored, Ledger.Audit published) {
    report.table("records", "written", "lost", "duplicated");
    report.row("stored rows", entries, (double) stored.lost(), (double) stored.duplicated());
    report.row("output topic", entries, (double) published.lost(), (double) published.duplicated());
    Ledger.Audit both = stored.plus(published);
    report.headline("lost", (double) both.lost());
    report.headline("duplicated", (double) both.duplicated());
    report.figure("kills", kills);
    report.figure("records", entries);
    if (both.lost() > 0 || both.duplicated() > 0) {
      report.fail();
    }
  }
}
