package dev.tenon.ingest.format.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.ingest.format.codec.LogicalTypes;
import dev.tenon.ingest.format.codec.SchemaCodec;
import dev.tenon.ingest.format.codec.SchemaValues;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.bytes.PackedBytes;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.Limits;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.json.Json;
import dev.tenon.rollup.data.type.SqlType;
import dev.tenon.rollup.data.value.BooleanValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.FloatValue;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Span;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.TimestampValue;
import dev.tenon.rollup.data.value.Utf8;
import dev.tenon.rollup.data.value.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Encodes Avro as it reads it, through steps that are put together once for the schema. */
final class AvroReader implements SchemaCodec.Reading {
  private static final Set<SqlType> NUMBERS =
      Set.of(SqlType.Simple.INTEGER, SqlType.Simple.BIGINT, SqlType.Simple.DOUBLE);
  private static final Set<SqlType> TIMES =
      Set.of(SqlType.Simple.DATE, SqlType.Simple.TIME, SqlType.Simple.TIMESTAMP);

  private final Map<List<Object>, Step> records = new HashMap<>();
  private final Step root;
  private final ByteWriter out = new ByteWriter();
  private BinaryDecoder in = DecoderFactory.get().binaryDecoder(new byte[0], null);
  private int depth;

  /** A few bytes can spell a billion nulls, so what they come to is counted as it is read. */
  private long roomBytes;

  /** Reads one value and encodes it. */
  private interface Step {
    void read() throws IOException;
  }

  AvroReader(Schema schema, SqlType wanted) {
    root = step(schema, wanted);
  }

  @Override
  public Value read(byte[] bytes, int start) {
    in = DecoderFactory.get().binaryDecoder(bytes, start, bytes.length - start, in);
    depth = 0;
    roomBytes = Limits.ROW_BYTES;
    try {
      root.read();
      if (in.isEnd()) {
        return Encoding.valueAt(out.toByteArray(), 0);
      }
    } catch (IOException | AvroRuntimeException | UnsupportedOperationException malformed) {
      throw malformed();
    } finally {
      out.clear();
    }
    throw malformed();
  }

  private Step step(Schema schema, SqlType wanted) {
    Step physical = physical(schema, wanted);
    UnaryOperator<Value> logical = wantsPhysical(schema, wanted) ? null : logical(schema, wanted);
    return logical == null ? physical : () -> logical.apply(valueOf(physical)).writeTo(out);
  }

  /** A BIGINT column gets a time's own number, in whatever unit that is. */
  private static boolean wantsPhysical(Schema schema, SqlType wanted) {
    return switch (schema.getType()) {
      case INT, LONG -> NUMBERS.contains(wanted);
      case STRING -> wanted == SqlType.Simple.STRING;
      case BYTES, FIXED -> wanted == SqlType.Simple.BYTES;
      default -> wanted instanceof SqlType.Struct;
    };
  }

  private static @Nullable UnaryOperator<Value> logical(Schema schema, SqlType wanted) {
    String name =
        switch (isAskedFor(schema, wanted)
            ? AvroTypes.claimedName(schema)
            : AvroTypes.logicalName(schema)) {
          case "decimal" -> LogicalTypes.CONNECT + "Decimal";
          case "date" -> LogicalTypes.TIME + "Date";
          case "time-millis" -> LogicalTypes.TIME + "Time";
          case "time-micros" -> LogicalTypes.TIME + "MicroTime";
          case "timestamp-millis", "local-timestamp-millis" -> LogicalTypes.TIME + "Timestamp";
          case "timestamp-micros", "local-timestamp-micros" -> LogicalTypes.TIME + "MicroTimestamp";
          case "timestamp-nanos", "local-timestamp-nanos" -> LogicalTypes.TIME + "NanoTimestamp";
          default -> Objects.requireNonNullElse(schema.getProp("connect.name"), "");
        };
    if (wanted == SqlType.Simple.TIMESTAMP && name.equals(LogicalTypes.TIME + "NanoTimestamp")) {
      return nanos -> new TimestampValue(Math.floorDiv(SchemaValues.int64(nanos), 1000));
    }
    return LogicalTypes.decoderFor(name, new IntValue(AvroTypes.scale(schema)));
  }

