package dev.tenon.query.syntax;

import dev.tenon.rollup.error.Position;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A scalar expression. Negated forms such as NOT IN and IS NOT NULL are a {@link Not} around the
 * plain form, {@code DATE 'text'} is a {@link Cast}, and CURRENT_DATE is a {@link Call}.
 */
public sealed interface Expression extends Node {
  /**
   * The expressions directly inside this one, in written order. A subquery's are not among them.
   */
  default List<Expression> children() {
    return Children.of(this);
  }

  /** SQL that parses to this expression. */
  default String sql() {
    return ExpressionPrinter.print(this);
  }

  sealed interface Literal extends Expression {}

  /** {@code text} is as typed, after any minus sign; it tells {@code 1e0} from {@code 1}. */
  record NumberLiteral(String text, BigDecimal value, Position position) implements Literal {}

  record StringLiteral(String value, Position position) implements Literal {}

  record BooleanLiteral(boolean value, Position position) implements Literal {}

  record NullLiteral(Position position) implements Literal {}

  record UndefinedLiteral(Position position) implements Literal {}

  record Interval(BigDecimal amount, Unit unit, Position position) implements Expression {
    public enum Unit {
      MICROSECOND,
      MILLISECOND,
      SECOND,
      MINUTE,
      HOUR,
      DAY,
      WEEK,
      MONTH,
      QUARTER,
      YEAR
    }
  }

  record Parameter(String name, Position position) implements Expression {}

  /** A lone name, or a path's first, which may turn out to be a relation's. */
  record Column(Identifier name, Position position) implements Expression {}

  /** {@code base.name}, or with {@code arrow}, {@code base->name}. */
  record Field(Expression base, Identifier name, boolean arrow, Position position)
      implements Expression {}

  record Subscript(Expression base, Expression index, Position position) implements Expression {}

  /** {@code *} or {@code base.*}. Only ever a whole select item or a whole argument. */
  record Star(@Nullable Expression base, List<Identifier> except, Position position)
      implements Expression {}

  record Negate(Expression operand, Position position) implements Expression {}

  record Binary(Operator operator, Expression left, Expression right, Position position)
      implements Expression {}

  record And(List<Expression> operands, Position position) implements Expression {}

  record Or(List<Expression> operands, Position position) implements Expression {}

  record Not(Expression operand, Position position) implements Expression {}

  record Is(Expression operand, What what, Position position) implements Expression {
    public enum What {
      NULL,
      UNDEFINED,
      TRUE,
      FALSE
    }
  }

  record InList(Expression operand, List<Expression> values, Position position)
      implements Expression {}

  record InQuery(Expression operand, Query query, Position position) implements Expression {}

  record Between(Expression operand, Expression low, Expression high, Position position)
      implements Expression {}

  record Like(
      Expression operand,
      Expression pattern,
      @Nullable Expression escape,
      boolean ignoreCase,
      Position position)
      implements Expression {}

  /** With a subject, each branch's {@code when} is a value to compare it with. */
  record Case(
      @Nullable Expression subject,
      List<Branch> branches,
      @Nullable Expression otherwise,
      Position position)
      implements Expression {}

  record Branch(Expression when, Expression then, Position position) implements Node {}

  /** {@code lenient} is TRY_CAST. */
  record Cast(Expression operand, TypeName type, boolean lenient, Position position)
      implements Expression {}

  /**
   * {@code parameters} holds the precision and the scale, as far as given. DOUBLE PRECISION is
   * DOUBLE.
   */
  record TypeName(String name, List<Integer> parameters, Position position) implements Node {}

  record Extract(Identifier unit, Expression operand, Position position) implements Expression {}

  record ArrayOf(List<Expression> elements, Position position) implements Expression {}

  /** {@code STRUCT(a := x)} or <code>{'a': x}</code>, whose keys count as quoted. */
  record ObjectOf(List<Member> members, Position position) implements Expression {}

  record Member(Identifier name, Expression value, Position position) implements Node {}

  record Call(
      Identifier name,
      List<Expression> arguments,
      boolean distinct,
      boolean ignoreNulls,
      List<SortKey> orderBy,
      @Nullable Expression limit,
      @Nullable Expression filter,
      Position position)
      implements Expression {}
}
