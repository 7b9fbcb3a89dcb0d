package dev.tenon.ingest.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.ingest.format.codec.ColumnFormat;
import dev.tenon.ingest.format.codec.TypedFields;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.json.Json;
import dev.tenon.rollup.data.json.JsonReader;
import dev.tenon.rollup.data.json.JsonWriter;
import dev.tenon.rollup.data.type.SqlType;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An object with a field for each column, or one column's bare value. */
public final class JsonFormat implements ColumnFormat {
  private static final ThreadLocal<ByteWriter> TEXT = ThreadLocal.withInitial(ByteWriter::new);

  private final JsonReader json = new JsonReader();
  private final TypedFields columns;
  private final boolean wrapped;

  /** What stands before each column's value: a comma unless it is the first, a name, a colon. */
  private final byte[][] labels;

  public JsonFormat(List<SqlType.Field> columns, boolean wrapped) {
    this.columns = TypedFields.columns(columns);
    this.wrapped = wrapped;
    labels = new byte[columns.size()][];
    for (int i = 0; i < labels.length; i++) {
      String name = Json.toText(TextValue.of(columns.get(i).name()));
      labels[i] = ((i == 0 ? "" : ",") + name + ":").getBytes(UTF_8);
    }
  }

  @Override
  public Value @Nullable [] read(byte[] bytes) {
    Value value = json.readValue(bytes);
    if (value.isMissing()) {
      return null;
    }
    return wrapped ? columns.read(value) : new Value[] {columns.read(0, value)};
  }

  @Override
  public byte @Nullable [] write(Value[] values) {
    if (!wrapped) {
      Value plain = columns.write(0, values[0]);
      return plain.isMissing() ? null : Json.toBytes(plain);
    }
    ByteWriter out = TEXT.get();
    out.truncate(0);
    out.writeByte('{');
    for (int i = 0; i < values.length; i++) {
      out.writeBytes(labels[i]);
      JsonWriter.write(columns.write(i, values[i]), out);
    }
    out.writeByte('}');
    byte[] text = out.toByteArray();
    out.clear();
    return text;
  }

  @Override
  public Value show(byte[] bytes) {
    return json.readValue(bytes);
  }

  @Override
  public byte[] parse(Value shown) {
    return Json.toBytes(shown);
  }
}
