package dev.tenon.rollup.merge;

import static dev.tenon.rollup.merge.MergeFunction.Accepts.DISTINCT;
import static dev.tenon.rollup.merge.MergeFunction.Accepts.IGNORE_NULLS;
import static dev.tenon.rollup.merge.MergeFunction.Accepts.ORDER_BY_AND_LIMIT;
import static dev.tenon.rollup.merge.MergeFunction.Accepts.STAR;

import dev.tenon.rollup.expression.Arguments;
import dev.tenon.rollup.expression.Signature;
import dev.tenon.rollup.row.Origin;
import dev.tenon.rollup.state.Pages;
import dev.tenon.rollup.value.BooleanValue;
import dev.tenon.rollup.value.Missing;
import dev.tenon.rollup.value.Value;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Every merge function. */
public final class MergeFunctions {
  public static final List<MergeFunction> ALL =
      List.of(
          define(
              "ARBITRARY(x)",
              "A value that is not null, if there is one; always the same for the same records.",
              MergeFunctions::anyValue,
              picking(Preference.GREATEST_VALUE),
              STAR),
          define(
              "MAX_BY(x, by)",
              "x where by is greatest. An absent x or a null by does not compete; a null x does.",
              MergeFunctions::rankedValue,
              picking(Preference.GREATEST_RANK),
              STAR,
              IGNORE_NULLS),
          define(
              "MIN_BY(x, by)",
              "x where by is least. An absent x or a null by does not compete; a null x does.",
              MergeFunctions::rankedValue,
              picking(Preference.LEAST_RANK),
              STAR,
              IGNORE_NULLS),
          define(
              "MAX(x)",
              "The greatest value.",
              MergeFunctions::anyValue,
              picking(Preference.GREATEST_VALUE),
              DISTINCT),
          define(
              "MIN(x)",
              "The least value.",
              MergeFunctions::anyValue,
              picking(Preference.LEAST_VALUE),
              DISTINCT),
          define(
              "SUM(x)",
              "The sum, exact and never wrapping; null if there is no number.",
              checked(arguments -> arguments.number(0)),
              (modifiers, pages) -> new Sum(false),
              DISTINCT),
          define(
              "AVG(x)",
              "The mean, as a float; null if there is no number.",
              checked(arguments -> arguments.number(0)),
              (modifiers, pages) -> new Sum(true),
              DISTINCT),
          define(
              "COUNT(x)",
              "How many values are not null. COUNT(*) counts records.",
              MergeFunctions::anyValue,
              (modifiers, pages) -> new Count(),
              DISTINCT),
          define(
              "COUNT_IF(condition)",
              "How many records the condition is true of.",
              checked(arguments -> truth(arguments).isTrue() ? BooleanValue.TRUE : Missing.NULL),
              (modifiers, pages) -> new Count()),
          define(
              "BOOL_AND(condition)",
              "Whether every known condition is true.",
              checked(MergeFunctions::truth),
              picking(Preference.LEAST_VALUE)),
          define(
              "BOOL_OR(condition)",
              "Whether any known condition is true.",
              checked(MergeFunctions::truth),
              picking(Preference.GREATEST_VALUE)),
          define(
              "APPROX_DISTINCT(x)",
              "How many different values: exact below 4,096, then with a standard error of 1.6%.",
              ApproxDistinct::contribute,
              (modifiers, pages) -> new ApproxDistinct(pages)),
          define(
              "ARRAY_AGG(x)",
              "The values that are not null, as an array. Takes ORDER BY and LIMIT.",
              MergeFunctions::anyValue,
              ArrayAgg::new,
              DISTINCT,
              IGNORE_NULLS,
              ORDER_BY_AND_LIMIT),
          define(
              "MAP_AGG(key, value [, op])",
              "An object. op is UPSERT (the default), INSERT, UPDATE, DELETE or IGNORE.",
              MapAgg::contribute,
              (modifiers, pages) -> new MapAgg(false, pages)),
          define(
              "HMAP_AGG(key, value [, op])",
              "MAP_AGG's object as map, and how many of its keys have each value as histogram.",
              MapAgg::contribute,
              (modifiers, pages) -> new MapAgg(true, pages)));

  private MergeFunctions() {}

  public static Optional<MergeFunction> named(String name) {
    return ALL.stream().filter(function -> function.name().equalsIgnoreCase(name)).findFirst();
  }

  private static MergeFunction define(
      String signature,
      String description,
      MergeFunction.Intake intake,
      BiFunction<Modifiers, Pages, Accumulator> accumulator,
      MergeFunction.Accepts... accepts) {
    return new MergeFunction(
        Signature.parse(signature), description, Set.of(accepts), intake, accumulator);
  }

  private static BiFunction<Modifiers, Pages, Accumulator> picking(Preference preference) {
    return (modifiers, pages) ->
        modifiers.eachField()
            ? new PickFields(preference, modifiers.ignoreNulls())
            : new Pick(preference);
  }

  private static @Nullable Contribution anyValue(Arguments arguments, Origin origin) {
    return unranked(arguments.get(0), origin);
  }

  private static @Nullable Contribution rankedValue(Arguments arguments, Origin origin) {
    return arguments.get(0) == Missing.ABSENT || arguments.get(1).isMissing()
        ? null
        : new Contribution(arguments.get(0), arguments.get(1), origin);
  }

  private static MergeFunction.Intake checked(Function<Arguments, Value> check) {
    return (arguments, origin) ->
        arguments.get(0).isMissing() ? null : unranked(check.apply(arguments), origin);
  }

  private static @Nullable Contribution unranked(Value value, Origin origin) {
    return value.isMissing() ? null : new Contribution(value, Missing.ABSENT, origin);
  }

  private static Value truth(Arguments arguments) {
    return arguments.as(BooleanValue.class, 0, "true or false");
  }
}
