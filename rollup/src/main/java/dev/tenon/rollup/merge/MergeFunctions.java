package dev.tenon.rollup.merge;

import static dev.tenon.rollup.merge.MergeFunction.Accepts.DISTINCT;
import static dev.tenon.rollup.merge.MergeFunction.Accepts.IGNORE_NULLS;
import static dev.tenon.rollup.merge.MergeFunction.Accepts.ORDER_BY_AND_LIMIT;
import static dev.tenon.rollup.merge.MergeFunction.Accepts.STAR;
import static dev.tenon.rollup.merge.MergeTyping.ARRAY_OF_ARGUMENT;
import static dev.tenon.rollup.merge.MergeTyping.AS_ARGUMENT;
import static dev.tenon.rollup.merge.MergeTyping.gives;

import dev.tenon.rollup.data.type.SqlType;
import dev.tenon.rollup.data.type.SqlType.Simple;
import dev.tenon.rollup.data.value.BooleanValue;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.expression.Samples;
import dev.tenon.rollup.expression.Signature;
import dev.tenon.rollup.expression.typed.Typed;
import dev.tenon.rollup.state.Pages;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Declares the merge functions. */
public final class MergeFunctions {
  private static final SqlType COUNTS = new SqlType.MapType(Simple.STRING, Simple.BIGINT);

