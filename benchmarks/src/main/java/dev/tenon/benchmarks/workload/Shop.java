package dev.tenon.benchmarks.workload;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A shop's database as Debezium's change events: customers, three orders each, three items in each
 * order, and a product for every eight customers. It also keeps the tables, to say which rows are
 * right.
 */
public final class Shop {
  /** The tables, each with a topic. */
  public enum Table {
    CUSTOMERS,
    ORDERS,
    ITEMS,
    PRODUCTS;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }

    public String topic(String prefix) {
      return prefix + "-" + label();
    }
  }

  /** Some events, and the customers' rows once those and all earlier ones are applied. */
  public record Phase(Map<Table, List<Message>> events, Digest rows) {
    public List<Message> of(Table table) {
      return events.getOrDefault(table, List.of());
    }

    public int records() {
      return events.values().stream().mapToInt(List::size).sum();
    }
  }

  private static final int CHILDREN = 3;
  private static final int CUSTOMERS_PER_PRODUCT = 8;
  private static final long FIRST_MILLIS = 1_700_000_000_000L;
  private static final List<String> STATUSES = List.of("placed", "paid", "shipped");
  private static final String EVENT =
      """
      {"before":%1$s,"after":%2$s,"source":{"version":"3.0.8.Final","connector":"postgresql",\
      "name":"shop","ts_ms":%3$s,"snapshot":"false","db":"shop","sequence":"[null,\\"%4$s\\"]",\
      "schema":"public","table":"%5$s","txId":%4$s,"lsn":%4$s,"xmin":null},"transaction":null,\
      "op":"%6$s","ts_ms":%3$s}""";

  private final SplittableRandom random = new SplittableRandom(0);
  private final Map<Table, Map<Integer, ObjectNode>> tables = new EnumMap<>(Table.class);
  private final int customers;
  private final int orders;
  private final int products;
  private Map<Table, List<Message>> events = new EnumMap<>(Table.class);
  private int items;
  private long lsn;

  public Shop(int customers) {
    this.customers = customers;
    this.orders = CHILDREN * customers;
    this.items = CHILDREN * orders;
    this.products = Math.max(1, customers / CUSTOMERS_PER_PRODUCT);
  }

  /** Inserts every row, each table in a random order. */
  public Phase load() {
    for (int id : shuffled(customers)) {
      write(Table.CUSTOMERS, id, row(id).put("name", name(2)));
    }
    for (int id : shuffled(products)) {
      write(Table.PRODUCTS, id, row(id).put("name", name(3)).put("cents", price()));
    }
    for (int id : shuffled(orders)) {
      write(Table.ORDERS, id, row(id).put("customer", id % customers).put("status", status()));
    }
    for (int id : shuffled(items)) {
      insertItem(id, id % orders);
    }
    return endPhase();
  }

  /**
   * Changes rows at random. Each customer keeps its first order and each order its first item,
   * since contenders need not agree on how to show a parent with no children.
   */
  public Phase update(int changes) {
    for (long end = lsn + changes; lsn < end; ) {
      int percent = random.nextInt(100);
      if (percent < 50) {
        change(Table.ITEMS, random.nextInt(items), row -> row.put("quantity", quantity()));
      } else if (percent < 60) {
        insertItem(items++, random.nextInt(orders));
      } else if (percent < 70) {
        write(Table.ITEMS, random.nextInt(orders, items), null);
      } else if (percent < 85) {
        change(Table.ORDERS, random.nextInt(orders), row -> row.put("status", status()));
      } else if (percent < 90) {
        int customer = random.nextInt(customers);
        change(
            Table.ORDERS, random.nextInt(customers, orders), row -> row.put("customer", customer));
      } else if (percent < 99) {
        change(Table.CUSTOMERS, random.nextInt(customers), row -> row.put("name", name(2)));
      } else {
        change(Table.PRODUCTS, random.nextInt(products), row -> row.put("cents", price()));
      }
    }
    return endPhase();
  }

  private void insertItem(int id, int order) {
    ObjectNode item = row(id).put("order_id", order).put("product", random.nextInt(products));
    write(Table.ITEMS, id, item.put("quantity", quantity()));
  }

  private void change(Table table, int id, Consumer<ObjectNode> edit) {
    ObjectNode before = rowsOf(table).get(id);
    if (before != null) {
      ObjectNode after = before.deepCopy();
      edit.accept(after);
      write(table, id, after);
    }
  }

  /** Events have the whole row as it was before, without which Flink cannot read them. */
  private void write(Table table, int id, @Nullable ObjectNode after) {
    ObjectNode before = after == null ? rowsOf(table).remove(id) : rowsOf(table).put(id, after);
    if (before == null && after == null) {
      return;
    }
    String op = before == null ? "c" : after == null ? "d" : "u";
    lsn++;
    String event = EVENT.formatted(before, after, FIRST_MILLIS + lsn, lsn, table.label(), op);
    events.computeIfAbsent(table, none -> new ArrayList<>()).add(new Message(key(id), event));
  }

  /** The key of a row's events. */
  public static String key(long id) {
    return "{\"id\":" + id + "}";
  }

  private Phase endPhase() {
    var ordersOf = childrenBy(Table.ORDERS, "customer");
    var itemsOf = childrenBy(Table.ITEMS, "order_id");
    Digest rows =
        Digest.of(
            rowsOf(Table.CUSTOMERS).values().stream()
                .map(customer -> nestedRow(customer, ordersOf, itemsOf)));
    var phase = new Phase(events, rows);
    events = new EnumMap<>(Table.class);
    return phase;
  }

  private ObjectNode nestedRow(
      ObjectNode customer,
      Map<Integer, List<ObjectNode>> ordersOf,
      Map<Integer, List<ObjectNode>> itemsOf) {
    ObjectNode row = customer.deepCopy();
    ArrayNode nestedOrders = row.putArray("orders");
    long cents = 0;
    for (ObjectNode order : requireNonNull(ordersOf.get(id(customer)))) {
      ArrayNode lines = nestedOrders.addObject().put("id", id(order)).putArray("items");
      for (ObjectNode item : requireNonNull(itemsOf.get(id(order)))) {
        var product = requireNonNull(rowsOf(Table.PRODUCTS).get(item.path("product").asInt()));
        int quantity = item.path("quantity").asInt();
        String name = product.path("name").asText();
        lines.add(row(id(item)).put("product", name).put("quantity", quantity));
        cents += quantity * product.path("cents").asLong();
      }
    }
    return row.put("cents", cents);
  }

  /** Each list is in the order of its ids. */
  private Map<Integer, List<ObjectNode>> childrenBy(Table table, String foreignKey) {
    return rowsOf(table).values().stream().collect(groupingBy(row -> row.path(foreignKey).asInt()));
  }

  private Map<Integer, ObjectNode> rowsOf(Table table) {
    return tables.computeIfAbsent(table, none -> new TreeMap<>());
  }

  private int[] shuffled(int count) {
    return KeyOrder.SHUFFLED.draw(count, count, random);
  }

  private static ObjectNode row(int id) {
    return Json.object().put("id", id);
  }

  private static int id(ObjectNode row) {
    return row.path("id").asInt();
  }

  private String name(int words) {
    return words == 1 ? Feed.word(random) : Feed.word(random) + " " + name(words - 1);
  }

  private String status() {
    return STATUSES.get(random.nextInt(STATUSES.size()));
  }

  private int quantity() {
    return random.nextInt(1, 10);
  }

  private int price() {
    return random.nextInt(100, 10_000);
  }
}
