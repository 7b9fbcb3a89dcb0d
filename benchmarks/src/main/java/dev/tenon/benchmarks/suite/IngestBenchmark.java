package dev.tenon.benchmarks.suite;

import dev.tenon.benchmarks.harness.Daemon;
import dev.tenon.benchmarks.harness.Job;
import dev.tenon.benchmarks.harness.Kafka;
import dev.tenon.benchmarks.harness.Lab;
import dev.tenon.benchmarks.harness.Race;
import dev.tenon.benchmarks.harness.Report;
import dev.tenon.benchmarks.peer.Peer;
import dev.tenon.benchmarks.workload.Customers;
import dev.tenon.benchmarks.workload.Digest;
import dev.tenon.benchmarks.workload.KeyOrder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Three topics merged by key, against the parse limit, two Kafka Streams cogroups and Flink. */
@Command(
    name = "ingest",
    description = "Three topics merged by key, beside Kafka Streams and Flink.")
public final class IngestBenchmark extends Benchmark {
  private static final List<Peer> PEERS =
      List.of(Peer.PARSE_LIMIT, Peer.USUAL_STREAMS, Peer.FASTEST_STREAMS, Peer.FLINK);

  private static final String MEMORY = "memory";
  private static final String SHAPES = "shapes";
  private static final int LARGE_RECORD_BYTES = 2_000;

  @Mixin private WorkloadOptions size = new WorkloadOptions();

  @Option(names = "--passes", converter = Positive.class, description = "Warm passes.")
  private int passes = 3;

  @Option(
      names = "--only",
      split = ",",
      description =
          "Any of tenon, parse-limit, usual-streams, fastest-streams, flink, memory, shapes.")
  private List<String> only = new ArrayList<>();

  @Option(names = "--key-order", description = "SHUFFLED or ZIPF.")
  private KeyOrder keyOrder = KeyOrder.SHUFFLED;

  @Option(names = "--record-bytes", converter = Positive.class, description = "The mean size.")
  private int recordBytes = Customers.RECORD_BYTES;

  @Option(names = "--peer-heap", description = "Each peer's heap.")
  private String peerHeap = "8g";

  @Option(
      names = "--small-heap-mb",
      converter = Positive.class,
      description = "The usual peer's heap when memory is compared.")
  private int smallHeapMegabytes = 2048;

  @Option(names = "--find-heap", description = "Halves that heap while the peer keeps its speed.")
  private boolean findHeap;

  @Override
  void run(Lab lab, Kafka kafka, Report report) throws Exception {
    List<String> all = new ArrayList<>(List.of(TENON, MEMORY, SHAPES));
    PEERS.forEach(peer -> all.add(peer.label()));
    Set<String> parts = new HashSet<>(chosen(only, all));
    if (parts.contains(MEMORY)) {
      parts.addAll(List.of(TENON, Peer.USUAL_STREAMS.label()));
    }
    if (!parts.equals(Set.of(SHAPES))) {
      compareMain(lab, kafka, parts, report);
    }
    if (parts.contains(SHAPES)) {
      compareShape(
          lab,
          kafka,
          "zipf_",
          size.reduced("zipf", 2, KeyOrder.ZIPF, Customers.RECORD_BYTES),
          report);
      compareShape(
          lab,
          kafka,
          "large_",
          size.reduced("large", 10, KeyOrder.SHUFFLED, LARGE_RECORD_BYTES),
          report);
    }
  }

  private void compareMain(Lab lab, Kafka kafka, Set<String> parts, Report report)
      throws Exception {
    Customers workload = size.customers(keyOrder, recordBytes);
    Digest expected = Digest.of(workload.mergedRows().parallel());
    var race = new Race(workload.records(), expected);
    enter(race, lab, kafka, workload, parts);
    race.run(passes);
    describe(race, report);
    if (parts.contains(MEMORY)) {
      String peer = Peer.USUAL_STREAMS.label();
      long tenonBytes = race.peakResidentBytes(TENON);
      race.stop();
      compareMemory(
          tenonBytes, new SmallHeap(lab, kafka, workload, expected, race.rate(peer)), report);
    } else {
      race.stop();
    }
  }

  private void compareMemory(long tenonBytes, SmallHeap trials, Report report) throws IOException {
    Optional<SmallHeap.Fit> given = trials.attempt(smallHeapMegabytes);
    if (given.isEmpty()) {
      Report.progress("no memory figure: the peer is too slow in that heap. Raise --small-heap-mb");
      return;
    }
    SmallHeap.Fit fit = findHeap ? trials.halve(given.get()) : given.get();
    report.table("usual-streams in a small heap", "");
    report.line("small_heap_mb", fit.heapMegabytes());
    report.line("small_heap_peak_resident_mb", fit.peakResidentBytes() / 1e6);
    report.headline("memory_vs_usual_streams", (double) tenonBytes / fit.peakResidentBytes());
  }

  private void compareShape(Lab lab, Kafka kafka, String prefix, Customers workload, Report report)
      throws Exception {
    var race = new Race(prefix, workload.records(), Digest.of(workload.mergedRows().parallel()));
    enter(
        race,
        lab,
        kafka,
        workload,
        Set.of(TENON, Peer.PARSE_LIMIT.label(), Peer.FASTEST_STREAMS.label()));
    race.run(1);
    describe(race, report);
    race.stop();
  }

  private void enter(Race race, Lab lab, Kafka kafka, Customers workload, Set<String> contenders)
      throws Exception {
    kafka.load(workload);
    if (contenders.contains(TENON)) {
      enterTenon(
          race, Daemon.start(lab, kafka, TENON + "-" + workload.name()), new CustomerSql(workload));
    }
    for (Peer peer : PEERS) {
      if (contenders.contains(peer.label())) {
        peer.enter(race, lab, kafka, workload.topics(), peerHeap);
      }
    }
  }

  private static void describe(Race race, Report report) throws IOException {
    race.describe(report);
    race.compare(report, "vs_usual_streams", TENON, Peer.USUAL_STREAMS.label());
    race.compare(report, "vs_fastest_streams", TENON, Peer.FASTEST_STREAMS.label());
    race.compare(report, "vs_flink", TENON, Peer.FLINK.label());
    race.compare(report, "of_parse_limit", TENON, Peer.PARSE_LIMIT.label());
  }

  private static void enterTenon(Race race, Daemon daemon, CustomerSql sql) throws Exception {
    daemon.sql(sql.createStreams());
    race.enter(
        TENON,
        daemon.process(),
        pass -> {
          double seconds = daemon.secondsToBuild(sql.createMerged());
          Digest rows = daemon.rows(CustomerSql.COLLECTION);
          daemon.sql(CustomerSql.DROP_COLLECTION);
          return new Job.Outcome(seconds, rows);
        });
  }
}
