package dev.tenon.ingest.format.connect;

import dev.tenon.ingest.format.codec.LogicalTypes;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Fields;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** What a Kafka Connect schema says about the JSON that it describes. Null always stays null. */
public sealed interface ConnectType {
  /** Of JSON that means what it says. */
  enum Plain implements ConnectType {
    JSON;

    @Override
    public Value decode(Value json) {
      return json;
    }
  }

  /**
   * @throws TenonException if the JSON is not of this type
   */
  Value decode(Value json);

  default ConnectType field(TextValue name) {
    return Plain.JSON;
  }

  /** The same, and quicker if the field has that place in the schema too. */
  default ConnectType field(Fields field, int place) {
    return Plain.JSON;
  }

  static ConnectType of(Value json) {
    if (!(json instanceof Document schema)) {
      return Plain.JSON;
    }
    UnaryOperator<Value> logical = LogicalTypes.decoderFor(schema);
    if (logical != null) {
      return new Scalar(logical);
    }
    return switch (schema.get("type").toString()) {
      case "bytes" -> new Scalar(value -> BytesValue.of(LogicalTypes.bytes(value)));
      case "struct" -> Struct.of(schema.get("fields"));
      case "array" -> new Repeated(of(schema.get("items")));
      case "map" -> new Dictionary(of(schema.get("keys")), of(schema.get("values")));
      default -> Plain.JSON;
    };
  }

  record Scalar(UnaryOperator<Value> decoder) implements ConnectType {
    @Override
    public Value decode(Value json) {
      return json.isMissing() ? json : decoder.apply(json);
    }
  }

  /**
   * @param fields those that need decoding
   * @param inOrder all fields, if their order is known
   */
  record Struct(Map<TextValue, ConnectType> fields, List<Named> inOrder) implements ConnectType {
    record Named(TextValue name, ConnectType type) {}

    static Struct of(Value schemas) {
      Map<TextValue, ConnectType> fields = new LinkedHashMap<>();
      for (Value schema : schemas instanceof ArrayValue all ? all : ArrayValue.EMPTY) {
        if (schema instanceof Document field && field.get("field") instanceof TextValue name) {
          fields.put(name, ConnectType.of(field));
        }
      }
      List<Named> inOrder = new ArrayList<>();
      fields.forEach((name, type) -> inOrder.add(new Named(name, type)));
      fields.values().removeIf(type -> type == Plain.JSON);
      return new Struct(fields, inOrder);
    }

    @Override
    public ConnectType field(Fields field, int place) {
      return place < inOrder.size() && inOrder.get(place).name.equals(field.name())
          ? inOrder.get(place).type
          : field(field.name());
    }

    @Override
    public ConnectType field(TextValue name) {
      return fields.isEmpty() ? Plain.JSON : fields.getOrDefault(name, Plain.JSON);
    }

    @Override
    public Value decode(Value json) {
      return json instanceof Document object && !fields.isEmpty()
          ? decodeFields(object, this::field)
          : json;
    }
  }

  record Repeated(ConnectType items) implements ConnectType {
    @Override
    public Value decode(Value json) {
      return json instanceof ArrayValue array
          ? ArrayValue.of(array.toList().stream().map(items::decode).toList())
          : json;
    }
  }

  /** An object if its keys are text, else an array of pairs. */
  record Dictionary(ConnectType keys, ConnectType values) implements ConnectType {
    @Override
    public Value decode(Value json) {
      if (json instanceof ArrayValue pairs) {
        return ArrayValue.of(pairs.toList().stream().map(this::decodePair).toList());
      }
      return json instanceof Document object ? decodeFields(object, name -> values) : json;
    }

    private Value decodePair(Value json) {
      return json instanceof ArrayValue pair && pair.size() == 2
          ? ArrayValue.of(keys.decode(pair.get(0)), values.decode(pair.get(1)))
          : json;
    }
  }

  /** Like {@link #decode}, with the field's name in any complaint. */
  default Value decodeField(TextValue name, Value json) {
    try {
      return decode(json);
    } catch (TenonException misfit) {
      throw new TenonException(misfit.code(), "In " + name + ": " + misfit.getMessage());
    }
  }

  private static Document decodeFields(Document object, Function<TextValue, ConnectType> types) {
    Document.Builder decoded = Document.builder(object.byteCount());
    for (Fields field = object.fields(); field.next(); ) {
      decoded.add(field.name(), types.apply(field.name()).decodeField(field.name(), field.value()));
    }
    return decoded.build();
  }
}