  /** A column of the claimed kind gets its values even if the logical type is invalid. */
  private static boolean isAskedFor(Schema schema, SqlType wanted) {
    if (AvroTypes.claimsDecimal(schema)) {
      return wanted instanceof SqlType.Decimal || NUMBERS.contains(wanted);
    }
    return TIMES.contains(wanted)
        && (schema.getType() == Schema.Type.INT || schema.getType() == Schema.Type.LONG);
  }

  private Step physical(Schema schema, SqlType wanted) {
    return switch (schema.getType()) {
      case NULL -> () -> Missing.NULL.writeTo(out);
      case BOOLEAN -> () -> BooleanValue.of(in.readBoolean()).writeTo(out);
      case INT -> () -> Encoding.writeInt(out, in.readInt());
      case LONG -> () -> Encoding.writeInt(out, in.readLong());
      case FLOAT -> () -> new FloatValue(in.readFloat()).writeTo(out);
      case DOUBLE -> () -> new FloatValue(in.readDouble()).writeTo(out);
      case STRING -> this::text;
      case BYTES -> () -> bytes(in.readLong());
      case FIXED -> () -> bytes(schema.getFixedSize());
      case ENUM ->
          choice(
              schema.getEnumSymbols().stream()
                  .map(TextValue::of)
                  .<Step>map(symbol -> () -> counted(symbol))
                  .toList());
      case UNION -> union(schema, wanted);
      case RECORD -> record(schema, wanted);
      case MAP -> map(this::text, step(schema.getValueType(), inside(wanted)));
      case ARRAY ->
          AvroTypes.isMapOfPairs(schema) && !(wanted instanceof SqlType.ArrayType)
              ? map(
                  step(schema.getElementType().getField("key").schema(), SqlType.Simple.ANY),
                  step(schema.getElementType().getField("value").schema(), inside(wanted)))
              : array(step(schema.getElementType(), inside(wanted)));
    };
  }

  /** What a step reads, taken back out of the output. */
  private Value valueOf(Step step) throws IOException {
    int start = out.size();
    step.read();
    Value value = Encoding.valueAt(out.array(), start);
    if (value instanceof Span) {
      value = Encoding.valueAt(Arrays.copyOfRange(out.array(), start, out.size()), 0);
    }
    out.truncate(start);
    return value;
  }

  /** The branch's own value, or a struct with a field for each branch if that is what is wanted. */
  private Step union(Schema schema, SqlType wanted) {
    List<Schema> branches = AvroTypes.branches(schema);
    boolean isTagged =
        branches.size() > 1
            && branches.stream().anyMatch(it -> field(wanted, it.getName()) != SqlType.Simple.ANY);
    List<Step> steps = new ArrayList<>();
    for (Schema branch : schema.getTypes()) {
      if (isTagged && branches.contains(branch)) {
        Step value = step(branch, field(wanted, branch.getName()));
        steps.add(
            () -> Document.builder().add(branch.getName(), valueOf(value)).build().writeTo(out));
      } else {
        steps.add(step(branch, wanted));
      }
    }
    return choice(steps);
  }

  private Step choice(List<Step> steps) {
    return () -> {
      int index = in.readInt();
      if (index < 0 || index >= steps.size()) {
        throw malformed();
      }
      steps.get(index).read();
    };
  }

