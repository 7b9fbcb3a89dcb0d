package dev.tenon.query.select;

import dev.tenon.query.analysis.ScopedRelation;
import dev.tenon.query.plan.Condition;
import dev.tenon.query.plan.QueryPlan;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.value.Missing;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A plan, and where its rows have what a bound expression refers to. A reference is a slot of the
 * scope, or a top-level field of one; a join carries only the references that are used later.
 */
record Layout(QueryPlan plan, UnaryOperator<Expression> placeOfReference) {
  /** For rows that have the first {@code width} slots of {@code relation}. The rest are absent. */
  static Layout ofRelation(QueryPlan plan, ScopedRelation relation, int width) {
    return new Layout(plan, reference -> shift(reference, relation.offset(), width));
  }

  /** For rows that have these references, in this order. */
  static Layout ofColumns(QueryPlan plan, List<Expression> references) {
    return new Layout(plan, reference -> new Expression.Slot(references.indexOf(reference)));
  }

  private static Expression shift(Expression reference, int offset, int width) {
    if (reference instanceof Expression.Slot slot) {
      int index = slot.index() - offset;
      return index < width ? new Expression.Slot(index) : new Expression.Constant(Missing.ABSENT);
    }
    return reference.mapOperands(object -> shift(object, offset, width));
  }

  private static boolean isReference(Expression expression) {
    return expression instanceof Expression.Slot
        || (expression instanceof Expression.Field field
            && field.object() instanceof Expression.Slot);
  }

  /** Each reference in these expressions, once. */
  static List<Expression> references(List<Expression> expressions) {
    return expressions.stream()
        .flatMap(it -> isReference(it) ? Stream.of(it) : references(it.operands()).stream())
        .distinct()
        .toList();
  }

  static Expression replace(Expression expression, UnaryOperator<Expression> ofReference) {
    return isReference(expression)
        ? ofReference.apply(expression)
        : expression.mapOperands(operand -> replace(operand, ofReference));
  }

  /** {@code expression}, as it reads this plan's rows. */
  Expression place(Expression expression) {
    return replace(expression, placeOfReference);
  }

  List<Expression> place(List<Expression> expressions) {
    return expressions.stream().map(this::place).toList();
  }

  List<Condition> placeConditions(List<Condition> conditions) {
    return Conditions.inTestingOrder(conditions).stream()
        .map(it -> new Condition(place(it.test()), it.tentative()))
        .toList();
  }

  Layout with(QueryPlan sameRows) {
    return new Layout(sameRows, placeOfReference);
  }

  Layout filtered(List<Condition> conditions) {
    return conditions.isEmpty()
        ? this
        : with(new QueryPlan.Filter(plan, placeConditions(conditions)));
  }
}
