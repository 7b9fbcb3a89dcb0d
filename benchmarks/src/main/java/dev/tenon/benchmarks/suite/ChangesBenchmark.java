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
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Three tables joined to a topic, against KTables; and updates in a big group and a small one. */
@Command(
    name = "changes",
    description = "Three tables joined to a topic, beside KTables; big groups.")
public final class ChangesBenchmark extends Benchmark {
  private static final String BIG_GROUP = "big-group";

  @Mixin private WorkloadOptions size = new WorkloadOptions();

  @Option(names = "--passes", converter = Positive.class, description = "Warm passes of the join.")
  private int passes = 2;

  @Option(names = "--children", converter = Positive.class, description = "The big group's size.")
  private int children = 100_000;

  @Option(names = "--only", split = ",", description = "Any of tenon, ktable-join, big-group.")
  private List<String> only = new ArrayList<>();

  @Option(names = "--peer-heap", description = "The peer's heap.")
  private String peerHeap = "8g";

  @Override
  void run(Lab lab, Kafka kafka, Report report) throws Exception {
    List<String> parts = chosen(only, List.of(TENON, Peer.KTABLE_JOIN.label(), BIG_GROUP));
    if (parts.contains(TENON) || parts.contains(Peer.KTABLE_JOIN.label())) {
      compareJoins(lab, kafka, parts, report);
    }
    if (parts.contains(BIG_GROUP)) {
      new GroupUpdates(kafka, Daemon.start(lab, kafka, BIG_GROUP), children).compare(report);
    }
  }

  private void compareJoins(Lab lab, Kafka kafka, List<String> contenders, Report report)
      throws Exception {
    Customers workload = size.customers();
    kafka.load(workload);
    var race = new Race(workload.records(), Digest.of(workload.joinedRows().parallel()));
    if (contenders.contains(TENON)) {
      enterTenon(race, kafka, Daemon.start(lab, kafka, TENON), new CustomerSql(workload));
    }
    if (contenders.contains(Peer.KTABLE_JOIN.label())) {
      Peer.KTABLE_JOIN.enter(race, lab, kafka, workload.topics(), peerHeap);
    }
    race.run(passes);
    race.describe(report);
    race.compare(report, "vs_ktable_join", TENON, Peer.KTABLE_JOIN.label());
  }

  private static void enterTenon(Race race, Kafka kafka, Daemon daemon, CustomerSql sql) {
    race.enter(
        TENON,
        daemon.process(),
        pass -> {
          String output = "joined-" + pass + "-output";
          kafka.create(output, Customers.PARTITIONS);
          double seconds = daemon.secondsToBuild(sql.createJoined(output));
          Digest rows = kafka.finalRows(output);
          daemon.sql(sql.dropJoined());
          kafka.deleteTopicsStartingWith(output);
          return new Job.Outcome(seconds, rows);
        });
  }
}
