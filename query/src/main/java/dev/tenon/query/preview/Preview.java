package dev.tenon.query.preview;

import static java.util.Objects.requireNonNull;

import dev.tenon.query.access.Right;
import dev.tenon.query.catalog.Catalog;
import dev.tenon.query.catalog.CollectionDefinition;
import dev.tenon.query.execution.QueryBudget;
import dev.tenon.rollup.api.Engine;
import dev.tenon.rollup.api.Fetched;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.EncodedRow;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.BooleanValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.PlainText;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.merge.Group;
import dev.tenon.rollup.plan.Exchange;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.plan.RowView;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Puts samples of a collection's inputs through the steps and merge functions of its own plan. */
public final class Preview {
  /** A SELECT can make far more than it reads, and the reply is built whole. */
  private static final int MOST_MADE_BYTES = 32 << 20;

  private final QueryBudget budget;
  private final QueryBudget.Account memory;
  private final List<Input> inputs;
  private final Plan.Stored plan;
  private final Exchange exchange;
  private final Map<Key, Merged> groups = new LinkedHashMap<>();
  private final List<Document> rows = new ArrayList<>();

  private long madeBytes;

  private record Merged(Group group, Set<Integer> inputs) {}

  private Preview(CollectionDefinition collection, QueryBudget budget) {
    this.budget = budget;
    memory = budget.account("its preview", "Select less.");
    inputs = collection.job().inputs();
    plan = collection.plan();
    exchange = plan.exchanges().get(0);
  }

  /** Blocks while it reads. The answer is the reply of {@code POST /v1/preview}. */
  public static Document of(
      String sql, Right rights, Catalog catalog, Engine engine, QueryBudget budget) {
    CollectionDefinition collection = PreviewPlanner.plan(sql, rights, catalog, engine.topics());
    return new Preview(collection, budget).run(engine, collection);
  }

  private Document run(Engine engine, CollectionDefinition collection) {
    List<Document> read = new ArrayList<>();
    for (int number = 0; number < inputs.size(); number++) {
      read.add(add(number, Sample.of(inputs.get(number), inputs.size(), engine, budget)));
    }
    if (plan instanceof Plan.Aggregation merge) {
      groups.forEach((key, merged) -> rows.add(render(merge, key, merged)));
    }
    return Document.builder()
        .add("name", collection.name().toString())
        .add("inputs", ArrayValue.of(read))
        .add("rows", ArrayValue.of(rows))
        .build();
  }

  /** Gives the account of this input's sample. */
  private Document add(int input, Sample sample) {
    TextValue source = TextValue.of(inputs.get(input).source());
    List<String> reasons = new ArrayList<>();
    for (Fetched record : sample.records()) {
      long bytes = 0;
      if (record instanceof Fetched.Accepted accepted) {
        try {
          bytes = add(input, accepted.row().readAs(input, source));
        } catch (TenonException deadLetter) {
          reasons.add(String.valueOf(deadLetter.getMessage()));
        }
      } else if (record instanceof Fetched.Rejected rejected) {
        reasons.add(rejected.reason());
      }
      charge(bytes);
    }
    return Document.builder()
        .add("name", source)
        .add("records", sample.records().size())
        .add("complete", BooleanValue.of(sample.complete()))
        .add("dead_letters", reasons.size())
        .add("first_reason", reasons.isEmpty() ? Missing.NULL : TextValue.of(reasons.get(0)))
        .build();
  }

  /** Gives the size of what the SELECT made of the record. */
  private long add(int input, DocumentRow record) {
    Row row = travel(exchange.input(), record);
    if (row == null || exchange.keying().keyOf(row) == null) {
      return 0;
    }
    if (plan instanceof Plan.Aggregation merge) {
      Merged merged =
          groups.computeIfAbsent(
              merge.grouping().keyOf(row),
              key -> new Merged(new Group(merge.grouping()), new TreeSet<>()));
      merged.group().add(EncodedRow.of(row));
      merged.inputs().add(input);
    } else if (plan instanceof Plan.Latest keep) {
      Value document = requireNonNull(keep.view()).select().evaluate(record);
      rows.add(entry(document, true, Set.of(input)).add("key", keyOf(record)).build());
    }
    return row.estimateBytes();
  }

  private void charge(long bytes) {
    budget.check();
    memory.add(bytes);
    madeBytes += bytes;
    if (madeBytes > MOST_MADE_BYTES) {
      throw new TenonException(
          ErrorCode.LIMIT_EXCEEDED,
          "The preview would take over %d MiB. Select less, or add a WHERE."
              .formatted(MOST_MADE_BYTES >> 20));
    }
  }

  private static Value keyOf(DocumentRow record) {
    Value key = record.get(DocumentRow.KEY);
    return key.isMissing() ? Missing.NULL : key;
  }

  /** Without a join, the steps are the same for each input. Null if one of them drops the row. */
  private static @Nullable Row travel(Plan steps, Row record) {
    if (steps instanceof Plan.Step step) {
      Row row = travel(step.input(), record);
      return row == null ? null : step.apply(row);
    }
    return record;
  }

  private Document render(Plan.Aggregation merge, Key key, Merged merged) {
    Tuple result = merged.group().result(key);
    boolean visible =
        merged.inputs().containsAll(merge.requiredInputs())
            && PlainText.truth(RowView.orNull(requireNonNull(merge.view()).condition(), result))
                == BooleanValue.TRUE;
    Value[] columns =
        requireNonNull(merge.view()).select().parts().stream()
            .map(part -> RowView.orNull(part.value(), result))
            .toArray(Value[]::new);
    Document row = requireNonNull(merge.view()).select().assemble(columns);
    charge(row.byteCount());
    return entry(row, visible, merged.inputs()).build();
  }

  private Document.Builder entry(Value row, boolean visible, Set<Integer> from) {
    List<TextValue> names = from.stream().map(it -> TextValue.of(inputs.get(it).source())).toList();
    return Document.builder()
        .add("row", row)
        .add("visible", BooleanValue.of(visible))
        .add("inputs", ArrayValue.of(names));
  }
}
