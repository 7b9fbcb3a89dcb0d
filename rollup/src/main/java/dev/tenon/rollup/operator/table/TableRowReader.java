package dev.tenon.rollup.operator.table;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.api.Explanation;
import dev.tenon.rollup.data.json.Json;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.operator.DocumentRows;
import dev.tenon.rollup.operator.RowReader;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.state.StateReader;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads and explains the rows of a {@link Plan.Table}. */
public final class TableRowReader implements RowReader {
  private final List<Input> inputs;
  private final LayerCodec codec;
  private final WriteOrder order;

  public TableRowReader(Plan.Table plan, Job job) {
    inputs = job.inputs();
    codec = new LayerCodec(plan.rules(), job);
    order = new WriteOrder(plan.rules());
  }

  @Override
  public @Nullable DocumentRow read(Key key, byte[] entry, StateReader state) {
    return TableRow.read(key, entry, state, codec, order).render();
  }

  @Override
  public Explanation explain(Key key, byte[] entry, StateReader state) {
    TableRow stored = TableRow.read(key, entry, state, codec, order);
    DocumentRow row = stored.render();
    if (row != null) {
      return DocumentRows.explain(row, inputs);
    }
    if (stored.isEvicted()) {
      return new Explanation(
          List.of(),
          "It was deleted while memory was full, ahead of records that are yet to be read.",
          Map.of(),
          Map.of());
    }
    SequenceKey deleted = requireNonNull(stored.deleted());
    String why =
        "It was deleted %sby the record at partition %d, offset %d."
            .formatted(
                deleted.version().isMissing()
                    ? ""
                    : "at version " + Json.excerpt(deleted.version()) + ", ",
                deleted.origin().partition(),
                deleted.origin().offset());
    return new Explanation(List.of(), why, Map.of(), Map.of());
  }
}
