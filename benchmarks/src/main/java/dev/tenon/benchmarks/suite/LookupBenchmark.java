package dev.tenon.benchmarks.suite;

import dev.tenon.benchmarks.harness.Daemon;
import dev.tenon.benchmarks.harness.Kafka;
import dev.tenon.benchmarks.harness.Lab;
import dev.tenon.benchmarks.harness.Report;
import dev.tenon.benchmarks.harness.Samples;
import dev.tenon.benchmarks.harness.Wrk;
import dev.tenon.benchmarks.peer.BareServer;
import dev.tenon.benchmarks.workload.Customers;
import dev.tenon.benchmarks.workload.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Rows by random key, against a Vert.x handler that only sends a body of the same size. */
@Command(name = "lookup", description = "Rows by random key, beside a bare Vert.x handler.")
public final class LookupBenchmark extends Benchmark {
  private static final String BARE = "bare-server";
  private static final int SAMPLED_ROWS = 101;

  @Option(names = "--keys", converter = Positive.class, description = "Rows in the collection.")
  private int keys = 500_000;

  @Option(names = "--passes", converter = Positive.class, description = "Warm passes.")
  private int passes = 5;

  @Option(names = "--seconds", converter = Positive.class, description = "The length of a pass.")
  private int seconds = 6;

  @Option(names = "--only", split = ",", description = "Any of tenon, bare-server.")
  private List<String> only = new ArrayList<>();

  private record Server(String name, String url, Samples rates, Samples p50s, Samples p99s) {
    Server(String name, String url) {
      this(name, url, new Samples(), new Samples(), new Samples());
    }
  }

  @Override
  void run(Lab lab, Kafka kafka, Report report) throws Exception {
    List<String> contenders = chosen(only, List.of(TENON, BARE));
    Customers workload = Customers.onceEach("customer", keys);
    List<Server> servers = new ArrayList<>();
    if (contenders.contains(TENON)) {
      servers.add(new Server(TENON, loadedDaemon(lab, kafka, workload).url()));
    }
    if (contenders.contains(BARE)) {
      // wrk needs a core too, so one event loop may beat one per core. The better one counts.
      int cores = Runtime.getRuntime().availableProcessors();
      byte[] body = rowOfMedianSize(workload);
      for (int loops : IntStream.of(1, cores).distinct().toArray()) {
        servers.add(new Server(BARE + " x" + loops, BareServer.start(lab, body, loops)));
      }
    }
    measure(new Wrk(lab, CustomerSql.COLLECTION, keys), servers);
    describe(servers, report);
  }

  private static Daemon loadedDaemon(Lab lab, Kafka kafka, Customers workload) throws Exception {
    kafka.load(workload);
    Daemon daemon = Daemon.start(lab, kafka, TENON);
    var sql = new CustomerSql(workload);
    daemon.sql(sql.createStreams() + sql.createMerged());
    daemon.checkpoint();
    RowSample.verify(daemon, workload);
    return daemon;
  }

  private byte[] rowOfMedianSize(Customers workload) {
    List<byte[]> rows =
        workload
            .mergedRows(IntStream.range(0, Math.min(keys, SAMPLED_ROWS)))
            .map(Json::bytes)
            .sorted(Comparator.comparingInt(row -> row.length))
            .toList();
    return rows.get(rows.size() / 2);
  }

  private void measure(Wrk wrk, List<Server> servers) throws IOException {
    for (int pass = 0; pass <= passes; pass++) {
      for (Server server : servers) {
        Wrk.Result result = wrk.run(server.url(), seconds, pass, pass == 0);
        server.rates().add(result.requestsPerSecond());
        server.p50s().add(result.p50Millis());
        server.p99s().add(result.p99Millis());
        Report.progress(
            "pass %d  %-16s %,10.0f requests/s", pass, server.name(), result.requestsPerSecond());
      }
    }
  }

  private static void describe(List<Server> servers, Report report) {
    report.table("requests/s", "warm median", "slowest", "fastest", "p50 ms", "p99 ms");
    Server tenon = null;
    double bareRate = 0;
    for (Server server : servers) {
      Samples rates = server.rates();
      double p50 = server.p50s().median();
      double p99 = server.p99s().median();
      report.row(server.name(), rates.median(), rates.min(), rates.max(), p50, p99);
      if (server.name().equals(TENON)) {
        tenon = server;
      } else {
        bareRate = Math.max(bareRate, rates.median());
        report.figure("bare_server_requests_per_s", bareRate);
      }
    }
    if (tenon != null) {
      if (bareRate > 0) {
        report.headline("of_bare_server", tenon.rates().median() / bareRate);
      }
      report.headline("p99_ms", tenon.p99s().median());
      report.figure("tenon_requests_per_s", tenon.rates().median());
    }
  }
}
