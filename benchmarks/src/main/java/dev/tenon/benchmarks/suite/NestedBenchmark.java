package dev.tenon.benchmarks.suite;

import dev.tenon.benchmarks.harness.Daemon;
import dev.tenon.benchmarks.harness.Kafka;
import dev.tenon.benchmarks.harness.Lab;
import dev.tenon.benchmarks.harness.Publisher;
import dev.tenon.benchmarks.harness.Race;
import dev.tenon.benchmarks.harness.Report;
import dev.tenon.benchmarks.peer.NestedPeer;
import dev.tenon.benchmarks.workload.Shop;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Four tables nested by their foreign keys and published, against Kafka Streams and Flink. */
@Command(
    name = "nested",
    description = "Items in orders in customers, beside Kafka Streams and Flink.")
public final class NestedBenchmark extends Benchmark {
  private static final int RECORDS_PER_UPDATE = 5;

  @Option(names = "--keys", converter = Positive.class, description = "Customers, of 13 rows each.")
  private int customers = 40_000;

  @Option(names = "--passes", converter = Positive.class, description = "Warm passes.")
  private int passes = 2;

  @Option(
      names = "--only",
      split = ",",
      description = "Any of tenon, foreign-key-streams, flink, flink-multi-join.")
  private List<String> only = new ArrayList<>();

  @Option(names = "--peer-heap", description = "Each peer's heap.")
  private String peerHeap = "6g";

  @Override
  void run(Lab lab, Kafka kafka, Report report) throws Exception {
    List<NestedPeer> peers = List.of(NestedPeer.values());
    List<String> all = new ArrayList<>(List.of(TENON));
    peers.forEach(peer -> all.add(peer.label()));
    List<String> contenders = chosen(only, all);

    var shop = new Shop(customers);
    Shop.Phase load = shop.load();
    Shop.Phase updates = shop.update(load.records() / RECORDS_PER_UPDATE);
    List<LoadThenUpdate> jobs = new ArrayList<>();
    if (contenders.contains(TENON)) {
      Daemon daemon = Daemon.start(lab, kafka, TENON);
      Publisher sql = new ShopSql(daemon);
      jobs.add(new LoadThenUpdate(TENON, daemon.process(), sql, kafka, load, updates));
    }
    for (NestedPeer peer : peers) {
      if (contenders.contains(peer.label())) {
        var remote = peer.start(lab, kafka, List.of(load, updates), peerHeap);
        jobs.add(new LoadThenUpdate(peer.label(), remote.process(), remote, kafka, load, updates));
      }
    }

    var race = new Race(load.records() + updates.records(), updates.rows());
    jobs.forEach(job -> race.enter(job.name(), job.process(), job));
    race.run(passes);
    race.describe(report);
    report.table("warm median seconds", "load", "updates");
    jobs.forEach(job -> job.describe(report));
    contenders.stream()
        .filter(name -> !name.equals(TENON))
        .max(Comparator.comparingDouble(race::rate))
        .ifPresent(best -> race.compare(report, "vs_best_peer", TENON, best));
  }
}
