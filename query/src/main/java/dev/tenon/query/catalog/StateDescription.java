package dev.tenon.query.catalog;

import static java.util.stream.Collectors.joining;

import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.dataflow.JobGraph;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.merge.Aggregate;
import dev.tenon.rollup.merge.Modifiers;
import dev.tenon.rollup.plan.Emit;
import dev.tenon.rollup.plan.Feed;
import dev.tenon.rollup.plan.IndexBuckets;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.JoinSide;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.plan.Retention;
import dev.tenon.rollup.plan.RowView;
import dev.tenon.rollup.plan.Schema;
import dev.tenon.rollup.plan.TableRules;
import dev.tenon.rollup.plan.Windows;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says what a job's stored entries mean, in a line for each input and each stateful stage. A plan
 * may use the state of another only if their descriptions are equal.
 *
 * <p>Steps without state are folded into the expressions of the stage that they feed, so moving or
 * merging them changes nothing. What a persistent query does after its last stage, and how it
 * filters a stream, is left out, since a replacement may change those.
 *
 * <p>The text is stored. A change to it stops every definition that has the old text.
 */
public final class StateDescription {
  private static final Map<Integer, String> INPUT_SLOTS =
      Map.of(
          DocumentRow.DOCUMENT, "value",
          DocumentRow.KEY, "key",
          DocumentRow.EVENT_TIME, "time",
          DocumentRow.SOURCE, "source",
          DocumentRow.META, "meta",
          DocumentRow.IDENTITY, "identity",
          DocumentRow.ORIGIN, "origin",
          TableWrite.IS_UPSERT, "is_upsert");

  private final Job job;
  private final boolean isQuery;
  private final List<Plan.Keyed> stages;

  /**
   * The rows at some place in a plan.
   *
   * @param from the input or stage that they come from, and the conditions that they have met
   * @param slots names what each slot holds
   * @param columns lists the slots, or is empty if they are those of the input or stage
   * @param retracts whether a row may be taken back, as a table's may
   */
  private record Rows(String from, IntFunction<String> slots, String columns, boolean retracts) {
    /** The rows of an input, whose slots have names. */
    static Rows read(String name, boolean retracts) {
      return new Rows(name, slot -> name + "." + INPUT_SLOTS.get(slot), "", retracts);
    }

    static Rows numbered(String name, boolean retracts) {
      return new Rows(name, slot -> name + "." + slot, "", retracts);
    }

    String text(Expression expression) {
      return new StoredExpressionText(slots).of(expression);
    }

    String text(List<Expression> expressions) {
      return list(expressions.stream().map(this::text).toList());
    }

    Rows comingFrom(String source) {
      return new Rows(source, slots, columns, retracts);
    }

    /** For a step whose results are no expressions of these rows. */
    Rows through(String step, String arguments) {
      return numbered(step, retracts).comingFrom(from + columns + " " + step + " " + arguments);
    }
  }

  private StateDescription(Job job) {
    this.job = job;
    isQuery = job.plan() instanceof Plan.Sink;
    stages = JobGraph.nodesOf(job);
  }

  /** Empty for a stream, which has no state. */
  public static List<String> of(Definition definition) {
    return definition.jobs().isEmpty()
        ? List.of()
        : new StateDescription(definition.jobs().get(0)).lines();
  }

  /** Whether {@code next} can go on with the positions and the state of {@code earlier}. */
  public static boolean fits(Definition earlier, Definition next) {
    return of(earlier).equals(of(next));
  }

  private List<String> lines() {
    List<String> lines = new ArrayList<>();
    for (int number = 0; number < job.inputs().size(); number++) {
      lines.add("input" + number + ": " + input(job.inputs().get(number)));
    }
    for (int number = 0; number < stages.size(); number++) {
      lines.add("stage" + number + ": " + stage(stages.get(number)));
    }
    // A join of tables is not run again for a new filter, so its topic would keep old rows.
    if (job.plan() instanceof Plan.Sink sink && !stages.isEmpty() && joinsTables(stages.get(0))) {
      lines.add("output: " + rows(sink.input()).from());
    }
    return lines;
  }

  /** Only a join passes a stored row on again, so only then do all its columns count. */
  private boolean joins() {
    return stages.stream().anyMatch(Plan.Joining.class::isInstance);
  }

  private static boolean joinsTables(Plan.Keyed stage) {
    return (stage instanceof Plan.Join join
            && join.left().kept() instanceof JoinSide.Kept.LatestRow)
        || (stage instanceof Plan.Latest latest && latest.followsForeignKey());
  }

