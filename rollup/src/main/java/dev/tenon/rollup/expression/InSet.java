package dev.tenon.rollup.expression;

import dev.tenon.rollup.row.Row;
import dev.tenon.rollup.value.BooleanValue;
import dev.tenon.rollup.value.Key;
import dev.tenon.rollup.value.Missing;
import dev.tenon.rollup.value.Value;
import java.util.Set;
import java.util.function.UnaryOperator;

/** {@code x IN (constants)} by hashing. Members compare as keys do. */
public record InSet(Expression operand, Set<Key> members) implements Expression {
  private static final Key NULL = Key.of(Missing.NULL);

  @Override
  public Value evaluate(Row row) {
    if (members.isEmpty()) {
      return BooleanValue.FALSE;
    }
    Value value = operand.evaluate(row);
    if (value.isMissing()) {
      return value;
    }
    if (members.contains(Key.of(value))) {
      return BooleanValue.TRUE;
    }
    return members.contains(NULL) ? Missing.NULL : BooleanValue.FALSE;
  }

  @Override
  public Expression mapOperands(UnaryOperator<Expression> change) {
    return new InSet(change.apply(operand), members);
  }
}
