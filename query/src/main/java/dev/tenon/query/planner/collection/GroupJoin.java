package dev.tenon.query.planner.collection;

import static java.util.Objects.requireNonNull;

import dev.tenon.query.plan.Conditions;
import dev.tenon.query.plan.Placement;
import dev.tenon.query.plan.References;
import dev.tenon.query.sql.tree.FromItem.JoinKind;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.merge.Aggregate;
import dev.tenon.rollup.merge.Group;
import dev.tenon.rollup.merge.Grouping;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A join of children to their parent, under a GROUP BY of the parent's key. Each group then has one
 * parent row at most, so the two need not be paired: both can be merged into the group's row, as
 * {@link GroupJoinMerge} does.
 *
 * @param link the join between the two, which is inner, or else keeps the parent
 * @param parent gives at most one row for each key
 * @param keyIsParents whether GROUP BY names the parent's side of the equalities
 * @param childless by a function's number, its result for a parent that is padded, where that
 *     differs from its result for no rows
 */
record GroupJoin(
    JoinChain.Link link,
    Branch parent,
    Branch children,
    boolean keyIsParents,
    Map<Integer, Value> childless) {
  private static final Placement PADDED = () -> reference -> new Expression.Constant(Missing.NULL);

  /**
   * Some of a chain's relations, which are joined to each other first.
   *
   * @param key its side of the equalities, in the order of GROUP BY
   * @param conditions the terms of WHERE and ON that read only these relations
   */
  record Branch(List<Integer> inputs, List<Expression> key, List<Expression> conditions) {
    boolean gives(List<Expression> expressions) {
      return expressions.stream().allMatch(it -> inputs.containsAll(JoinChain.inputsOf(it)));
    }

    boolean gives(Aggregate call) {
      return gives(References.readBy(call));
    }
  }

  static Optional<GroupJoin> find(JoinChain chain, Expression where, Grouping grouping) {
    if (chain.links().stream().anyMatch(JoinChain.Link::keepsOwn)) {
      return Optional.empty();
    }
    return IntStream.rangeClosed(1, chain.last())
        .boxed()
        .flatMap(
            at -> Stream.of(0, at).flatMap(root -> cut(chain, at, root, grouping.keys()).stream()))
        .flatMap(join -> join.withConditions(where).stream())
        .flatMap(join -> join.merging(grouping).stream())
        .findFirst();
  }

  /** Takes the chain apart at one join, if that is to the key of {@code root} and is grouped by. */
  private static Optional<GroupJoin> cut(
      JoinChain chain, int at, int root, List<Expression> groupKey) {
    JoinChain.Link link = chain.links().get(at);

    List<Expression> parentKey = root == 0 ? link.earlierKey() : link.ownKey();
    List<Expression> childKey = root == 0 ? link.ownKey() : link.earlierKey();
    boolean isOuter = link.kind() == JoinKind.LEFT;
    JoinChain.Link parent = chain.links().get(root);
    boolean keyIsParents = isOuter || !placesIn(parentKey, groupKey).isEmpty();
    List<Integer> order = placesIn(keyIsParents ? parentKey : childKey, groupKey);
    if (order.isEmpty()
        || parent.key().size() != parentKey.size()
        || !parent.hasOneRowFor(parentKey)
        || (isOuter && (root != 0 || parent.definition().repeatsNullKey()))) {
      return Optional.empty();
    }
    GroupJoin join =
        new GroupJoin(
            link,
            new Branch(new ArrayList<>(), order.stream().map(parentKey::get).toList(), List.of()),
            new Branch(new ArrayList<>(), order.stream().map(childKey::get).toList(), List.of()),
            keyIsParents,
            Map.of());
    for (int input = 0; input <= chain.last(); input++) {
      boolean startsBranch = input == 0 || input == at;
      if (startsBranch) {
        (input == root ? join.parent : join.children).inputs.add(input);
      } else if (!join.attach(input, chain.links().get(input))) {
        return Optional.empty();
      }
    }
    return Optional.of(join);
  }

  /** For each term of GROUP BY, its place among {@code parts}. Empty unless they are the same. */
  private static List<Integer> placesIn(List<Expression> parts, List<Expression> groupKey) {
    List<Integer> places =
        groupKey.stream()
            .flatMap(
                term ->
                    IntStream.range(0, parts.size())
                        .filter(i -> References.areAlike(parts.get(i), term))
                        .limit(1)
                        .boxed())
            .distinct()
            .toList();
    return places.size() == groupKey.size() && places.size() == parts.size() ? places : List.of();
  }

  /** Adds a relation to the branch that its ON reads, and returns whether one can take it. */
  private boolean attach(int input, JoinChain.Link next) {
    List<Expression> read = new ArrayList<>(next.earlierKey());
    read.addAll(JoinRows.references(List.of(next.residual()), other -> other != input));
    if (!parent.inputs.isEmpty() && parent.gives(read) && next.hasOneRowFor(next.ownKey())) {
      return parent.inputs.add(input);
    }
    return !children.inputs.isEmpty()
        && children.gives(read)
        && (!isOuter() || (next.kind() == JoinKind.LEFT && isMissingIfPadded(next.earlierKey())))
        && children.inputs.add(input);
  }

  /** If so, a parent without children has no partner among the children's further relations. */
  private static boolean isMissingIfPadded(List<Expression> key) {
    try {
      return Stream.of(Expression.evaluateAll(PADDED.place(key), Tuple.EMPTY))
          .anyMatch(Value::isMissing);
    } catch (TenonException failure) {
      return false;
    }
  }

  boolean isOuter() {
    return link.kind() == JoinKind.LEFT;
  }

  /** Gives each term to its branch. An outer join's ON cannot drop a parent, nor WHERE a child. */
  private Optional<GroupJoin> withConditions(Expression where) {
    List<Expression> on = Conditions.terms(link.residual());
    List<Expression> after = Conditions.terms(where);
    Map<Boolean, List<Expression>> byIsParents =
        Stream.concat(on.stream(), after.stream())
            .collect(Collectors.partitioningBy(term -> parent.gives(List.of(term))));
    List<Expression> ofParent = isOuter() ? after : requireNonNull(byIsParents.get(true));
    List<Expression> ofChildren = isOuter() ? on : requireNonNull(byIsParents.get(false));
    return parent.gives(ofParent) && children.gives(ofChildren)
        ? Optional.of(
            new GroupJoin(
                link,
                new Branch(parent.inputs, parent.key, ofParent),
                new Branch(children.inputs, children.key, ofChildren),
                keyIsParents,
                childless))
        : Optional.empty();
  }

  /** Empty if a function reads both branches, or would count a parent once for each child. */
  private Optional<GroupJoin> merging(Grouping grouping) {
    Map<Integer, Value> results = new HashMap<>();
    boolean childCanFail = children.conditions.stream().anyMatch(Conditions::canFail);
    for (int number = 0; number < grouping.aggregates().size(); number++) {
      Aggregate call = grouping.aggregates().get(number);
      if (children.gives(call)) {
        childCanFail |=
            !call.takesAnyValues()
                || Conditions.computesAnything(call.arguments())
                || Conditions.computesAnything(call.orderBy())
                || Conditions.terms(call.filter()).stream().anyMatch(Conditions::canFail);
        if (isOuter() && !noteChildless(number, call, results)) {
          return Optional.empty();
        }
      } else if (!parent.gives(call) || !call.ignoresRepeats()) {
        return Optional.empty();
      }
    }
    // A condition on the parent may be there to keep such children from becoming dead letters.
    return childCanFail && !parent.conditions.isEmpty()
        ? Optional.empty()
        : Optional.of(new GroupJoin(link, parent, children, keyIsParents, Map.copyOf(results)));
  }

  /** Merges one row of nulls. Returns false if that fails, or is null only with that row. */
  private static boolean noteChildless(int number, Aggregate call, Map<Integer, Value> results) {
    Grouping alone = PADDED.place(new Grouping(List.of(), List.of(call)));
    Group group = new Group(alone);
    try {
      Value ofNoRows = group.result(Key.of()).get(0);
      group.add(alone.contribute(Tuple.EMPTY));
      Value ofPadding = group.result(Key.of()).get(0);
      if (ofPadding.equals(ofNoRows)) {
        return true;
      }
      results.put(number, ofPadding);
      return !ofPadding.isMissing();
    } catch (TenonException failure) {
      return false;
    }
  }
}