  private String input(Input input) {
    if (input instanceof Input.Rows rows) {
      return "rows of " + rows.relation() + " as " + input.source();
    }
    Feed feed = ((Input.Records) input).feed();
    String records = "records of " + feed.topic() + " as " + input.source();
    if (stages.isEmpty()) {
      return records;
    }
    Expression time = feed.eventTime();
    Schema schema = feed.schema();
    return clauses(
        records,
        "formats " + word(feed.keyFormat()) + " " + word(feed.valueFormat()),
        "envelope " + word(feed.envelope()),
        when(feed.unwrapsConnect(), "unwrapped"),
        time == null ? null : "time " + Rows.read("record", false).text(time),
        // A query names each column that it reads, so its input may gain others.
        schema == null || isQuery
            ? null
            : "columns "
                + list(schema.fields().stream().map(it -> it.name() + " " + it.type()).toList()));
  }

  private String stage(Plan.Keyed stage) {
    if (stage instanceof Plan.Aggregation groups) {
      return aggregation(groups);
    } else if (stage instanceof Plan.Latest latest) {
      Rows rows = rows(latest.input());
      RowView view = latest.view();
      return clauses(
          "latest row of " + rows.from() + (view == null && joins() ? rows.columns() : ""),
          "key " + rows.text(latest.key()),
          retention(latest.retention()),
          view(view, rows));
    } else if (stage instanceof Plan.Join join) {
      return clauses(
          "join",
          sides(join),
          condition("on", join.residual(), Rows.numbered("pair", false)),
          emit(join.emit()));
    } else if (stage instanceof Plan.WindowJoin join) {
      return clauses(
          "window join",
          sides(join),
          "before " + join.beforeMicros() + " us",
          "after " + join.afterMicros() + " us",
          "grace " + join.graceMicros() + " us",
          when(join.padsAtOnce(), "pads at once"));
    } else if (stage instanceof Plan.Table table) {
      return table(table.rules());
    } else if (stage instanceof Plan.RecordKeys) {
      return "the row of each record key";
    } else if (stage instanceof Plan.KeyFields) {
      return "the order of the key's fields";
    }
    Expression term = ((Plan.Index) stage).term();
    return clauses(
        "index of " + Rows.read("input0", true).text(term), IndexBuckets.ALL.size() + " buckets");
  }

  private String aggregation(Plan.Aggregation groups) {
    Rows rows = rows(groups.input());
    RowView view = groups.view();
    return clauses(
        "groups of " + rows.from(),
        "key " + rows.text(groups.grouping().keys()),
        "functions "
            + list(groups.grouping().aggregates().stream().map(it -> call(it, rows)).toList()),
        numbers("retracted inputs", groups.retractingInputs()),
        windows(groups.windows()),
        // A query's retention may change: it acts on the time that every group stores.
        isQuery ? null : retention(groups.retention()),
        emit(groups.emit()),
        view == null || view.provenance() == null
            ? null
            : "origins " + rows.text(view.provenance().origins()),
        view == null ? null : shown(view, Rows.numbered("group", false)));
  }

  private static String call(Aggregate call, Rows rows) {
    Modifiers modifiers = call.modifiers();
    List<String> order =
        IntStream.range(0, call.orderBy().size())
            .mapToObj(
                term ->
                    rows.text(call.orderBy().get(term))
                        + (modifiers.directions().get(term).descending() ? " desc" : " asc")
                        + (modifiers.directions().get(term).nullsFirst() ? " nulls first" : ""))
            .toList();
    return join(
        " ",
        call.function().name() + rows.text(call.arguments()),
        when(modifiers.distinct(), "distinct"),
        when(modifiers.eachField(), "of each field"),
        when(modifiers.ignoreNulls(), "ignoring nulls"),
        when(!order.isEmpty(), "order by " + list(order)),
        when(modifiers.limit() != Modifiers.NO_LIMIT, "limit " + modifiers.limit()),
        condition("where", call.filter(), rows));
  }

  private static @Nullable String windows(@Nullable Windows windows) {
    if (windows == null) {
      return null;
    }
    return clauses(
        windows.areSessions()
            ? "sessions with a gap of " + windows.sizeMillis() + " ms"
            : "windows of " + windows.sizeMillis() + " ms every " + windows.advanceMillis() + " ms",
        "grace " + windows.graceMillis() + " ms",
        when(windows.emitsFinal(), "final"));
  }

  private String sides(Plan.Joining join) {
    return clauses("left " + side(join.left()), "right " + side(join.right()));
  }

  private String side(JoinSide side) {
    Rows rows = rows(side.input());
    String kept = "all rows";
    if (side.kept() instanceof JoinSide.Kept.Nothing) {
      kept = "nothing";
    } else if (side.kept() instanceof JoinSide.Kept.LatestRow latest) {
      kept = join(" ", "the latest row", retention(latest.retention()));
    } else if (side.kept() instanceof JoinSide.Kept.ByPrimaryKey rowsByKey) {
      kept = "a row for each key in the last " + rowsByKey.keyWidth() + " columns";
    }
    return join(
        " ",
        rows.from(),
        "key " + rows.text(side.key()),
        "columns " + rows.text(side.columns()),
        "keeps " + kept,
        when(side.preserved(), "outer"));
  }

