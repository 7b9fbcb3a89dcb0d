package dev.tenon.benchmarks.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.benchmarks.workload.Json;
import java.util.Map;

/**
 * Rows as most applications keep them: JSON, by way of Jackson's trees.
 *
 * <pre>{"values": {field: value, ...}, "versions": {field: ts, ...}}</pre>
 */
final class JsonRows implements RowCodec {
  private static final byte[] EMPTY = "{\"values\":{},\"versions\":{}}".getBytes(UTF_8);

  @Override
  public byte[] empty() {
    return EMPTY;
  }

  @Override
  public byte[] merge(byte[] stored, byte[] document) {
    ObjectNode row = Json.parse(stored);
    ObjectNode values = row.withObjectProperty("values");
    ObjectNode versions = row.withObjectProperty("versions");
    ObjectNode update = Json.parse(document);
    JsonNode ts = update.path("ts");
    for (Map.Entry<String, JsonNode> field : update.properties()) {
      if (ts.longValue() >= versions.path(field.getKey()).asLong(Long.MIN_VALUE)) {
        values.set(field.getKey(), field.getValue());
        versions.set(field.getKey(), ts);
      }
    }
    return Json.bytes(row);
  }

  @Override
  public ObjectNode fields(byte[] row) {
    return Json.parse(row).withObjectProperty("values");
  }
}