  public static final List<MergeFunction> ALL =
      List.of(
          define(
              "ARBITRARY(x)",
              "A value that is not null, if there is one; always the same for the same records.",
              AS_ARGUMENT,
              PlainIntake.ANY_VALUE,
              picking(Preference.GREATEST_VALUE),
              STAR),
          define(
              "MAX_BY(x, by)",
              "x where by is greatest. An absent x or a null by does not compete; a null x does.",
              AS_ARGUMENT,
              PlainIntake.RANKED_VALUE,
              picking(Preference.GREATEST_RANK),
              STAR,
              IGNORE_NULLS),
          define(
              "MIN_BY(x, by)",
              "x where by is least. An absent x or a null by does not compete; a null x does.",
              AS_ARGUMENT,
              PlainIntake.RANKED_VALUE,
              picking(Preference.LEAST_RANK),
              STAR,
              IGNORE_NULLS),
          define(
              "MAX(x)",
              "The greatest value.",
              AS_ARGUMENT,
              PlainIntake.ANY_VALUE,
              picking(Preference.GREATEST_VALUE),
              DISTINCT),
          define(
              "MIN(x)",
              "The least value.",
              AS_ARGUMENT,
              PlainIntake.ANY_VALUE,
              picking(Preference.LEAST_VALUE),
              DISTINCT),
          define(
              "SUM(x)",
              "The sum, exact and never wrapping; null if there is no number.",
              gives(MergeFunctions::typeOfSum)
                  .fromNumbers()
                  .finishedInKsqlDb(
                      "The sum, in the type of `x`, so integers wrap; 0 if there is no number.",
                      TypedSums::sum),
              PlainIntake.NUMBER,
              (modifiers, pages) -> new Sum(false),
              DISTINCT),
          define(
              "AVG(x)",
              "The mean, as a float; null if there is no number.",
              gives(Simple.DOUBLE)
                  .fromNumbers()
                  .finishedInKsqlDb(
                      "The mean, as a `DOUBLE`; 0 if there is no number.",
                      (mean, type) -> TypedSums.mean(mean)),
              PlainIntake.NUMBER,
              (modifiers, pages) -> new Sum(true),
              DISTINCT),
          define(
              "COUNT(x)",
              "How many values are not null. COUNT(*) counts records.",
              gives(Simple.BIGINT),
              PlainIntake.ANY_VALUE,
              (modifiers, pages) -> new Count(),
              DISTINCT),
          define(
              "COUNT_IF(condition)",
              "How many records the condition is true of.",
              gives(Simple.BIGINT).from(Simple.BOOLEAN),
              Intakes.checked(
                  arguments ->
                      Intakes.truth(arguments).isTrue() ? BooleanValue.TRUE : Missing.NULL),
              (modifiers, pages) -> new Count()),
          define(
              "BOOL_AND(condition)",
              "Whether every known condition is true.",
              gives(Simple.BOOLEAN).from(Simple.BOOLEAN),
              Intakes.checked(Intakes::truth),
              picking(Preference.LEAST_VALUE)),
          define(
              "BOOL_OR(condition)",
              "Whether any known condition is true.",
              gives(Simple.BOOLEAN).from(Simple.BOOLEAN),
              Intakes.checked(Intakes::truth),
              picking(Preference.GREATEST_VALUE)),
          define(
              "APPROX_DISTINCT(x)",
              "How many different values: exact below 4,096, then with a standard error of 1.6%.",
              gives(Simple.BIGINT),
              ApproxDistinct::contribute,
              (modifiers, pages) -> new ApproxDistinct(pages)),
          define(
              "ARRAY_AGG(x)",
              "The values that are not null, as an array. Takes ORDER BY and LIMIT.",
              ARRAY_OF_ARGUMENT,
              PlainIntake.ANY_VALUE,
              ArrayAgg::new,
              DISTINCT,
              IGNORE_NULLS,
              ORDER_BY_AND_LIMIT),
          define(
                  "MAP_AGG(key, value [, op])",
                  "An object. op is UPSERT (the default), INSERT, UPDATE, DELETE or IGNORE.",
                  gives(MergeFunctions::typeOfMap),
                  MapAgg::contribute,
                  (modifiers, pages) -> new MapAgg(false, pages))
              .withSample(Samples.TEXT, "key", "value"),
          define(
                  "HMAP_AGG(key, value [, op])",
                  "MAP_AGG's object as map, and how many of its keys have each value as histogram.",
                  gives(MergeFunctions::typeOfMapWithHistogram),
                  MapAgg::contribute,
                  (modifiers, pages) -> new MapAgg(true, pages))
              .withSample(Samples.TEXT, "key", "value"),
          define(
                  "COLLECT_LIST(x)",
                  "The values in order of arrival, nulls included.",
                  ARRAY_OF_ARGUMENT.keepingNulls(),
                  PlainIntake.VALUE_OR_NULL,
                  (modifiers, pages) -> ArrayAgg.first(Modifiers.NO_LIMIT, pages))
              .with(ArrivalOrder.Use.BY_VALUE),
          define(
                  "COLLECT_SET(x)",
                  "The different values in order of first arrival, null included.",
                  ARRAY_OF_ARGUMENT.keepingNulls(),
                  PlainIntake.VALUE_OR_NULL,
                  MergeFunctions::collectingSet)
              .with(ArrivalOrder.Use.BY_VALUE),
          byOffset("EARLIEST", "first", Preference.LEAST_RANK, ArrayAgg::first),
          byOffset("LATEST", "last", Preference.GREATEST_RANK, ArrayAgg::last),
          define(
                  "TOPK(x [, column, ...], k)",
                  "The k greatest values, greatest first. With columns, objects of sort_col, col0, col1 and so on.",
                  gives(MergeFunctions::typeOfTop),
                  Intakes::contender,
                  (modifiers, pages) -> ArrayAgg.top(modifiers.limit(), pages))
              .with(SizeArgument.LAST),
          define(
                  "TOPKDISTINCT(x, k)",
                  "The k greatest different values, greatest first.",
                  ARRAY_OF_ARGUMENT,
                  PlainIntake.ANY_VALUE,
                  (modifiers, pages) -> new TopDistinct(modifiers.limit(), pages))
              .with(SizeArgument.LAST),
          define(
              "COUNT_DISTINCT(x)",
              "The same as APPROX_DISTINCT.",
              gives(Simple.BIGINT),
              ApproxDistinct::contribute,
              (modifiers, pages) -> new ApproxDistinct(pages)),
          define(
              "HISTOGRAM(x)",
              "An object that says how often each value occurs, nulls aside.",
              gives(COUNTS).from(Simple.STRING),
              Intakes.checked(arguments -> MapAgg.nameFor(arguments.get(0))),
              (modifiers, pages) -> new Histogram(pages)),
          define(
              "STDDEV_SAMPLE(x)",
              "The sample standard deviation; 0 for fewer than two numbers.",
              gives(Simple.DOUBLE).fromNumbers(),
              PlainIntake.NUMBER,
              (modifiers, pages) -> new Moments(Moments.Statistic.DEVIATION)),
          define(
              "STDDEV_SAMP(x)",
              "The same as STDDEV_SAMPLE.",
              gives(Simple.DOUBLE)
                  .fromNumbers()
                  .accumulatedInKsqlDb(
                      "The sample variance: the square of STDDEV_SAMPLE.",
                      (modifiers, pages) -> new Moments(Moments.Statistic.VARIANCE)),
              PlainIntake.NUMBER,
              (modifiers, pages) -> new Moments(Moments.Statistic.DEVIATION)),
          define(
              "CORRELATION(x, y)",
              "Pearson's coefficient of the pairs without a null; NaN unless both x and y vary.",
              gives(Simple.DOUBLE).fromNumbers(),
              Intakes::twoNumbers,
              (modifiers, pages) -> new Moments(Moments.Statistic.CORRELATION)));

