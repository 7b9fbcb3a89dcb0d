package dev.tenon.query.planner.collection;

import static java.util.Objects.requireNonNull;

import dev.tenon.query.catalog.StoredDefinition;
import dev.tenon.query.explain.PlanText;
import dev.tenon.query.plan.Condition;
import dev.tenon.query.plan.From;
import dev.tenon.query.plan.PrimaryKey;
import dev.tenon.query.plan.ScopedRelation;
import dev.tenon.query.planner.rewrite.FindJoinEqualities;
import dev.tenon.query.sql.tree.FromItem.JoinKind;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.expression.Connective;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.plan.Input;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A FROM clause as a list of relations, each joined to all those before it. Relation number n is
 * the job's input number n.
 */
record JoinChain(List<Link> links) {
  /** An equality between what the earlier relations give and what this one does. */
  record Equality(Expression earlier, Expression own) {}

  /**
   * One relation and how it is joined. The first has no condition.
   *
   * @param residual the rest of its ON
   */
  record Link(
      ScopedRelation relation, JoinKind kind, List<Equality> equalities, Expression residual) {

    StoredDefinition definition() {
      return (StoredDefinition) requireNonNull(relation.definition());
    }

    boolean keepsOwn() {
      return kind.keepsRight();
    }

    Input input() {
      return new Input.Rows(source(), definition().name().toString());
    }

    PlanText describe(boolean required) {
      String name = definition().name().toString();
      return PlanText.reading(
          relation.alias().equals(name) ? name : name + " as " + relation.alias(),
          input(),
          required);
    }

    /** What {@code _source}, explanations and metrics call it. */
    String source() {
      return relation.sources().get(0);
    }

    List<PrimaryKey.Part> key() {
      return PrimaryKey.of(definition(), relation).parts();
    }

    /**
     * Whether the equalities give its whole key, so that an earlier row has one partner at most.
     */
    boolean isJoinedByKey() {
      return key().stream().allMatch(part -> ownKey().stream().anyMatch(part::isSpelled));
    }

    /** Whether these give the very value of each part of its key. */
    boolean hasOneRowFor(List<Expression> values) {
      return key().stream()
          .allMatch(part -> part.exact() && values.stream().anyMatch(part::isSpelled));
    }

    List<Expression> earlierKey() {
      return equalities.stream().map(Equality::earlier).toList();
    }

    List<Expression> ownKey() {
      return equalities.stream().map(Equality::own).toList();
    }

    Expression slot(int slot) {
      return relation.slot(slot);
    }

    Link asLeftJoin() {
      return new Link(relation, JoinKind.LEFT, equalities, residual);
    }
  }

  static JoinChain of(From from) {
    List<Link> links = new ArrayList<>();
    links.add(
        new Link(
            from.scope().relations().get(0), JoinKind.INNER, List.of(), Expression.Constant.TRUE));
    from.joins().forEach(join -> links.add(link(join)));
    return new JoinChain(List.copyOf(links));
  }

  private static Link link(From.Joined join) {
    ScopedRelation relation = join.right().scope().relations().get(0);
    List<Condition> rest = new ArrayList<>(join.on());
    Set<Equality> equalities = new LinkedHashSet<>();
    for (FindJoinEqualities.Equality found :
        FindJoinEqualities.between(join.left(), join.right(), join.on())) {
      equalities.add(new Equality(found.left(), found.right()));
      rest.remove(found.condition());
    }
    if (equalities.isEmpty()) {
      throw new TenonException(
          ErrorCode.NOT_SUPPORTED,
          ("A collection's join needs at least one equality between its two sides, as in JOIN %1$s ON x.id = %1$s.id."
                  + " Other conditions can follow with AND; a join without one belongs in a query.")
              .formatted(relation.alias()),
          join.position());
    }
    return new Link(
        relation,
        join.kind(),
        List.copyOf(equalities),
        Connective.and(rest.stream().map(Condition::test).toList()));
  }

  /** The inputs that {@code expression} reads. */
  static Set<Integer> inputsOf(Expression expression) {
    if (expression instanceof Expression.Slot slot) {
      return Set.of(slot.index() / ScopedRelation.WIDTH);
    }
    return expression.operands().stream()
        .flatMap(operand -> inputsOf(operand).stream())
        .collect(Collectors.toSet());
  }

  /** Whether each row has one of these inputs or more, once all up to {@code last} are joined. */
  boolean alwaysHasAny(Set<Integer> inputs, int last) {
    boolean hasOwn = inputs.contains(last);
    if (last == 0) {
      return hasOwn;
    }
    return switch (links.get(last).kind()) {
      case INNER, CROSS -> hasOwn || alwaysHasAny(inputs, last - 1);
      case LEFT -> alwaysHasAny(inputs, last - 1);
      case RIGHT -> hasOwn;
      case FULL -> hasOwn && alwaysHasAny(inputs, last - 1);
    };
  }

  /** The inputs that each row has, once all up to {@code last} are joined. */
  Set<Integer> required(int last) {
    return IntStream.rangeClosed(0, last)
        .filter(input -> alwaysHasAny(Set.of(input), last))
        .boxed()
        .collect(Collectors.toUnmodifiableSet());
  }

  /**
   * This chain, with rows that miss an inner join padded instead of lost, so that they can be
   * explained. That stops at the last join that such a row would multiply in, or take a partner
   * from.
   */
  JoinChain keepingMisses() {
    List<Link> kept = new ArrayList<>(links);
    for (int input = last(); input > 0 && !links.get(input).keepsOwn(); input--) {
      kept.set(input, links.get(input).asLeftJoin());
      if (!links.get(input).isJoinedByKey()) {
        break;
      }
    }
    return new JoinChain(List.copyOf(kept));
  }

  int last() {
    return links.size() - 1;
  }
}
