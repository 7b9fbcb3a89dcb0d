package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.expression.Arguments;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.state.Pages;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One call of a merge function. {@code COUNT(*)} is {@code COUNT(TRUE)}.
 *
 * @param orderBy one term for each of the modifiers' directions
 */
public record Aggregate(
    MergeFunction function,
    List<Expression> arguments,
    List<Expression> orderBy,
    Expression filter,
    Modifiers modifiers) {

  /** Refuses arguments and modifiers that the function does not take. */
  public Aggregate {
    function.signature().check(arguments.size());
    function.size().check(function, arguments);
    allow(function, modifiers.distinct(), MergeFunction.Accepts.DISTINCT, "DISTINCT");
    allow(function, modifiers.ignoreNulls(), MergeFunction.Accepts.IGNORE_NULLS, "IGNORE NULLS");
    allow(function, modifiers.eachField(), MergeFunction.Accepts.STAR, "*");
    boolean arranged = modifiers.isOrdered() || modifiers.limit() != Modifiers.NO_LIMIT;
    allow(function, arranged, MergeFunction.Accepts.ORDER_BY_AND_LIMIT, "ORDER BY or LIMIT");
  }

  /** A call with nothing but arguments. */
  public static Aggregate of(String function, Expression... arguments) {
    return of(MergeFunctions.named(function).orElseThrow(), arguments);
  }

  public static Aggregate of(MergeFunction function, Expression... arguments) {
    return new Aggregate(
        function, List.of(arguments), List.of(), Expression.Constant.TRUE, Modifiers.NONE);
  }

  private static void allow(
      MergeFunction function, boolean used, MergeFunction.Accepts modifier, String spelling) {
    if (used && !function.accepts().contains(modifier)) {
      String others =
          MergeFunctions.ALL.stream()
              .filter(other -> other.accepts().contains(modifier))
              .map(MergeFunction::name)
              .collect(Collectors.joining(", "));
      throw new TenonException(
          ErrorCode.INVALID_ARGUMENT,
          function.name() + " does not take " + spelling + ". These do: " + others + ".");
    }
  }

  /**
   * This call, once its constant arguments have been tried on sample data.
   *
   * @throws TenonException if they would fail for every row
   */
  public Aggregate checked() {
    function
        .signature()
        .trialArguments(arguments)
        .ifPresent(
            values ->
                function
                    .intake()
                    .contribute(new Arguments(function.name(), values), new ByteWriter()));
    return this;
  }

  /** Whether the result can differ with the order in which records arrive. */
  public boolean dependsOnArrivalOrder() {
    Accumulator plain = function.accumulator().apply(modifiers, new Pages());
    return function.arrival() != ArrivalOrder.Use.NONE
        || plain instanceof MapAgg
        || (plain instanceof ArrayAgg array && array.listsAsAdded());
  }

  /** Whether it only picks, lists or counts values, and so refuses none for its type. */
  public boolean takesAnyValues() {
    return function.intake().equals(PlainIntake.ANY_VALUE)
        || function.intake().equals(PlainIntake.RANKED_VALUE);
  }

  /** Whether a row that comes several times counts as if it came once. */
  public boolean ignoresRepeats() {
    Accumulator plain = function.accumulator().apply(modifiers, new Pages());
    return function.arrival() == ArrivalOrder.Use.NONE
        && (modifiers.distinct() || plain instanceof Pick || plain instanceof PickFields);
  }

  /** It is {@link Accumulator.Reversible} if any input retracts. */
  Accumulator newAccumulator(Set<Integer> retractingInputs, Pages pages) {
    Accumulator accumulator = newAccumulator(pages);
    if (!retractingInputs.isEmpty() && accumulator instanceof Accumulator.Selecting selecting) {
      accumulator =
          new Recomputing(
              selecting, () -> newAccumulator(pages), retractingInputs::contains, pages);
    }
    return function.arrival() == ArrivalOrder.Use.NONE
        ? accumulator
        : new ArrivalOrder(function.arrival(), accumulator, retractingInputs::contains, pages);
  }

  private Accumulator newAccumulator(Pages pages) {
    Modifiers sized = modifiers.limitedTo(function.size().of(arguments));
    return modifiers.distinct()
        ? new Distinct(() -> function.accumulator().apply(sized, pages), modifiers.order(), pages)
        : function.accumulator().apply(sized, pages);
  }
}
