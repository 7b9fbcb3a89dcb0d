package dev.tenon.benchmarks.flink;

import static java.util.Objects.requireNonNull;

import dev.tenon.benchmarks.harness.Publisher;
import dev.tenon.benchmarks.peer.NestedPeer;
import dev.tenon.benchmarks.peer.PeerProcess;
import dev.tenon.benchmarks.workload.Shop.Table;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.jspecify.annotations.Nullable;

/** The shop's customers with their orders. Children are grouped before they meet their parent. */
public final class NestedJoin implements Publisher {
  private static final String SOURCE =
      """
      CREATE TABLE %s (id BIGINT, %s, PRIMARY KEY (id) NOT ENFORCED)
      WITH ('format'='debezium-json', %s)""";
  private static final String SINK =
      """
      CREATE TABLE histories (
        id BIGINT, name STRING, cents BIGINT,
        orders ARRAY<ROW<id BIGINT, items ARRAY<ROW<id BIGINT, product STRING, quantity INT>>>>,
        PRIMARY KEY (id) NOT ENFORCED)
      WITH ('key.format'='csv', 'value.format'='json', %s)""";
  private static final String INSERT =
      """
      INSERT INTO histories
      WITH order_lines AS (
        SELECT i.order_id, SUM(i.quantity * p.cents) AS cents,
          SORT_ITEMS(ARRAY_AGG(ROW(i.id, p.name, i.quantity))) AS items
        FROM items i JOIN products p ON p.id = i.product
        GROUP BY i.order_id),
      customer_orders AS (
        SELECT o.customer, SUM(l.cents) AS cents,
          SORT_ORDERS(ARRAY_AGG(ROW(o.id, l.items))) AS orders
        FROM orders o JOIN order_lines l ON l.order_id = o.id
        GROUP BY o.customer)
      SELECT c.id, c.name, d.cents, d.orders
      FROM customers c LEFT JOIN customer_orders d ON d.customer = c.id""";

  private final LocalFlink flink;
  private final long[] phaseRecords;
  private LocalFlink.@Nullable Running running;

  private NestedJoin(String[] arguments) throws Exception {
    boolean multiJoin = NestedPeer.valueOf(arguments[2]) == NestedPeer.FLINK_MULTI_JOIN;
    Map<String, String> tuning =
        Map.of(
            "table.optimizer.multi-join.enabled",
            Boolean.toString(multiJoin),
            // The last join is partitioned by the output's key, so its changes are in order.
            "table.exec.sink.upsert-materialize",
            "NONE");
    flink = new LocalFlink(arguments[0], arguments[1], tuning);
    phaseRecords = Stream.of(arguments[3].split(",")).mapToLong(Long::parseLong).toArray();
  }

  public static void main(String[] arguments) {
    PeerProcess.servePublisher(() -> new NestedJoin(arguments));
  }

  @Override
  public long start(String prefix) throws Exception {
    LocalFlink.Running job = flink.start(tables -> define(tables, prefix), INSERT);
    running = job;
    new Thread(() -> checkpointAfterEachPhase(job), "checkpoints").start();
    return 0;
  }

  /** Spares Flink the rest of its checkpoint interval once the input has run out. */
  private void checkpointAfterEachPhase(LocalFlink.Running job) {
    try {
      long records = 0;
      for (long phase : phaseRecords) {
        records += phase;
        flink.awaitRecords(job, records);
        flink.checkpoint(job);
      }
    } catch (Exception e) {
      PeerProcess.fail(e);
    }
  }

  private void define(TableEnvironment tables, String prefix) {
    tables.createTemporarySystemFunction("SORT_ITEMS", new SortById(3));
    tables.createTemporarySystemFunction("SORT_ORDERS", new SortById(2));
    for (Table table : Table.values()) {
      String options = flink.sourceOptions(table.topic(prefix));
      tables.executeSql(SOURCE.formatted(table.label(), columns(table), options));
    }
    tables.executeSql(SINK.formatted(flink.sinkOptions(Publisher.output(prefix))));
  }

  private static String columns(Table table) {
    return switch (table) {
      case CUSTOMERS -> "name STRING";
      case ORDERS -> "customer BIGINT";
      case ITEMS -> "order_id BIGINT, product BIGINT, quantity INT";
      case PRODUCTS -> "name STRING, cents BIGINT";
    };
  }

  @Override
  public void stop() throws Exception {
    flink.cancel(requireNonNull(running));
  }
}
