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
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Three topics merged by key, against the parse limit and two Kafka Streams cogroups. */
@Command(name = "ingest", description = "Three topics merged by key, beside Kafka Streams.")
public final class IngestBenchmark extends Benchmark {
  private static final List<Peer> PEERS =
      List.of(Peer.PARSE_LIMIT, Peer.USUAL_STREAMS, Peer.FASTEST_STREAMS);

  @Mixin private WorkloadOptions size = new WorkloadOptions();

  @Option(names = "--passes", converter = Positive.class, description = "Warm passes.")
  private int passes = 3;

  @Option(
      names = "--only",
      split = ",",
      description = "Any of tenon, parse-limit, usual-streams, fastest-streams.")
  private List<String> only = new ArrayList<>();

  @Option(names = "--key-order", description = "SHUFFLED or ZIPF.")
  private KeyOrder keyOrder = KeyOrder.SHUFFLED;

  @Option(names = "--record-bytes", converter = Positive.class, description = "The mean size.")
  private int recordBytes = Customers.RECORD_BYTES;

  @Option(names = "--peer-heap", description = "Each peer's heap.")
  private String peerHeap = "8g";

  @Override
  void run(Lab lab, Kafka kafka, Report report) throws Exception {
    List<String> contenders =
        chosen(only, Stream.concat(Stream.of(TENON), PEERS.stream().map(Peer::label)).toList());
    Customers workload = size.customers(keyOrder, recordBytes);
    kafka.load(workload);
    var race = new Race(workload.records(), Digest.of(workload.mergedRows().parallel()));
    if (contenders.contains(TENON)) {
      enterTenon(race, Daemon.start(lab, kafka, TENON), new CustomerSql(workload));
    }
    for (Peer peer : PEERS) {
      if (contenders.contains(peer.label())) {
        peer.enter(race, lab, kafka, workload.topics(), peerHeap);
      }
    }
    race.run(passes);
    race.describe(report);
    race.compare(report, "vs_usual_streams", TENON, Peer.USUAL_STREAMS.label());
    race.compare(report, "vs_fastest_streams", TENON, Peer.FASTEST_STREAMS.label());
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
