package dev.tenon.benchmarks.flink;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.inference.TypeInference;
import org.jspecify.annotations.Nullable;

/** Sorts an array of rows by their first field, since ARRAY_AGG takes no ORDER BY. */
public final class SortById extends ScalarFunction {
  private static final long serialVersionUID = 1;

  private final int fields;

  /**
   * @param fields how many each row has
   */
  public SortById(int fields) {
    this.fields = fields;
  }

  public @Nullable ArrayData eval(@Nullable ArrayData rows) {
    if (rows == null) {
      return null;
    }
    var sorted = new RowData[rows.size()];
    Arrays.setAll(sorted, i -> rows.getRow(i, fields));
    Arrays.sort(sorted, Comparator.comparingLong(row -> row.getLong(0)));
    return new GenericArrayData(sorted);
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder()
        .inputTypeStrategy(new InternalArguments())
        .outputTypeStrategy(call -> Optional.of(call.getArgumentDataTypes().get(0).toInternal()))
        .build();
  }
}
