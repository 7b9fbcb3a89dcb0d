package dev.tenon.rollup.plan;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.row.Tombstone;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.Bundle;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Fields;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.TimestampValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.expression.MakeObject;
import dev.tenon.rollup.merge.Grouping;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A flow of changes, each from an old row to a new one. An insert has no old row, and a delete no
 * new one; a delete that knows only the key has a {@link Tombstone} as its old row. A row for which
 * an expression fails becomes a dead letter and goes no further.
 */
public sealed interface Plan {
  /** The rows of the job's input with this number. */
  record Read(int input) implements Plan {}

  record Union(List<Plan> inputs) implements Plan {}

  /** A step from one row to at most one, with no state. */
  sealed interface Step extends Plan {
    Plan input();

    @Nullable Row apply(Row row);
  }

  record Filter(Plan input, Expression condition) implements Step {
    @Override
    public @Nullable Row apply(Row row) {
      return !(row instanceof Tombstone) && condition.holds(row) ? row : null;
    }
  }

  /**
   * Turns each row that fails the condition into a {@link Tombstone}, and so a delete of its key.
   */
  record DeleteUnless(Plan input, Expression condition) implements Step {
    @Override
    public Row apply(Row row) {
      return row instanceof Tombstone || condition.holds(row) ? row : new Tombstone(row);
    }
  }

  record Project(Plan input, List<Expression> columns) implements Step {
    @Override
    public Row apply(Row row) {
      Tuple projected = Tuple.from(row, Expression.evaluateAll(columns, row));
      return row instanceof Tombstone ? new Tombstone(projected) : projected;
    }
  }

  /** The first half of an {@link Aggregation}, done before rows are exchanged. */
  record Contribute(Plan input, Grouping grouping, @Nullable Provenance provenance)
      implements Step {
    @Override
    public @Nullable Row apply(Row row) {
      if (row instanceof Tombstone) {
        return null;
      }
      return grouping.contribute(
          row, provenance == null ? null : provenance.origins().evaluate(row));
    }
  }

  /**
   * Turns a row of an {@link Aggregation} that joins into the row that {@link Join}s would have
   * given. Each of its fields is one side: null, or a {@link Bundle} that starts with the side's
   * origin and event time.
   *
   * @param widths how many values each side's bundle has
   */
  record Unbundle(Plan input, List<Integer> widths) implements Step {
    @Override
    public Row apply(Row row) {
      Fields sides = ((DocumentRow) row).document().fields();
      Tuple joined = Tuple.padding(0);
      for (int side = 0; sides.next(); side++) {
        joined = Tuple.concat(joined, side(sides.value(), widths.get(side)));
      }
      return joined;
    }

    private static Tuple side(Value side, int width) {
      if (!(side instanceof BytesValue bundle)) {
        return Tuple.padding(width);
      }
      Value[] values = Bundle.values(bundle, width);
      return new Tuple(
          values,
          requireNonNull(Origin.of(values[0])),
          ((TimestampValue) values[1]).epochMicros(),
          null);
    }
  }

  /** Gives each tuple a time before all others, so that it has no say in its group's. */
  record Untimed(Plan input) implements Step {
    @Override
    public Row apply(Row row) {
      return ((Tuple) row).at(Tuple.EARLIEST_TIME);
    }
  }

  /** Reads a table's records as writes to its rows. */
  record Interpret(Plan input, TableRules rules) implements Step {
    @Override
    public Row apply(Row row) {
      return rules.interpret((TableWrite) row);
    }
  }

  /**
   * Gives each row once for every element of its longest array, with a further slot for each
   * array's element. It is for rows that are never taken back.
   */
  record Expand(Plan input, List<Expression> arrays) implements Plan {
    public void apply(Row row, Consumer<Row> results) {
      List<Iterator<Value>> rests = new ArrayList<>();
      for (Value array : Expression.evaluateAll(arrays, row)) {
        rests.add((array instanceof ArrayValue elements ? elements : ArrayValue.EMPTY).iterator());
      }
      while (rests.stream().anyMatch(Iterator::hasNext)) {
        Value[] elements = new Value[rests.size()];
        Arrays.setAll(elements, i -> rests.get(i).hasNext() ? rests.get(i).next() : Missing.NULL);
        results.accept(Tuple.concat(row, Tuple.of(elements)));
      }
    }
  }

  /** An operator with state. It sees only rows that an exchange brought to their key. */
  sealed interface Keyed extends Plan permits Joining, Stored, RecordKeys, KeyFields, Index {
    List<Exchange> exchanges();

    /** Whether its clock is the newest event time that it has seen, instead of the wall's. */
    default boolean runsOnStreamTime() {
      return false;
    }
  }

  sealed interface Joining extends Keyed {
    JoinSide left();

    JoinSide right();
  }