  private static String table(TableRules rules) {
    Rows record = Rows.read("input0", false);
    Expression version = rules.version();
    Expression deleteWhen = rules.deleteWhen();
    return clauses(
        "table",
        "key " + (rules.primaryKey().isEmpty() ? "of the record" : record.text(rules.primaryKey())),
        when(rules.hasObjectKeys(), "object keys"),
        version == null ? null : "version " + record.text(version),
        deleteWhen == null ? null : "delete when " + record.text(deleteWhen),
        when(rules.patches(), "patches"),
        when(rules.readsChangeEvents(), "change events"),
        retention(rules.retention()));
  }

  private static @Nullable String view(@Nullable RowView view, Rows rows) {
    if (view == null) {
      return null;
    }
    Expression shownKey = view.shownKey();
    return clauses(
        view.provenance() == null ? null : "origins " + rows.text(view.provenance().origins()),
        shownKey == null ? null : "shown key " + rows.text(shownKey),
        shown(view, rows));
  }

  /**
   * It counts even where it is computed at each read, since readers retract what they were shown.
   */
  private static String shown(RowView view, Rows rows) {
    return clauses(
        numbers("required inputs", view.requiredInputs()),
        condition("visible if", view.condition(), rows),
        "shows " + rows.text(view.select()));
  }

  private Rows rows(Plan plan) {
    if (plan instanceof Plan.Read read) {
      return Rows.read(
          "input" + read.input(), job.inputs().get(read.input()) instanceof Input.Rows);
    } else if (plan instanceof Plan.Keyed stage) {
      return Rows.numbered(
          "stage" + stages.indexOf(stage), stage instanceof Plan.Stored || joinsTables(stage));
    } else if (plan instanceof Plan.Union union) {
      List<String> parts =
          union.inputs().stream().map(this::rows).map(it -> it.from() + it.columns()).toList();
      boolean onlyReads = union.inputs().stream().allMatch(Plan.Read.class::isInstance);
      return (onlyReads ? Rows.read("row", true) : Rows.numbered("row", true))
          .comingFrom("union " + list(parts));
    } else if (plan instanceof Plan.Expand expand) {
      Rows rows = rows(expand.input());
      return rows.through("expanded", rows.text(expand.arrays()));
    }
    return step((Plan.Step) plan);
  }

  private Rows step(Plan.Step step) {
    Rows rows = rows(step.input());
    if (step instanceof Plan.Filter filter) {
      return isQuery && !rows.retracts()
          ? rows
          : rows.comingFrom(rows.from() + " where " + rows.text(filter.condition()));
    } else if (step instanceof Plan.DeleteUnless filter) {
      return rows.comingFrom(rows.from() + " deleted unless " + rows.text(filter.condition()));
    } else if (step instanceof Plan.Project project) {
      List<String> columns = project.columns().stream().map(rows::text).toList();
      return new Rows(rows.from(), columns::get, " columns " + list(columns), rows.retracts());
    } else if (step instanceof Plan.Untimed) {
      return rows.comingFrom(rows.from() + " without its time");
    }
    return rows.through("unbundled", list(((Plan.Unbundle) step).widths()));
  }

  private static @Nullable String condition(String label, Expression condition, Rows rows) {
    return when(!condition.equals(Expression.Constant.TRUE), label + " " + rows.text(condition));
  }

  private static @Nullable String retention(Retention retention) {
    return when(
        !retention.equals(Retention.FOREVER),
        "retention "
            + retention.micros()
            + (retention.byStreamTime() ? " us of stream time" : " us"));
  }

  /** Whether an update has its old row makes no difference to what is stored. */
  private static String emit(Emit emit) {
    return emit == Emit.NET_CHANGES ? "net changes" : "every update";
  }

  private static @Nullable String numbers(String label, Collection<Integer> numbers) {
    return when(!numbers.isEmpty(), label + " " + list(new TreeSet<>(numbers)));
  }

  private static String word(Enum<?> option) {
    return option.name().toLowerCase(Locale.ROOT);
  }

  private static @Nullable String when(boolean applies, String text) {
    return applies ? text : null;
  }

  private static String list(Collection<?> items) {
    return items.stream().map(Object::toString).collect(joining(", ", "(", ")"));
  }

  private static String clauses(@Nullable String... clauses) {
    return join("; ", clauses);
  }

  private static String join(String separator, @Nullable String... parts) {
    return Stream.of(parts).filter(Objects::nonNull).collect(joining(separator));
  }
}
