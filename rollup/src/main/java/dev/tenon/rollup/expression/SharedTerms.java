package dev.tenon.rollup.expression;

import dev.tenon.rollup.data.row.LazyRow;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.FieldPicker;
import dev.tenon.rollup.data.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lets expressions over one row share work. A term that occurs twice is evaluated once, when it is
 * first needed, and the fields of one object are found in one walk. Immutable.
 */
public final class SharedTerms implements LazyRow.Filler {
  private static final int LEAST_FIELDS_WORTH_A_WALK = 3;

  /** The index of each shared term. */
  private final Map<Expression, Integer> indexes = new HashMap<>();

  private final LazyRow.Filler[] fillers;

  /** No expression may ask whether the row is a tombstone. */
  public SharedTerms(List<Expression> expressions) {
    Map<Expression, Integer> uses = new LinkedHashMap<>();
    expressions.forEach(expression -> count(expression, uses));
    Map<Expression, List<Expression.Field>> fieldsByObject = new LinkedHashMap<>();
    for (Expression term : uses.keySet()) {
      if (term instanceof Expression.Field field) {
        fieldsByObject.computeIfAbsent(field.object(), object -> new ArrayList<>()).add(field);
      }
    }
    fieldsByObject.values().removeIf(fields -> fields.size() < LEAST_FIELDS_WORTH_A_WALK);
    fieldsByObject.values().forEach(fields -> fields.forEach(this::share));
    uses.keySet().stream().filter(term -> uses.getOrDefault(term, 0) > 1).forEach(this::share);

    fillers = new LazyRow.Filler[indexes.size()];
    indexes.forEach((term, index) -> fillers[index] = evaluating(term.mapOperands(this::rewrite)));
    fieldsByObject.forEach(
        (object, fields) -> {
          int first = indexes.getOrDefault(fields.get(0), 0);
          Arrays.fill(
              fillers, first, first + fields.size(), picking(rewrite(object), fields, first));
        });
  }

  /** Returns whether the term gives the same each time. One that does not is left out. */
  private static boolean count(Expression term, Map<Expression, Integer> uses) {
    if (term instanceof Expression.Slot
        || term instanceof Expression.Constant
        || uses.computeIfPresent(term, (same, count) -> count + 1) != null) {
      return true;
    }
    // A lambda's body is no operand, so what it calls does not show.
    boolean isStable =
        !(term instanceof Iteration)
            && !(term instanceof Call call && call.function().isVolatile());
    for (Expression operand : term.operands()) {
      isStable &= count(operand, uses);
    }
    if (isStable) {
      uses.put(term, 1);
    }
    return isStable;
  }

  private void share(Expression term) {
    indexes.putIfAbsent(term, indexes.size());
  }

  private static LazyRow.Filler evaluating(Expression term) {
    return (index, values, row) -> values[index] = term.evaluate(row);
  }

  private static LazyRow.Filler picking(
      Expression object, List<Expression.Field> fields, int first) {
    FieldPicker picker = new FieldPicker(fields.stream().map(Expression.Field::name).toList());
    return (index, values, row) -> {
      Value value = object.evaluate(row);
      if (value instanceof Document document) {
        picker.pick(document, values, first);
      } else {
        Arrays.fill(values, first, first + fields.size(), Expression.Field.ofOther(value));
      }
    };
  }

  /** One of the expressions, as it reads a row that {@link #over} gave. */
  public Expression rewrite(Expression expression) {
    Integer index = indexes.get(expression);
    return index != null ? new Expression.Slot(~index) : expression.mapOperands(this::rewrite);
  }

  public Row over(Row row) {
    return fillers.length == 0 ? row : new LazyRow(row, fillers.length, this);
  }

  @Override
  public void fill(int index, @Nullable Value[] values, Row row) {
    fillers[index].fill(index, values, row);
  }
}