  /**
   * Each pair of rows with equal keys: the left side's columns, then the right's. Unless it emits
   * net changes, the join key follows them.
   *
   * @param residual a further condition on the pair, for a join that emits net changes
   */
  record Join(JoinSide left, JoinSide right, Expression residual, Emit emit) implements Joining {
    /** Whether the left table refers to the right one, and the result has the left one's key. */
    public boolean isByForeignKey() {
      return left.kept() instanceof JoinSide.Kept.ByPrimaryKey;
    }

    @Override
    public List<Exchange> exchanges() {
      return List.of(left.exchange(), right.exchange());
    }
  }

  /**
   * Two streams. A right record matches from {@code beforeMicros} before a left one to {@code
   * afterMicros} after it. Its rows have the left side's columns, the right's, and the join key.
   *
   * @param padsAtOnce whether a record without a partner is given before one might yet come
   */
  record WindowJoin(
      JoinSide left,
      JoinSide right,
      long beforeMicros,
      long afterMicros,
      long graceMicros,
      boolean padsAtOnce)
      implements Joining {
    @Override
    public List<Exchange> exchanges() {
      return List.of(left.windowExchange(), right.windowExchange());
    }

    @Override
    public boolean runsOnStreamTime() {
      return true;
    }
  }

  /** What a job's plan ends in. */
  sealed interface Root {}

  /**
   * A node with one row for each key. As a job's root, it can be read and followed by other jobs.
   */
  sealed interface Stored extends Root, Keyed {
    /** Null for a table, whose rows are its records, and for a node that only passes rows on. */
    default @Nullable RowView view() {
      return null;
    }

    /** The name of each part of the key. */
    default List<String> keyColumns() {
      return requireNonNull(view()).keyColumns();
    }

    /** Whether the key has one part, and that is what a row's {@code _key} shows. */
    default boolean isKeyedByShownKey() {
      return keyColumns().size() == 1;
    }

    /** The inputs without which a row is hidden. */
    default Set<Integer> requiredInputs() {
      RowView view = view();
      return view == null ? Set.of() : view.requiredInputs();
    }

    default Retention retention() {
      return Retention.FOREVER;
    }

    @Override
    default boolean runsOnStreamTime() {
      return retention().byStreamTime();
    }
  }

  /**
   * One row for each group: GROUP BY, and with it the joins on one key that are fused into it.
   * Without a view, its rows have the key's parts, the window's start and end in milliseconds if it
   * has windows, and each function's result.
   *
   * <p>Emitting every update, it follows ksqlDB: a null is in no group, ties go by order of
   * arrival, all records count as input 0, and a group that is emptied stays.
   *
   * @param retractingInputs those whose rows may change or go
   */
  record Aggregation(
      Plan input,
      Grouping grouping,
      Set<Integer> retractingInputs,
      @Nullable Windows windows,
      Retention retention,
      Emit emit,
      @Nullable RowView view)
      implements Stored {
    /** A collection's groups. */
    public Aggregation(
        Plan input,
        Grouping grouping,
        Set<Integer> retractingInputs,
        Retention retention,
        RowView view) {
      this(input, grouping, retractingInputs, null, retention, Emit.NET_CHANGES, view);
    }

    public @Nullable Provenance provenance() {
      return view == null ? null : view.provenance();
    }

    /** Whether it has a row before any record comes, as SQL's aggregates without GROUP BY do. */
    public boolean hasStandingRow() {
      return emit == Emit.NET_CHANGES && grouping.keys().isEmpty();
    }

    @Override
    public boolean runsOnStreamTime() {
      return windows != null || retention.byStreamTime();
    }

    @Override
    public List<Exchange> exchanges() {
      Plan contributions = new Contribute(input, grouping, provenance());
      return List.of(
          emit == Emit.NET_CHANGES
              ? Exchange.byLeadingSlots(contributions, keyColumns())
              : Exchange.byGroupWithoutNull(contributions, grouping.keys().size()));
    }
  }

  /**
   * Keeps the one row that each key has, so that a change to it has an old row, and ends it on
   * time. With a view it is a collection without GROUP BY.
   */
  record Latest(
      Plan input, List<Expression> key, Retention retention, Emit emit, @Nullable RowView view)
      implements Stored {
    /** A collection's rows. No two that exist at once may have one key. */
    public Latest(Plan input, List<Expression> key, Retention retention, RowView view) {
      this(input, key, retention, Emit.NET_CHANGES, view);
    }

    /** If so, a key's rows come through several others, and only their origins tell their order. */
    public boolean followsForeignKey() {
      return input instanceof Step step
          && step.input() instanceof Join join
          && join.isByForeignKey();
    }

    @Override
    public boolean isKeyedByShownKey() {
      return view != null
          && key.size() == 1
          && (view.provenance() != null || key.get(0).equals(view.shownKey()));
    }

    @Override
    public List<Exchange> exchanges() {
      return List.of(
          view == null
              ? Exchange.byExpressions(input, key)
              : Exchange.byLeadingSlots(new Select(input, key, view), view.keyColumns()));
    }
  }

