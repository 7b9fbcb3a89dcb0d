package dev.tenon.benchmarks.flink;

import java.util.Optional;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.logical.RowType;

/** Keeps each field of a row at its greatest time, in one accumulator. Flink has no MAX_BY. */
public final class LatestFields extends AggregateFunction<RowData, LatestFields.Latest> {
  private static final long serialVersionUID = 1;

  private final DataType rowType;
  private final RowData.FieldGetter[] getters;

  /** Each field's value and time. */
  public static final class Latest {
    public RowData values;
    public long[] times;

    public Latest(RowData values, long[] times) {
      this.values = values;
      this.times = times;
    }
  }

  LatestFields(DataType rowType) {
    this.rowType = rowType.toInternal();
    this.getters = getters((RowType) rowType.getLogicalType());
  }

  private static RowData.FieldGetter[] getters(RowType type) {
    var getters = new RowData.FieldGetter[type.getFieldCount()];
    for (int i = 0; i < getters.length; i++) {
      getters[i] = RowData.createFieldGetter(type.getTypeAt(i), i);
    }
    return getters;
  }

  @Override
  public Latest createAccumulator() {
    return new Latest(new GenericRowData(getters.length), new long[getters.length]);
  }

  /** Makes a new row, since Flink compares the result with the one before. */
  public void accumulate(Latest latest, RowData row, Long time) {
    var merged = new GenericRowData(getters.length);
    for (int i = 0; i < getters.length; i++) {
      boolean newer = !row.isNullAt(i) && time > latest.times[i];
      merged.setField(i, getters[i].getFieldOrNull(newer ? row : latest.values));
      if (newer) {
        latest.times[i] = time;
      }
    }
    latest.values = merged;
  }

  @Override
  public RowData getValue(Latest latest) {
    return latest.values;
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    DataType times = DataTypes.ARRAY(DataTypes.BIGINT().notNull().bridgedTo(long.class));
    DataType accumulator =
        DataTypes.STRUCTURED(
            Latest.class,
            DataTypes.FIELD("values", rowType),
            DataTypes.FIELD("times", times.bridgedTo(long[].class)));
    return TypeInference.newBuilder()
        .inputTypeStrategy(new InternalArguments())
        .accumulatorTypeStrategy(TypeStrategies.explicit(accumulator))
        .outputTypeStrategy(call -> Optional.of(rowType))
        .build();
  }
}
