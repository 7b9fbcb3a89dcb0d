package dev.tenon.rollup.operator.latest;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.api.Explanation;
import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Label;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.RowCodec;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.BooleanValue;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.FieldNames;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.operator.DocumentRows;
import dev.tenon.rollup.operator.FailedRow;
import dev.tenon.rollup.operator.Operator;
import dev.tenon.rollup.operator.RowReader;
import dev.tenon.rollup.operator.ShardCounters;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.plan.Provenance;
import dev.tenon.rollup.plan.RowView;
import dev.tenon.rollup.state.StateReader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a {@link Plan.Latest} as its {@link RowView} shows them. Each is stored as a tuple:
 *
 * <pre>
 * content | _key | of a join: bytes of its inputs' origins, else null | its record's headers, or null
 * </pre>
 *
 * The content is the document's fields, as bytes that {@link FieldNames} has packed. A join's
 * hidden rows are stored too: their content is null if they fail the view's condition, false if
 * they are too large, or text that says why they cannot be computed.
 */
public final class LatestRows implements RowReader {
  private static final int CONTENT = 0;
  private static final int SHOWN_KEY = 1;
  private static final int ORIGINS = 2;
  private static final int HEADERS = 3;
  private static final Value TOO_LARGE = BooleanValue.FALSE;

  private final RowView view;
  private final int keyWidth;
  private final List<Input> inputs;
  private final List<Label> labels;

  public LatestRows(Plan.Latest plan, Job job) {
    view = requireNonNull(plan.view());
    keyWidth = plan.key().size();
    inputs = job.inputs();
    labels = inputs.stream().map(input -> DocumentRows.labelOf(job, input)).toList();
  }

  boolean isOfJoin() {
    return view.provenance() != null;
  }

  /** What to store for a row that the exchange brought, if anything. It reports what fails. */
  @Nullable Tuple entryOf(
      Key key, Tuple arrived, @Nullable Tuple replaced, Operator.Context context) {
    Value content = arrived.get(keyWidth + CONTENT);
    Value shownKey = arrived.get(keyWidth + SHOWN_KEY);
    String passedLimit = content instanceof Document row ? DocumentRows.passedLimit(row) : null;
    if (passedLimit != null) {
      context.reject(arrived, passedLimit);
      if (!isOfJoin()) {
        return null;
      }
      content = TOO_LARGE;
    } else if (content instanceof Document row) {
      ByteWriter packed = new ByteWriter(row.byteCount() + Long.BYTES);
      if (!context.fieldNames().pack(row, packed)) {
        context.noteFieldNames(row, key.bytes());
      }
      content = new BytesValue(packed.array(), 0, packed.size());
    } else if (content instanceof TextValue cause
        && (replaced == null || !cause.equals(replaced.get(CONTENT)))) {
      FailedRow.report(shownKey, arrived.origin(), "It is hidden: " + cause, context);
    }
    DocumentRow record = isOfJoin() ? null : arrived.cause();
    Value headers = record == null || record.headers().isEmpty() ? Missing.NULL : record.headers();
    Value origins = isOfJoin() ? packOrigins(arrived.get(keyWidth + ORIGINS)) : Missing.NULL;
    return Tuple.from(arrived, new Value[] {content, shownKey, origins, headers});
  }

  /** The origins in a value of {@link Provenance#origins}, one after another. */
  public static BytesValue packOrigins(Value origins) {
    ByteWriter out = new ByteWriter();
    for (Value element : (ArrayValue) origins) {
      if (element instanceof BytesValue origin) {
        out.writeBytes(origin.array(), origin.start(), origin.byteCount());
      }
    }
    return new BytesValue(out.array(), 0, out.size());
  }

  private static List<Origin> originsOf(Tuple stored) {
    BytesValue packed = (BytesValue) stored.get(ORIGINS);
    List<Origin> origins = new ArrayList<>();
    for (ByteReader in = new ByteReader(packed.array(), packed.start(), packed.end());
        in.hasMore(); ) {
      origins.add(Origin.read(in));
    }
    return origins;
  }

  /** Counts a change of entry, and passes on what readers see of it. */
  void publish(Key key, @Nullable Tuple before, @Nullable Tuple after, Operator.Context context) {
    count(before, -1, context.counters());
    count(after, 1, context.counters());
    if (before == null && after != null) {
      context.counters().noteNewRow(key);
    }
    if (context.isFollowed(key)) {
      DocumentRows.emitIfChanged(
          render(key, before, context), render(key, after, context), context);
    }
  }

  private void count(@Nullable Tuple stored, int sign, ShardCounters counters) {
    if (stored == null) {
      return;
    }
    boolean isVisible = stored.get(CONTENT) instanceof BytesValue;
    counters.add(
        isVisible ? ShardCounters.Counter.VISIBLE_ROWS : ShardCounters.Counter.HIDDEN_ROWS, sign);
    if (isOfJoin()) {
      originsOf(stored).forEach(it -> counters.addRowsWith(it.input(), sign));
    } else {
      counters.addRowsWith(stored.origin().input(), sign);
    }
  }

  private @Nullable DocumentRow render(Key key, @Nullable Tuple stored, StateReader state) {
    if (stored == null || !(stored.get(CONTENT) instanceof BytesValue fields)) {
      return null;
    }
    return new DocumentRow(
        state.fieldNames().unpack(fields),
        stored.get(SHOWN_KEY),
        stored.eventTimeMicros(),
        stored.origin(),
        stored.get(HEADERS) instanceof Document headers ? headers : Document.EMPTY,
        labels.get(stored.origin().input()),
        key,
        null);
  }

  private static Tuple decode(byte[] entry) {
    return RowCodec.readTuple(new ByteReader(entry));
  }

  @Override
  public @Nullable DocumentRow read(Key key, byte[] entry, StateReader state) {
    return render(key, decode(entry), state);
  }

  @Override
  public List<String> failures(Key key, byte[] entry, StateReader state) {
    Value content = decode(entry).get(CONTENT);
    if (content instanceof TextValue) {
      return List.of("Its SELECT or WHERE fails.");
    }
    return content.equals(TOO_LARGE) ? List.of("It is too large.") : List.of();
  }

  @Override
  public Explanation explain(Key key, byte[] entry, StateReader state) {
    Tuple stored = decode(entry);
    Provenance provenance = view.provenance();
    if (provenance == null) {
      return DocumentRows.explain(requireNonNull(render(key, stored, state)), inputs);
    }
    Map<String, Explanation.Contributor> contributors = new LinkedHashMap<>();
    for (Origin origin : originsOf(stored)) {
      contributors.put(source(origin.input()), new Explanation.Contributor(1, origin));
    }
    List<String> missing =
        view.requiredInputs().stream()
            .sorted()
            .map(this::source)
            .filter(source -> !contributors.containsKey(source))
            .toList();
    return new Explanation(
        missing,
        whyHidden(stored.get(CONTENT), missing),
        contributors,
        provenance.columnsFrom(contributors.keySet()));
  }

  private static @Nullable String whyHidden(Value content, List<String> missing) {
    if (content instanceof TextValue) {
      return "Its SELECT or WHERE fails: see system.dead_letters.";
    } else if (content.equals(TOO_LARGE)) {
      return "It is too large: see system.dead_letters.";
    } else if (content.isMissing()) {
      return missing.isEmpty()
          ? "Its WHERE condition does not hold."
          : Explanation.lacking(missing);
    }
    return null;
  }

  private String source(int input) {
    return inputs.get(input).source();
  }
}