  /**
   * The first half of a {@link Latest} with a view: the key, the document, {@code _key}, and of a
   * join the origins. A joined row has no record to blame, so in place of its document stands null
   * if it is hidden, or text that says why it cannot be computed.
   */
  record Select(Plan input, List<Expression> key, RowView view) implements Step {
    @Override
    public Row apply(Row row) {
      Provenance provenance = view.provenance();
      int slot = key.size();
      Value[] values =
          Arrays.copyOf(Expression.evaluateAll(key, row), slot + (provenance == null ? 2 : 3));
      values[slot] = provenance == null ? view.select().evaluate(row) : documentOrCause(row);
      values[slot + 1] = requireNonNull(view.shownKey()).evaluate(row);
      if (provenance != null) {
        values[slot + 2] = provenance.origins().evaluate(row);
      }
      return Tuple.from(row, values);
    }

    private Value documentOrCause(Row joined) {
      try {
        return view.condition().holds(joined) ? view.select().evaluate(joined) : Missing.NULL;
      } catch (TenonException failure) {
        return TextValue.of(String.valueOf(failure.getMessage()));
      }
    }
  }

  /** The latest row for each key, from the {@link TableWrite}s of the job's one input. */
  record Table(TableRules rules) implements Stored {
    @Override
    public List<String> keyColumns() {
      return rules.keyColumns();
    }

    /**
     * A table's {@code _key} shows its record's key, and only the feed tells whether that has one
     * part.
     */
    @Override
    public boolean isKeyedByShownKey() {
      return false;
    }

    @Override
    public Retention retention() {
      return rules.retention();
    }

    @Override
    public List<Exchange> exchanges() {
      return List.of(new Exchange(aimedWrites(), TableRules::byRow));
    }

    private Plan aimedWrites() {
      Plan records = new Read(0);
      if (!rules.primaryKey().isEmpty()) {
        return new RecordKeys(new Interpret(records, rules), rules);
      }
      if (!rules.hasObjectKeys()) {
        return new Interpret(records, rules);
      }
      return new Union(
          List.of(
              new Interpret(new ByKeyShape(records, rules, false), rules),
              new KeyFields(new Interpret(new ByKeyShape(records, rules, true), rules), rules)));
    }
  }

  /** Finds the row for each write that names only its record key, as a tombstone does. */
  record RecordKeys(Plan input, TableRules rules) implements Keyed {
    @Override
    public List<Exchange> exchanges() {
      Exchange writes = new Exchange(input, TableRules::byRecordKey);
      // A truncation goes to every shard, since it ends the rows that all record keys stand for.
      return rules.readsChangeEvents()
          ? List.of(writes, new Exchange(new Read(0), TableRules::ifTruncation))
          : List.of(writes);
    }
  }

  /** Those of a table's records that {@link KeyFields} must see, or the others. */
  record ByKeyShape(Plan input, TableRules rules, boolean withFields) implements Step {
    @Override
    public @Nullable Row apply(Row row) {
      return rules.goesByKeyFields(row) == withFields ? row : null;
    }
  }

  /** Puts the parts of each row's key in one order, however its record's key has the fields. */
  record KeyFields(Plan input, TableRules rules) implements Keyed {
    @Override
    public List<Exchange> exchanges() {
      return List.of(new Exchange(input, rules::byKeyFields));
    }
  }

  /**
   * The keys of the rows of the job's one input, in order of {@code term}. Rows for which that is
   * missing are left out. It must not fail.
   */
  record Index(Expression term) implements Root, Keyed {
    public static final int TERM = 0;
    public static final int ROW_KEY = 1;

    @Override
    public List<Exchange> exchanges() {
      Plan postings =
          new Project(new Read(0), List.of(term, new Expression.Slot(DocumentRow.IDENTITY)));
      return List.of(new Exchange(postings, IndexBuckets::of));
    }
  }

  /**
   * Ends a continuous query: every record that comes is sent on, in its order. A delete is sent as
   * a {@link Tombstone}.
   *
   * @param columns what is sent of each row
   * @param target the topic and its formats; null if a push query's client takes the rows
   * @param tables the inputs whose records go first where times tie
   * @param needsTimeOrder whether the result depends on how partitions and inputs interleave in
   *     time
   */
  record Sink(
      Plan input,
      MakeObject columns,
      @Nullable Feed target,
      Set<Integer> tables,
      boolean needsTimeOrder)
      implements Root {}

  /** Sends the net changes of the job's one input to a topic, exactly once. */
  record Publish(String topic, Mode mode, Format keyFormat, Format valueFormat) implements Root {
    public enum Mode {
      /** Each new state of a row, and a tombstone when it goes. */
      CHANGES,
      /** The same without tombstones. */
      UPSERTS,
      /** A row when it first becomes visible, and never again. */
      ONCE
    }
  }
}
