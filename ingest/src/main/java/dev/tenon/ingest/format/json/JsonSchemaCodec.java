package dev.tenon.ingest.format.json;

import dev.tenon.ingest.format.codec.ExpansionGuard;
import dev.tenon.ingest.format.codec.LogicalTypes;
import dev.tenon.ingest.format.codec.SchemaCodec;
import dev.tenon.ingest.format.codec.SchemaText;
import dev.tenon.ingest.format.codec.SchemaValues;
import dev.tenon.ingest.format.connect.ConnectType;
import dev.tenon.rollup.data.json.Json;
import dev.tenon.rollup.data.json.JsonReader;
import dev.tenon.rollup.data.type.SqlType;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Fields;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.plan.Format;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * JSON, whose schema gives its columns and Kafka Connect's logical types. Records are not
 * validated.
 */
public final class JsonSchemaCodec implements SchemaCodec {
  private final JsonSchema schema;

  public JsonSchemaCodec(SchemaText text) {
    schema = JsonSchema.parse(text);
  }

  @Override
  public Format format() {
    return Format.JSON_SR;
  }

  /** Declared columns say for themselves what the JSON means. */
  @Override
  public Reading reading(SqlType wanted) {
    JsonReader json = new JsonReader();
    ConnectType meaning =
        wanted == SqlType.Simple.ANY
            ? meaning(schema, new ExpansionGuard())
            : ConnectType.Plain.JSON;
    return (bytes, start) ->
        meaning.decode(json.readValue(Arrays.copyOfRange(bytes, start, bytes.length)));
  }

  /** Fields take the schema's spelling of their names. */
  @Override
  public byte[] write(Value value) {
    return Json.toBytes(respelled(schema, SchemaValues.plain(value)));
  }

  private static Value respelled(JsonSchema written, Value value) {
    if (value instanceof ArrayValue array) {
      JsonSchema items = written.resolved().part("items");
      return ArrayValue.of(array.toList().stream().map(it -> respelled(items, it)).toList());
    }
    if (!(value instanceof Document object)) {
      return value;
    }
    JsonSchema schema = written.resolved();
    Map<String, JsonSchema> properties = schema.properties();
    Document.Builder spelled = Document.builder();
    for (Fields field = object.fields(); field.next(); ) {
      String given = field.name().toString();
      String name =
          properties.containsKey(given)
              ? given
              : properties.keySet().stream()
                  .filter(given::equalsIgnoreCase)
                  .findFirst()
                  .orElse(given);
      spelled.add(
          name,
          respelled(
              properties.getOrDefault(name, schema.part("additionalProperties")), field.value()));
    }
    return spelled.build();
  }

  @Override
  public SqlType type() {
    return type(schema, new ExpansionGuard());
  }

  private static SqlType type(JsonSchema written, ExpansionGuard expansion) {
    JsonSchema schema = written.resolved();
    String size = schema.text("connect.type");
    return switch (schema.text("title")) {
      case LogicalTypes.CONNECT + "Date" -> SqlType.Simple.DATE;
      case LogicalTypes.CONNECT + "Time" -> SqlType.Simple.TIME;
      case LogicalTypes.CONNECT + "Timestamp" -> SqlType.Simple.TIMESTAMP;
      case LogicalTypes.CONNECT + "Decimal" ->
          new SqlType.Decimal(
              schema.parameter("connect.decimal.precision", 64), schema.parameter("scale", 0));
      default ->
          switch (schema.type()) {
            case "boolean" -> SqlType.Simple.BOOLEAN;
            case "integer" ->
                Set.of("int8", "int16", "int32").contains(size)
                    ? SqlType.Simple.INTEGER
                    : SqlType.Simple.BIGINT;
            case "number" -> SqlType.Simple.DOUBLE;
            case "array" ->
                expansion.inside(
                    schema.place(),
                    () -> new SqlType.ArrayType(type(schema.part("items"), expansion)));
            case "object" -> expansion.inside(schema.place(), () -> objectType(schema, expansion));
            default -> size.equals("bytes") ? SqlType.Simple.BYTES : SqlType.Simple.STRING;
          };
    };
  }

  private static SqlType objectType(JsonSchema schema, ExpansionGuard expansion) {
    List<SqlType.Field> fields = new ArrayList<>();
    schema
        .properties()
        .forEach((name, it) -> fields.add(new SqlType.Field(name, type(it, expansion))));
    return fields.isEmpty()
        ? new SqlType.MapType(
            SqlType.Simple.STRING, type(schema.part("additionalProperties"), expansion))
        : new SqlType.Struct(fields);
  }

  private static ConnectType meaning(JsonSchema written, ExpansionGuard expansion) {
    JsonSchema schema = written.resolved();
    UnaryOperator<Value> logical =
        LogicalTypes.decoderFor(schema.text("title"), new IntValue(schema.parameter("scale", 0)));
    if (logical != null) {
      return new ConnectType.Scalar(logical);
    } else if (schema.text("connect.type").equals("bytes")) {
      return new ConnectType.Scalar(json -> BytesValue.of(LogicalTypes.bytes(json)));
    } else if (!Set.of("array", "object").contains(schema.type())
        || !expansion.canEnter(schema.place())) {
      return ConnectType.Plain.JSON;
    }
    return expansion.inside(
        schema.place(),
        () -> {
          if (schema.type().equals("array")) {
            return new ConnectType.Repeated(meaning(schema.part("items"), expansion));
          }
          Map<TextValue, ConnectType> fields = new HashMap<>();
          schema
              .properties()
              .forEach((name, it) -> fields.put(TextValue.of(name), meaning(it, expansion)));
          return fields.isEmpty()
              ? new ConnectType.Dictionary(
                  ConnectType.Plain.JSON, meaning(schema.part("additionalProperties"), expansion))
              : new ConnectType.Struct(fields, List.of());
        });
  }
}
