package dev.tenon.rollup.expression;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.Tombstone;
import dev.tenon.rollup.data.value.BooleanValue;
import dev.tenon.rollup.data.value.Bundle;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.FieldName;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** A computation over one row. Equal expressions give equal results; planners rely on that. */
public sealed interface Expression
    permits Expression.Constant,
        Expression.Slot,
        Expression.Field,
        Expression.Bundled,
        Expression.Member,
        Expression.Coalesce,
        Expression.OrNull,
        Expression.IsTombstone,
        Call,
        Case,
        Connective,
        InSet,
        Iteration,
        MakeObject {

  /**
   * @throws TenonException if the row's values do not suit the expression
   */
  Value evaluate(Row row);

  /** This node, with {@code change} applied to each of its direct operands. */
  Expression mapOperands(UnaryOperator<Expression> change);

  default List<Expression> operands() {
    List<Expression> operands = new ArrayList<>();
    Expression unused =
        mapOperands(
            operand -> {
              operands.add(operand);
              return operand;
            });
    return operands;
  }

  /** Whether this node gives the same for every row, since its operands are constants. */
  default boolean isFoldable() {
    return !(this instanceof Slot || this instanceof IsTombstone || this instanceof Iteration)
        && !(this instanceof Call call && call.function().isVolatile())
        && operands().stream().allMatch(Constant.class::isInstance);
  }

  /** Whether it does more than pick values, which cannot fail. */
  default boolean computesAnything() {
    boolean picks =
        this instanceof Constant
            || this instanceof Slot
            || this instanceof Field
            || this instanceof Member
            || this instanceof MakeObject
            || this instanceof Coalesce;
    return !picks || operands().stream().anyMatch(Expression::computesAnything);
  }

  /** Whether this condition is true of {@code row}; unknown is not. */
  default boolean holds(Row row) {
    return Connective.truth(evaluate(row)).isTrue();
  }

  static Value[] evaluateAll(List<Expression> expressions, Row row) {
    Value[] values = new Value[expressions.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = valueOf(expressions.get(i), row);
    }
    return values;
  }

  /**
   * For loops: most terms are slots and constants, which need no call that the compiler cannot see
   * through.
   */
  static Value valueOf(Expression term, Row row) {
    return term instanceof Slot slot
        ? row.get(slot.index())
        : term instanceof Constant constant ? constant.value() : term.evaluate(row);
  }

  record Constant(Value value) implements Expression {
    public static final Constant TRUE = new Constant(BooleanValue.TRUE);

    @Override
    public Value evaluate(Row row) {
      return value;
    }

    @Override
    public Expression mapOperands(UnaryOperator<Expression> change) {
      return this;
    }
  }

  record Slot(int index) implements Expression {
    @Override
    public Value evaluate(Row row) {
      return row.get(index);
    }

    @Override
    public Expression mapOperands(UnaryOperator<Expression> change) {
      return this;
    }
  }

  /**
   * One step of a path. A field of null is null; a field of anything else but an object, absent.
   */
  record Field(Expression object, FieldName name) implements Expression {
    @Override
    public Value evaluate(Row row) {
      Value value = object.evaluate(row);
      return value instanceof Document document ? document.get(name) : ofOther(value);
    }

    static Value ofOther(Value noObject) {
      return noObject == Missing.NULL ? noObject : Missing.ABSENT;
    }

    @Override
    public Expression mapOperands(UnaryOperator<Expression> change) {
      return new Field(change.apply(object), name);
    }
  }

  /** Makes a {@link Bundle}. A document's fields are copied into it as they are encoded. */
  record Bundled(List<Expression> members) implements Expression {
    private static final int BYTES_GUESSED_PER_MEMBER = 40;

    @Override
    public Value evaluate(Row row) {
      ByteWriter out = new ByteWriter(Long.BYTES + BYTES_GUESSED_PER_MEMBER * members.size());
      for (int i = 0; i < members.size(); i++) {
        if (members.get(i) instanceof Field field
            && field.object instanceof Slot slot
            && row.get(slot.index) instanceof Document document) {
          document.writeField(field.name, out);
        } else {
          members.get(i).evaluate(row).writeTo(out);
        }
      }
      return new BytesValue(out.array(), 0, out.size());
    }

    @Override
    public Expression mapOperands(UnaryOperator<Expression> change) {
      return new Bundled(members.stream().map(change).toList());
    }
  }

  /** One value of a {@link Bundle}, from 0; missing if the bundle is. */
  record Member(Expression bundle, int index) implements Expression {
    @Override
    public Value evaluate(Row row) {
      Value value = bundle.evaluate(row);
      return value instanceof BytesValue values ? Bundle.get(values, index) : value;
    }

    @Override
    public Expression mapOperands(UnaryOperator<Expression> change) {
      return new Member(change.apply(bundle), index);
    }
  }

  /** The first operand with a value; failing that null, or absent if all are absent. */
  record Coalesce(List<Expression> choices) implements Expression {
    @Override
    public Value evaluate(Row row) {
      Value nothing = Missing.ABSENT;
      for (int i = 0; i < choices.size(); i++) {
        Value value = choices.get(i).evaluate(row);
        if (!value.isMissing()) {
          return value;
        }
        nothing = value == Missing.NULL ? value : nothing;
      }
      return nothing;
    }

    @Override
    public Expression mapOperands(UnaryOperator<Expression> change) {
      return new Coalesce(choices.stream().map(change).toList());
    }
  }

  /** Null where its operand refuses the row's values. */
  record OrNull(Expression operand) implements Expression {
    @Override
    public Value evaluate(Row row) {
      try {
        return operand.evaluate(row);
      } catch (TenonException refused) {
        return Missing.NULL;
      }
    }

    @Override
    public Expression mapOperands(UnaryOperator<Expression> change) {
      return new OrNull(change.apply(operand));
    }
  }

  /** Whether the row is a {@link Tombstone}, of which only the key can be read. */
  record IsTombstone() implements Expression {
    @Override
    public Value evaluate(Row row) {
      return BooleanValue.of(row instanceof Tombstone);
    }

    @Override
    public Expression mapOperands(UnaryOperator<Expression> change) {
      return this;
    }
  }
}
