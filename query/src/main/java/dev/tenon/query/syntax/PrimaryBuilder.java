package dev.tenon.query.syntax;

import static dev.tenon.query.syntax.ExpressionBuilder.each;
import static dev.tenon.query.syntax.Leaves.at;
import static dev.tenon.query.syntax.Leaves.identifier;

import dev.tenon.query.grammar.TenonBaseVisitor;
import dev.tenon.query.grammar.TenonParser.ArgumentContext;
import dev.tenon.query.grammar.TenonParser.ArgumentsContext;
import dev.tenon.query.grammar.TenonParser.ArrayContext;
import dev.tenon.query.grammar.TenonParser.BranchContext;
import dev.tenon.query.grammar.TenonParser.CallContext;
import dev.tenon.query.grammar.TenonParser.CaseContext;
import dev.tenon.query.grammar.TenonParser.CastContext;
import dev.tenon.query.grammar.TenonParser.ColumnContext;
import dev.tenon.query.grammar.TenonParser.ConstantContext;
import dev.tenon.query.grammar.TenonParser.ExpressionContext;
import dev.tenon.query.grammar.TenonParser.ExtractContext;
import dev.tenon.query.grammar.TenonParser.IntervalContext;
import dev.tenon.query.grammar.TenonParser.NowContext;
import dev.tenon.query.grammar.TenonParser.ObjectContext;
import dev.tenon.query.grammar.TenonParser.ParenthesizedContext;
import dev.tenon.query.grammar.TenonParser.PlaceholderContext;
import dev.tenon.query.grammar.TenonParser.StructContext;
import dev.tenon.query.grammar.TenonParser.TypedLiteralContext;
import dev.tenon.query.syntax.Expression.ArrayOf;
import dev.tenon.query.syntax.Expression.Branch;
import dev.tenon.query.syntax.Expression.Call;
import dev.tenon.query.syntax.Expression.Case;
import dev.tenon.query.syntax.Expression.Cast;
import dev.tenon.query.syntax.Expression.Column;
import dev.tenon.query.syntax.Expression.Extract;
import dev.tenon.query.syntax.Expression.Member;
import dev.tenon.query.syntax.Expression.ObjectOf;
import dev.tenon.query.syntax.Expression.TypeName;
import java.util.List;
import org.antlr.v4.runtime.Token;

/**
 * Builds the expressions that have no operator on the outside: literals, names, calls and the like.
 */
final class PrimaryBuilder extends TenonBaseVisitor<Expression> {
  private final ExpressionBuilder inner;

  PrimaryBuilder(ExpressionBuilder inner) {
    this.inner = inner;
  }

  @Override
  public Expression visitConstant(ConstantContext tree) {
    return Leaves.literal(tree.start);
  }

  @Override
  public Expression visitTypedLiteral(TypedLiteralContext tree) {
    return new Cast(
        Leaves.literal(tree.stop),
        new TypeName(tree.start.getText(), List.of(), at(tree)),
        false,
        at(tree));
  }

  @Override
  public Expression visitInterval(IntervalContext tree) {
    return Leaves.interval(tree);
  }

  @Override
  public Expression visitPlaceholder(PlaceholderContext tree) {
    return Leaves.parameter(tree.parameter());
  }

  @Override
  public Expression visitParenthesized(ParenthesizedContext tree) {
    return inner.expression(tree.expression());
  }

  @Override
  public Expression visitCase(CaseContext tree) {
    return new Case(
        inner.optional(tree.subject),
        each(tree.branch(), this::branch),
        inner.optional(tree.otherwise),
        at(tree));
  }

  @Override
  public Expression visitCast(CastContext tree) {
    return new Cast(
        inner.expression(tree.expression()),
        Leaves.type(tree.type()),
        tree.TRY_CAST() != null,
        at(tree));
  }

  @Override
  public Expression visitExtract(ExtractContext tree) {
    return new Extract(
        identifier(tree.word().start), inner.expression(tree.expression()), at(tree));
  }

  @Override
  public Expression visitNow(NowContext tree) {
    return new Call(
        identifier(tree.start), List.of(), false, false, List.of(), null, null, at(tree));
  }

  @Override
  public Expression visitArray(ArrayContext tree) {
    return new ArrayOf(inner.expressions(tree.expression()), at(tree));
  }

  @Override
  public Expression visitStruct(StructContext tree) {
    return new ObjectOf(
        each(tree.structField(), field -> member(field.start, field.expression())), at(tree));
  }

  @Override
  public Expression visitObject(ObjectContext tree) {
    return new ObjectOf(
        each(tree.objectField(), field -> member(field.start, field.expression())), at(tree));
  }

  @Override
  public Expression visitCall(CallContext tree) {
    ArgumentsContext inside =
        tree.arguments() == null ? new ArgumentsContext(tree, 0) : tree.arguments();
    return new Call(
        identifier(tree.start),
        each(inside.argument(), this::argument),
        inside.DISTINCT() != null,
        inside.ignoreNulls() != null || tree.ignoreNulls() != null,
        inner.orderBy(inside.orderBy()),
        inside.limit() == null ? null : Leaves.rowCount(inside.limit().rowCount()),
        tree.filter() == null ? null : inner.expression(tree.filter().expression()),
        at(tree));
  }

  @Override
  public Expression visitColumn(ColumnContext tree) {
    return new Column(identifier(tree.start), at(tree));
  }

  private Expression argument(ArgumentContext tree) {
    return tree.star() != null
        ? ExpressionBuilder.star(null, tree.star())
        : inner.expressionOrStar(tree.expression());
  }

  private Branch branch(BranchContext tree) {
    return new Branch(inner.expression(tree.when), inner.expression(tree.then), at(tree));
  }

  private Member member(Token name, ExpressionContext value) {
    return new Member(identifier(name), inner.expression(value), at(name));
  }
}
