package dev.tenon.query.planner.collection;

import static java.util.Objects.requireNonNull;

import dev.tenon.query.explain.PlanText;
import dev.tenon.query.plan.Conditions;
import dev.tenon.query.plan.Placement;
import dev.tenon.query.plan.References;
import dev.tenon.rollup.data.value.BooleanValue;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.NumberValue;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Call;
import dev.tenon.rollup.expression.Connective;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.expression.ScalarFunction;
import dev.tenon.rollup.merge.Aggregate;
import dev.tenon.rollup.merge.Grouping;
import dev.tenon.rollup.merge.MergeFunctions;
import dev.tenon.rollup.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Lowers a {@link GroupJoin} to what one {@link Plan.Aggregation} needs. The rows of both branches
 * reach it in one form, and each function takes only those of its own branch.
 *
 * <pre>
 * the key's parts | origins | for each branch, whether the row is its own | what the functions read
 * </pre>
 */
final class GroupJoinMerge {
  private static final Expression NULL = new Expression.Constant(Missing.NULL);

  /** A group shows an integer key as text unless a row spells it otherwise. */
  private static final ScalarFunction AS_TEXT_KEY =
      ScalarFunction.of(
          "AS_TEXT_KEY(x)", "The same key, as text if it can be.", call -> asTextKey(call.get(0)));

  private final ChainJoins joins;
  private final GroupJoin join;
  private final Grouping written;
  private final int keyWidth;
  private final List<GroupJoin.Branch> branches;
  private final List<Expression> references;

  /** The numbers of the functions that have a result of their own for a parent alone. */
  private final List<Integer> padded;

  private final List<JoinRows> rows;

  GroupJoinMerge(ChainJoins joins, GroupJoin join, Grouping written) {
    this.joins = joins;
    this.join = join;
    this.written = written;
    keyWidth = written.keys().size();
    // A new collection loads them in this order, so a row is whole when it is first shown.
    branches = List.of(join.children(), join.parent());
    references = References.in(References.readBy(new Grouping(List.of(), written.aggregates())));
    padded = List.copyOf(new TreeSet<>(join.childless().keySet()));
    rows = branches.stream().map(this::joined).toList();
  }

  private static Value asTextKey(Value part) {
    if (part instanceof IntValue integer) {
      return TextValue.of(integer);
    }
    TextValue text =
        part instanceof NumberValue ? TextValue.of(Key.canonical(part).toString()) : null;
    return text != null && text.asPlainInteger() != null ? text : part;
  }

  private JoinRows joined(GroupJoin.Branch branch) {
    return joins.join(
        branch.inputs(),
        Stream.of(
                branch.key(),
                branch.conditions(),
                List.of(joins.origins(branch.inputs())),
                references)
            .flatMap(List::stream)
            .toList());
  }

  Plan input() {
    return new Plan.Union(IntStream.range(0, branches.size()).mapToObj(this::input).toList());
  }

  private Plan input(int number) {
    GroupJoin.Branch branch = branches.get(number);
    boolean isParent = branch.equals(join.parent());
    List<Expression> columns = new ArrayList<>();
    branch
        .key()
        .forEach(
            part ->
                columns.add(isParent == join.keyIsParents() ? part : Call.of(AS_TEXT_KEY, part)));
    columns.add(joins.origins(branch.inputs()));
    branches.forEach(
        each -> columns.add(new Expression.Constant(BooleanValue.of(each.equals(branch)))));
    references.forEach(it -> columns.add(branch.gives(List.of(it)) ? it : NULL));

    JoinRows joined = rows.get(number);
    Plan plan = filtered(joined.plan(), joined.place(branch.conditions()));
    plan = new Plan.Project(plan, joined.place(columns));
    if (!(isParent && join.isOuter())) {
      plan = filtered(plan, keySlots().stream().map(Conditions::hasValue).toList());
    }
    return branch.inputs().contains(0) ? plan : new Plan.Untimed(plan);
  }

  private static Plan filtered(Plan input, List<Expression> terms) {
    return terms.isEmpty() ? input : new Plan.Filter(input, Connective.and(terms));
  }

  private List<Expression> keySlots() {
    return IntStream.range(0, keyWidth).<Expression>mapToObj(Expression.Slot::new).toList();
  }

  Expression origins() {
    return new Expression.Slot(keyWidth);
  }

  /** The functions as they were written, and then one for each that is {@link #padded}. */
  Grouping grouping() {
    int first = keyWidth + 1 + branches.size();
    Placement placement =
        () -> reference -> new Expression.Slot(first + references.indexOf(reference));
    List<Aggregate> calls = new ArrayList<>();
    for (Aggregate call : written.aggregates()) {
      calls.add(
          of(join.children().gives(call) ? join.children() : join.parent(), placement.place(call)));
    }
    padded.forEach(
        number ->
            calls.add(
                of(
                    join.children(),
                    MergeFunctions.ifNoRows(requireNonNull(join.childless().get(number))))));
    return new Grouping(keySlots(), List.copyOf(calls));
  }

  private Aggregate of(GroupJoin.Branch branch, Aggregate call) {
    Expression isOwn = new Expression.Slot(keyWidth + 1 + branches.indexOf(branch));
    Expression filter =
        call.filter().equals(Expression.Constant.TRUE)
            ? isOwn
            : Connective.and(List.of(isOwn, call.filter()));
    return new Aggregate(
        call.function(), call.arguments(), call.orderBy(), filter, call.modifiers());
  }

  /** What stands for a slot of the group's result. */
  Expression result(int slot) {
    int place = padded.indexOf(slot - keyWidth);
    Expression merged = new Expression.Slot(slot);
    return place < 0
        ? merged
        : new Expression.Coalesce(
            List.of(new Expression.Slot(keyWidth + written.aggregates().size() + place), merged));
  }

  PlanText describe(String line) {
    return new PlanText(
        line,
        Stream.concat(
                Stream.of(joins.describe(join.link()) + ", within the merge"),
                joins.describeResidual(join.link()).stream())
            .toList(),
        List.of(rows.get(1).text(), rows.get(0).text()));
  }
}
