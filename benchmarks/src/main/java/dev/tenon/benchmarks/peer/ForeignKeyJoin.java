package dev.tenon.benchmarks.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.benchmarks.harness.Publisher;
import dev.tenon.benchmarks.workload.Shop;
import dev.tenon.benchmarks.workload.Shop.Table;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * The shop's topology in Kafka Streams. Items find their products by a foreign-key join. Children
 * are grouped before they meet their parent, which makes the other two joins ones by primary key.
 */
final class ForeignKeyJoin {
  private static final int ID_START = Shop.key(0).indexOf('0');

  /** Writes keys as the source does, so that grouped rows land in their parent's partition. */
  private static final Serde<Long> KEY =
      Serdes.serdeFrom((topic, id) -> Shop.key(id).getBytes(UTF_8), (topic, key) -> idOf(key));

  private ForeignKeyJoin() {}

  /** Builds the topology, and returns a stream of its last tasks. */
  static KStream<String, byte[]> build(StreamsBuilder builder, String prefix) {
    KTable<Long, ShopRow> lines =
        table(builder, prefix, Table.ITEMS)
            .join(
                table(builder, prefix, Table.PRODUCTS),
                ShopRow::product,
                ForeignKeyJoin::line,
                store("lines", ShopRow.SERDE).withCachingDisabled());
    KTable<Long, ShopRow> details =
        table(builder, prefix, Table.ORDERS)
            .join(byParent(lines, "order-lines"), ForeignKeyJoin::details);
    KStream<String, byte[]> rows =
        table(builder, prefix, Table.CUSTOMERS)
            .leftJoin(byParent(details, "customer-orders"), ForeignKeyJoin::customer)
            .toStream((id, row) -> id.toString());
    rows.to(Publisher.output(prefix), Produced.with(Serdes.String(), Serdes.ByteArray()));
    return rows;
  }

  private static KTable<Long, ShopRow> table(StreamsBuilder builder, String prefix, Table table) {
    return builder.table(
        table.topic(prefix),
        Consumed.with(KEY, ShopRow.SERDE),
        store(table.label(), ShopRow.SERDE).withCachingDisabled());
  }

  /** The record cache of this store folds a parent's many changes into one. */
  private static KTable<Long, List<ShopRow>> byParent(KTable<Long, ShopRow> children, String name) {
    return children
        .groupBy(
            (id, child) -> KeyValue.pair(child.parent(), child),
            Grouped.with(name, KEY, ShopRow.SERDE))
        .aggregate(
            ArrayList::new,
            (parent, child, siblings) -> with(siblings, child),
            (parent, child, siblings) -> without(siblings, child),
            store(name, ShopRow.LIST_SERDE));
  }

  private static <V> Materialized<Long, V, KeyValueStore<Bytes, byte[]>> store(
      String name, Serde<V> values) {
    return Materialized.<Long, V, KeyValueStore<Bytes, byte[]>>as(name)
        .withKeySerde(KEY)
        .withValueSerde(values);
  }

  private static List<ShopRow> with(List<ShopRow> siblings, ShopRow child) {
    int place = 0;
    while (place < siblings.size() && siblings.get(place).id() < child.id()) {
      place++;
    }
    siblings.add(place, child);
    return siblings;
  }

  private static @Nullable List<ShopRow> without(List<ShopRow> siblings, ShopRow child) {
    siblings.removeIf(sibling -> sibling.id() == child.id());
    return siblings.isEmpty() ? null : siblings;
  }

  private static ShopRow line(ShopRow item, ShopRow product) {
    String head = "{\"id\":" + item.id() + ",\"quantity\":" + item.amount() + ",\"product\":";
    long cents = item.amount() * product.amount();
    return new ShopRow(item.id(), item.parent(), 0, cents, object(head, product.json()));
  }

  private static ShopRow details(ShopRow order, List<ShopRow> lines) {
    byte[] json = object("{\"id\":" + order.id() + ",\"items\":", array(lines));
    return new ShopRow(order.id(), order.parent(), 0, cents(lines), json);
  }

  private static byte[] customer(ShopRow customer, @Nullable List<ShopRow> found) {
    List<ShopRow> orders = found == null ? List.of() : found;
    String name = new String(customer.json(), UTF_8);
    return object(
        "{\"id\":"
            + customer.id()
            + ",\"name\":"
            + name
            + ",\"cents\":"
            + cents(orders)
            + ",\"orders\":",
        array(orders));
  }

  private static long cents(List<ShopRow> rows) {
    long cents = 0;
    for (ShopRow row : rows) {
      cents += row.amount();
    }
    return cents;
  }

  private static byte[] array(List<ShopRow> rows) {
    var json = new ByteArrayOutputStream(256);
    json.write('[');
    for (ShopRow row : rows) {
      if (json.size() > 1) {
        json.write(',');
      }
      json.writeBytes(row.json());
    }
    json.write(']');
    return json.toByteArray();
  }

  private static byte[] object(String head, byte[] lastValue) {
    byte[] start = head.getBytes(UTF_8);
    return ByteBuffer.allocate(start.length + lastValue.length + 1)
        .put(start)
        .put(lastValue)
        .put((byte) '}')
        .array();
  }

  private static long idOf(byte[] key) {
    long id = 0;
    for (int i = ID_START; i < key.length - 1; i++) {
      id = 10 * id + key[i] - '0';
    }
    return id;
  }
}
