package dev.tenon.benchmarks.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/**
 * What Kafka Streams keeps of a row of any of the shop's tables, or of a join of them.
 *
 * @param parent an order's customer, or an item's order
 * @param amount an item's quantity, or else cents
 * @param json a name, or a joined row, ready to copy into the output
 */
record ShopRow(long id, long parent, long product, long amount, byte[] json) {
  private static final JsonFactory JSON = new JsonFactory();
  private static final int FIXED_BYTES = 1 + 4 * Long.BYTES + Integer.BYTES;
  private static final byte BINARY = 0;

  /** Writes binary rows. It reads change events too, so a table's topic can be its changelog. */
  static final Serde<ShopRow> SERDE =
      Serdes.serdeFrom(
          (topic, row) -> row == null ? null : encode(List.of(row)),
          (topic, bytes) -> bytes == null ? null : decode(bytes));

  static final Serde<List<ShopRow>> LIST_SERDE =
      Serdes.serdeFrom(
          (topic, rows) -> rows == null ? null : encode(rows),
          (topic, bytes) -> bytes == null ? null : decodeAll(bytes));

  private static byte[] encode(List<ShopRow> rows) {
    int size = 0;
    for (ShopRow row : rows) {
      size += FIXED_BYTES + row.json.length;
    }
    ByteBuffer out = ByteBuffer.allocate(size);
    for (ShopRow row : rows) {
      out.put(BINARY).putLong(row.id).putLong(row.parent).putLong(row.product).putLong(row.amount);
      out.putInt(row.json.length).put(row.json);
    }
    return out.array();
  }

  private static @Nullable ShopRow decode(byte[] bytes) {
    return bytes[0] == BINARY ? read(ByteBuffer.wrap(bytes)) : ofEvent(bytes);
  }

  private static List<ShopRow> decodeAll(byte[] bytes) {
    List<ShopRow> rows = new ArrayList<>();
    for (ByteBuffer in = ByteBuffer.wrap(bytes); in.hasRemaining(); ) {
      rows.add(read(in));
    }
    return rows;
  }

  private static ShopRow read(ByteBuffer in) {
    in.get();
    var row =
        new ShopRow(in.getLong(), in.getLong(), in.getLong(), in.getLong(), new byte[in.getInt()]);
    in.get(row.json);
    return row;
  }

  /** Null for a delete. What follows the row in the event is not even parsed. */
  private static @Nullable ShopRow ofEvent(byte[] event) {
    try (JsonParser parser = JSON.createParser(event)) {
      parser.nextToken();
      while (!parser.nextFieldName().equals("after")) {
        parser.nextToken();
        parser.skipChildren();
      }
      return parser.nextToken() == JsonToken.VALUE_NULL ? null : ofFields(parser);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ShopRow ofFields(JsonParser parser) throws IOException {
    long id = 0;
    long parent = 0;
    long product = 0;
    long amount = 0;
    byte[] json = {};
    for (String field; (field = parser.nextFieldName()) != null; ) {
      parser.nextToken();
      switch (field) {
        case "id" -> id = parser.getLongValue();
        case "customer", "order_id" -> parent = parser.getLongValue();
        case "product" -> product = parser.getLongValue();
        case "quantity", "cents" -> amount = parser.getLongValue();
        case "name" -> json = quoted(parser.getText());
        default -> parser.skipChildren();
      }
    }
    return new ShopRow(id, parent, product, amount, json);
  }

  private static byte[] quoted(String text) {
    var json = new StringBuilder("\"");
    JsonStringEncoder.getInstance().quoteAsString(text, json);
    return json.append('"').toString().getBytes(UTF_8);
  }
}
