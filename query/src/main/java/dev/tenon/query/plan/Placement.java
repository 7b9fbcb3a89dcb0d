package dev.tenon.query.plan;

import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.expression.MakeObject;
import dev.tenon.rollup.merge.Aggregate;
import dev.tenon.rollup.merge.Grouping;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Where the rows of a lowered plan have what the logical plan's expressions refer to. Each lowering
 * carries only the {@link References} that later steps use, and places expressions through this.
 */
public interface Placement {
  UnaryOperator<Expression> placeOfReference();

  /** For rows that have the first {@code width} slots of {@code relation}. The rest are absent. */
  static UnaryOperator<Expression> inRelation(ScopedRelation relation, int width) {
    return reference ->
        References.move(
            reference,
            slot ->
                slot - relation.offset() < width
                    ? new Expression.Slot(slot - relation.offset())
                    : new Expression.Constant(Missing.ABSENT));
  }

  /** For rows that have these references, in this order. */
  static UnaryOperator<Expression> inColumns(List<Expression> references) {
    return reference -> new Expression.Slot(references.indexOf(reference));
  }

  default Expression place(Expression expression) {
    return References.replace(expression, placeOfReference());
  }

  default List<Expression> place(List<Expression> expressions) {
    return expressions.stream().map(this::place).toList();
  }

  default MakeObject place(MakeObject row) {
    return row.mapOperands(this::place);
  }

  default Grouping place(Grouping grouping) {
    return new Grouping(
        place(grouping.keys()), grouping.aggregates().stream().map(this::place).toList());
  }

  default Aggregate place(Aggregate call) {
    return new Aggregate(
        call.function(),
        place(call.arguments()),
        place(call.orderBy()),
        place(call.filter()),
        call.modifiers());
  }

  /** Those that cannot fail come first, so the rest see the same rows with or without an index. */
  default List<Condition> placeConditions(List<Condition> conditions) {
    return conditions.stream()
        .sorted(Comparator.comparing(it -> Conditions.canFail(it.test())))
        .map(it -> new Condition(place(it.test()), it.tentative()))
        .toList();
  }
}
