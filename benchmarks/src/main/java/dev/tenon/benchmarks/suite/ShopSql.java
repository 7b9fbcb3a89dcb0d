package dev.tenon.benchmarks.suite;

import dev.tenon.benchmarks.harness.Daemon;
import dev.tenon.benchmarks.harness.Publisher;
import dev.tenon.benchmarks.workload.Shop.Table;

/** Tenon's side of the shop workload. It is timed from sending its statements. */
record ShopSql(Daemon daemon) implements Publisher {
  private static final String TABLE =
      "CREATE TABLE %s WITH (KAFKA_TOPIC='%s', ENVELOPE='debezium', PRIMARY_KEY='id');\n";
  private static final String COLLECTIONS =
      """
      CREATE COLLECTION details AS
      SELECT o.id, ARBITRARY(o.customer) AS customer, SUM(i.quantity * p.cents) AS cents,
        ARRAY_AGG(STRUCT(id := i.id, product := p.name, quantity := i.quantity) ORDER BY i.id) AS items
      FROM orders o JOIN items i ON i.order_id = o.id JOIN products p ON p.id = i.product
      GROUP BY o.id;
      CREATE COLLECTION histories WITH (KAFKA_TOPIC='%s') AS
      SELECT c.id, ARBITRARY(c.name) AS name, SUM(d.cents) AS cents,
        ARRAY_AGG(STRUCT(id := d.id, items := d.items) ORDER BY d.id) AS orders
      FROM customers c LEFT JOIN details d ON d.customer = c.id
      GROUP BY c.id;""";

  @Override
  public long start(String prefix) throws Exception {
    var script = new StringBuilder();
    for (Table table : Table.values()) {
      script.append(TABLE.formatted(table.label(), table.topic(prefix)));
    }
    long startNanos = System.nanoTime();
    daemon.sql(script + COLLECTIONS.formatted(Publisher.output(prefix)));
    return System.nanoTime() - startNanos;
  }

  @Override
  public void stop() throws Exception {
    daemon.sql("DROP COLLECTION histories; DROP COLLECTION details;");
    for (Table table : Table.values()) {
      daemon.sql("DROP TABLE " + table.label());
    }
  }
}