  private Step record(Schema schema, SqlType wanted) {
    List<Object> identity = List.of(schema.getFullName(), wanted);
    Step known = records.get(identity);
    if (known != null) {
      return known;
    }
    PackedBytes[] names =
        schema.getFields().stream()
            .map(it -> PackedBytes.sized(it.name().getBytes(UTF_8)))
            .toArray(PackedBytes[]::new);
    int nameBytes = Arrays.stream(names).mapToInt(name -> name.byteCount() + 1).sum();
    Step[] fields = new Step[names.length];
    Step record =
        () -> {
          descend();
          spend(nameBytes);
          int start = Encoding.open(out, Encoding.OBJECT);
          for (int i = 0; i < fields.length; i++) {
            names[i].writeTo(out);
            fields[i].read();
          }
          Encoding.close(out, start);
          depth--;
        };
    // Known before its fields are, since they may hold it again.
    records.put(identity, record);
    schema
        .getFields()
        .forEach(it -> fields[it.pos()] = step(it.schema(), field(wanted, it.name())));
    return record;
  }

  private Step array(Step element) {
    return () -> {
      descend();
      int start = Encoding.open(out, Encoding.ARRAY);
      for (long count = in.readArrayStart(); count > 0; count = in.arrayNext()) {
        spendItems(count);
        for (long i = 0; i < count; i++) {
          element.read();
        }
      }
      Encoding.close(out, start);
      depth--;
    };
  }

  private Step map(Step key, Step value) {
    return () -> {
      descend();
      Map<String, Value> entries = new LinkedHashMap<>();
      for (long count = in.readMapStart(); count > 0; count = in.mapNext()) {
        spendItems(count);
        for (long i = 0; i < count; i++) {
          entries.put(Json.asText(valueOf(key)).toString(), valueOf(value));
        }
      }
      Document.of(entries).writeTo(out);
      depth--;
    };
  }

  private void descend() {
    if (++depth > Limits.NESTING_DEPTH) {
      throw new TenonException(
          ErrorCode.LIMIT_EXCEEDED,
          "The record is nested more than " + Limits.NESTING_DEPTH + " deep.");
    }
  }

  private void text() throws IOException {
    int start = Encoding.openText(out);
    copy(in.readLong());
    if (!Utf8.isValid(out.array(), start + 1, out.size())) {
      throw SchemaValues.invalid("A string in the record is not UTF-8.");
    }
    Encoding.closeText(out, start);
  }

  private void bytes(long length) throws IOException {
    int start = Encoding.open(out, Encoding.BYTES);
    copy(length);
    Encoding.close(out, start);
  }

  private void copy(long length) throws IOException {
    if (length < 0 || length > in.inputStream().available()) {
      throw malformed();
    }
    in.readFixed(out.arrayWithRoom((int) length), out.size(), (int) length);
    out.truncate(out.size() + (int) length);
  }

  private void counted(TextValue symbol) {
    spend(symbol.byteCount());
    symbol.writeTo(out);
  }

  private void spendItems(long count) {
    spend(Math.min(count, Integer.MAX_VALUE) * Long.BYTES);
  }

  private void spend(long bytes) {
    roomBytes -= bytes;
    if (roomBytes < 0) {
      throw new TenonException(
          ErrorCode.LIMIT_EXCEEDED,
          "The record comes to more than " + (Limits.ROW_BYTES >> 20) + " MiB once it is read.");
    }
  }

  private static SqlType field(SqlType wanted, String name) {
    return wanted instanceof SqlType.Struct struct
        ? struct
            .typeOf(name)
            .or(() -> struct.typeOf(name.toUpperCase(Locale.ROOT)))
            .orElse(SqlType.Simple.ANY)
        : SqlType.Simple.ANY;
  }

  private static SqlType inside(SqlType wanted) {
    if (wanted instanceof SqlType.ArrayType array) {
      return array.element();
    }
    return wanted instanceof SqlType.MapType map ? map.value() : SqlType.Simple.ANY;
  }

  private static TenonException malformed() {
    return SchemaValues.invalid("The bytes do not follow their Avro schema.");
  }
}
