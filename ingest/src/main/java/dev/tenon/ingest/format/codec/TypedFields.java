package dev.tenon.ingest.format.codec;

import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.type.SqlType;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Fields;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Named values of declared types, in their order: the columns of a key or value, or a struct's
 * fields.
 */
public final class TypedFields {
  private static final int MOST_EXPECTED_FIELDS = 256;

  private final String noun;
  private final List<TextValue> names;
  private final TypeConverter[] conversions;
  private final NameIndex indexes;

  /**
   * The last field seen at each place, since most records have the same. Threads may race on it.
   */
  private final @Nullable Match[] expected = new Match[MOST_EXPECTED_FIELDS];

  @SuppressWarnings("ArrayRecordComponent")
  private record Match(byte[] name, int index, boolean isExact) {}

  private TypedFields(String noun, List<SqlType.Field> fields) {
    this.noun = noun;
    names = fields.stream().map(field -> TextValue.of(field.name())).toList();
    conversions =
        fields.stream().map(field -> TypeConverter.of(field.type())).toArray(TypeConverter[]::new);
    indexes = new NameIndex(names);
  }

  public static TypedFields columns(List<SqlType.Field> columns) {
    return new TypedFields("Column", columns);
  }

  static TypedFields of(SqlType.Struct struct) {
    return new TypedFields("Field", struct.fields());
  }

  public int size() {
    return names.size();
  }

  public Value read(int index, Value plain) {
    try {
      return conversions[index].read(plain);
    } catch (TenonException misfit) {
      throw blame(index, misfit);
    }
  }

  public Value write(int index, Value value) {
    try {
      return conversions[index].write(value);
    } catch (TenonException misfit) {
      throw blame(index, misfit);
    }
  }

  public Value[] read(Value object) {
    Value[] values = pick(object);
    for (int i = 0; i < values.length; i++) {
      values[i] = read(i, values[i]);
    }
    return values;
  }

  public Document write(Value[] values) {
    Value[] plain = new Value[values.length];
    Arrays.setAll(plain, i -> write(i, values[i]));
    return name(plain);
  }

  /**
   * For each member the field with its name, else one whose name in upper case is that, else
   * absent.
   */
  Value[] pick(Value object) {
    if (!(object instanceof Document document)) {
      throw Scalars.misfit(object, "an object");
    }
    Value[] values = new Value[size()];
    Arrays.fill(values, Missing.ABSENT);
    int place = 0;
    for (Fields field = document.fields(); field.next(); place++) {
      Match match = match(field, place);
      if (match.index != NameIndex.NONE
          && (values[match.index] == Missing.ABSENT || match.isExact)) {
        values[match.index] = field.value();
      }
    }
    return values;
  }

  private Match match(Fields field, int place) {
    Match match = expected[place % expected.length];
    if (match == null || !field.isNamed(match.name)) {
      TextValue name = field.name();
      int index = indexes.find(name);
      match =
          new Match(
              Arrays.copyOfRange(name.array(), name.start(), name.end()),
              index,
              indexes.isExactly(index, name));
      expected[place % expected.length] = match;
    }
    return match;
  }

  public Document name(Value[] values) {
    Document.Builder object = Document.builder();
    for (int i = 0; i < values.length; i++) {
      object.add(names.get(i), values[i]);
    }
    return object.build();
  }

  public TenonException blame(int index, TenonException misfit) {
    return new TenonException(
        misfit.code(), noun + " " + names.get(index) + ": " + misfit.getMessage());
  }
}
