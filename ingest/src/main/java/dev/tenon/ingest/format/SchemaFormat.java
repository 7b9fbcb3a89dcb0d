package dev.tenon.ingest.format;

import dev.tenon.ingest.format.codec.ColumnFormat;
import dev.tenon.ingest.format.codec.SchemaCodec;
import dev.tenon.ingest.format.codec.SchemaValues;
import dev.tenon.ingest.format.codec.TypedFields;
import dev.tenon.ingest.format.registry.SchemaId;
import dev.tenon.ingest.format.schema.Framing;
import dev.tenon.ingest.format.schema.RecordPart;
import dev.tenon.ingest.format.schema.SchemaCodecs;
import dev.tenon.ingest.format.schema.SchemaSource;
import dev.tenon.ingest.source.Message;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.json.Json;
import dev.tenon.rollup.data.type.SqlType;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.plan.Format;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * AVRO, PROTOBUF, PROTOBUF_NOSR and JSON_SR: bytes become a value by their schema, and that becomes
 * columns.
 */
final class SchemaFormat implements ColumnFormat {
  private final RecordPart side;
  private final SchemaSource schemas;
  private final TypedFields columns;
  private final Map<SchemaId, Known> readings = new HashMap<>();
  private @Nullable Known last;
  private SchemaCodec.@Nullable Reading unregistered;
  private volatile @Nullable Framing framing;

  private record Known(SchemaId id, Format format, SchemaCodec.Reading reading) {}

  SchemaFormat(RecordPart side, List<SqlType.Field> columns, SchemaSource schemas) {
    this.side = side;
    this.schemas = schemas;
    this.columns = TypedFields.columns(columns);
  }

  @Override
  public Value @Nullable [] read(byte[] bytes) {
    return read(bytes, List.of());
  }

  @Override
  public Value @Nullable [] read(byte[] bytes, List<Message.Header> headers) {
    Value value = readValue(bytes, headers);
    return value.isMissing() ? null : fit(value);
  }

  private Value[] fit(Value value) {
    return side.isBare() ? new Value[] {columns.read(0, value)} : columns.read(value);
  }

  /** The whole key or value, before any columns are picked from it. */
  Value readValue(byte[] bytes, List<Message.Header> headers) {
    if (!side.format().usesRegistry()) {
      if (unregistered == null) {
        unregistered = framing().codec().reading(side.type());
      }
      return unregistered.read(bytes, 0);
    }
    SchemaId id = Framing.idOf(side.subject(), bytes, headers);
    if (id == null) {
      throw new TenonException(
          ErrorCode.INVALID_RECORD,
          "It does not start with a zero byte and a schema id, as "
              + side.format()
              + " does. Check the format.");
    }
    if (last == null || !last.id.equals(id)) {
      last = readings.computeIfAbsent(id, this::find);
    }
    return Framing.read(last.reading, last.format, side.subject(), bytes, headers);
  }

  private Known find(SchemaId id) {
    SchemaCodec codec = schemas.withId(id);
    if (codec == null) {
      throw new TenonException(
          ErrorCode.INVALID_RECORD, "The Schema Registry has no schema with the " + id + ".");
    }
    return new Known(id, codec.format(), codec.reading(side.type()));
  }

  @Override
  public byte @Nullable [] write(Value[] values) {
    Value[] typed = new Value[values.length];
    Arrays.setAll(typed, i -> columns.read(i, values[i]));
    Value whole = side.isBare() ? typed[0] : columns.name(typed);
    if (whole.isMissing()) {
      return null;
    }
    return side.format().usesRegistry() ? framing().write(whole) : framing().codec().write(whole);
  }

  private Framing framing() {
    Framing known = framing;
    if (known == null) {
      known =
          side.format().usesRegistry()
              ? schemas.framing(side)
              : new Framing(Framing.NO_ID, SchemaCodecs.of(SchemaCodecs.schemaFor(side)));
      framing = known;
    }
    return known;
  }

  @Override
  public Value show(byte[] bytes) {
    return Json.parse(Json.toBytes(SchemaValues.plain(readValue(bytes, List.of()))));
  }

  /**
   * What no schema describes goes under one that allows any JSON, and what does not fit under none.
   */
  @Override
  public byte[] parse(Value shown) {
    byte[] json = Json.toBytes(shown);
    if (side.type() == SqlType.Simple.ANY) {
      return schemas
          .framing(
              new RecordPart(side.subject(), Format.JSON_SR, side.type(), true, side.options()))
          .frame(json);
    } else if (side.format() == Format.JSON_SR) {
      return framing().frame(json);
    }
    try {
      return Objects.requireNonNullElse(write(fit(shown)), json);
    } catch (TenonException misfit) {
      return json;
    }
  }
}