  /** Not for SQL: only a planner knows that an input has one row for each key. */
  public static final MergeFunction SINGLE_VALUE =
      define(
          "SINGLE_VALUE(x)",
          "The value in the key's one row, if it has one.",
          AS_ARGUMENT,
          PlainIntake.ANY_VALUE,
          (modifiers, pages) -> new SingleValue());

  private static final MergeFunction IF_NO_ROWS =
      define(
          "IF_NO_ROWS(x)",
          "The constant x while there is no row, and otherwise null.",
          AS_ARGUMENT,
          PlainIntake.ANY_VALUE,
          new IfNoRows(Missing.NULL));

  /** A record, so that one statement's plans are equal. */
  private record IfNoRows(Value constant) implements BiFunction<Modifiers, Pages, Accumulator> {
    @Override
    public Accumulator apply(Modifiers modifiers, Pages pages) {
      return new Count.IfZero(constant);
    }
  }

  private MergeFunctions() {}

  /** Not for SQL: gives {@code constant}, which is not null, to a group that has no rows. */
  public static Aggregate ifNoRows(Value constant) {
    return Aggregate.of(IF_NO_ROWS.with(new IfNoRows(constant)), new Expression.Constant(constant));
  }

  static Optional<MergeFunction> named(String name) {
    return ALL.stream().filter(function -> function.name().equalsIgnoreCase(name)).findFirst();
  }

  private static MergeFunction define(
      String signature,
      String description,
      MergeTyping typing,
      MergeFunction.Intake intake,
      BiFunction<Modifiers, Pages, Accumulator> accumulator,
      MergeFunction.Accepts... accepts) {
    return new MergeFunction(
        Signature.parse(signature),
        description,
        Set.of(accepts),
        intake,
        accumulator,
        ArrivalOrder.Use.NONE,
        SizeArgument.NONE,
        typing);
  }

  private static MergeFunction byOffset(
      String name, String which, Preference one, BiFunction<Long, Pages, Accumulator> several) {
    return define(
            name + "_BY_OFFSET(x [, n] [, ignore_nulls])",
            "The "
                + which
                + " value to arrive, or an array of the "
                + which
                + " n, oldest first. Nulls count if ignore_nulls is FALSE.",
            gives(MergeFunctions::typeByOffset).keepingNulls(),
            Intakes::valueOrWantedNull,
            (modifiers, pages) ->
                modifiers.limit() == Modifiers.NO_LIMIT
                    ? new Pick(one)
                    : several.apply(modifiers.limit(), pages))
        .with(ArrivalOrder.Use.BY_RECORD)
        .with(SizeArgument.BEFORE_FLAG);
  }

  private static SqlType typeOfSum(List<Typed> arguments) {
    SqlType type = arguments.get(0).type();
    return type == Simple.NULL ? Simple.INTEGER : type;
  }

  private static SqlType typeOfMap(List<Typed> arguments) {
    return new SqlType.MapType(Simple.STRING, arguments.get(1).type());
  }

  private static SqlType typeOfMapWithHistogram(List<Typed> arguments) {
    return new SqlType.Struct(
        List.of(
            new SqlType.Field("map", typeOfMap(arguments)),
            new SqlType.Field("histogram", COUNTS)));
  }

  private static SqlType typeByOffset(List<Typed> arguments) {
    SqlType type = arguments.get(0).type();
    return SizeArgument.BEFORE_FLAG.of(Typed.expressions(arguments)) == Modifiers.NO_LIMIT
        ? type
        : new SqlType.ArrayType(type);
  }

  private static SqlType typeOfTop(List<Typed> arguments) {
    List<SqlType.Field> columns =
        IntStream.range(0, arguments.size() - 1)
            .mapToObj(i -> new SqlType.Field(Intakes.contenderField(i), arguments.get(i).type()))
            .toList();
    return new SqlType.ArrayType(
        columns.size() == 1 ? columns.get(0).type() : new SqlType.Struct(columns));
  }

  private static Accumulator collectingSet(Modifiers modifiers, Pages pages) {
    return new Distinct(
        () -> ArrayAgg.first(modifiers.limit(), pages), Preference.LEAST_RANK, pages);
  }

  private static BiFunction<Modifiers, Pages, Accumulator> picking(Preference preference) {
    return (modifiers, pages) ->
        modifiers.eachField()
            ? new PickFields(preference, modifiers.ignoreNulls(), pages)
            : new Pick(preference);
  }
}
