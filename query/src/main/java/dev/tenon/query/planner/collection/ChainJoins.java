package dev.tenon.query.planner.collection;

import dev.tenon.query.explain.ExpressionText;
import dev.tenon.query.explain.PlanText;
import dev.tenon.query.plan.Placement;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.expression.Call;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.function.Operators;
import dev.tenon.rollup.plan.Emit;
import dev.tenon.rollup.plan.JoinSide;
import dev.tenon.rollup.plan.Plan;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Joins a chain's relations: in one merge as far as they share a key, and then one at a time. */
record ChainJoins(JoinChain chain, ChainKey key, ExpressionText text) {
  List<Integer> allInputs() {
    return IntStream.rangeClosed(0, chain.last()).boxed().toList();
  }

  /**
   * Joins some inputs, carrying no more than {@code used} refers to.
   *
   * @param inputs in order. The ON of each but the first reads no others
   */
  JoinRows join(List<Integer> inputs, List<Expression> used) {
    List<Integer> earlier = inputs.subList(0, inputs.size() - 1);
    int last = inputs.get(earlier.size());
    if (earlier.isEmpty()) {
      return JoinRows.ofInput(chain, last);
    }
    if (last == key.lastOnFirstKey() && earlier.size() == last) {
      return SameKeyMerge.feeding(chain, key, used, text);
    }
    JoinChain.Link link = chain.links().get(last);
    List<Expression> carried = concat(used, List.of(link.residual()));
    List<Expression> leftColumns = JoinRows.references(carried, earlier::contains);
    List<Expression> rightColumns = JoinRows.references(carried, input -> input == last);
    JoinRows left = join(earlier, concat(leftColumns, link.earlierKey()));
    JoinRows right = JoinRows.ofInput(chain, last);
    List<Expression> columns = concat(leftColumns, rightColumns);
    Placement pairs = () -> Placement.inColumns(columns);
    Plan join =
        new Plan.Join(
            new JoinSide(
                left.plan(),
                left.place(link.earlierKey()),
                left.place(leftColumns),
                link.kind().keepsLeft()),
            new JoinSide(
                right.plan(),
                right.place(link.ownKey()),
                right.place(rightColumns),
                link.keepsOwn()),
            pairs.place(link.residual()),
            Emit.NET_CHANGES);
    return new JoinRows(
        join,
        pairs.placeOfReference(),
        PlanText.of(describe(link), left.text(), right.text()).with(describeResidual(link)));
  }

  String describe(JoinChain.Link link) {
    String equalities =
        link.equalities().stream()
            .map(it -> text.of(Call.of(Operators.EQUAL, it.earlier(), it.own())))
            .collect(Collectors.joining(" AND "));
    return "%s JOIN by %s, to %s of %s"
        .formatted(
            link.kind(),
            equalities,
            link.isJoinedByKey() ? "one row" : "many rows",
            link.relation().alias());
  }

  List<String> describeResidual(JoinChain.Link link) {
    return link.residual().equals(Expression.Constant.TRUE)
        ? List.of()
        : List.of("and " + text.of(link.residual()));
  }

  /** An array with an element for each input: its origin if it is one of these, or else null. */
  Expression origins(List<Integer> inputs) {
    return new Call(
        Operators.ARRAY,
        allInputs().stream()
            .map(
                input ->
                    inputs.contains(input)
                        ? chain.links().get(input).slot(DocumentRow.ORIGIN)
                        : new Expression.Constant(Missing.NULL))
            .toList());
  }

  static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
