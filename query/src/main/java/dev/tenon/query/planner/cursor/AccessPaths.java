package dev.tenon.query.planner.cursor;

import dev.tenon.query.catalog.IndexDefinition;
import dev.tenon.query.catalog.TableDefinition;
import dev.tenon.query.plan.CursorPlan;
import dev.tenon.query.plan.References;
import dev.tenon.query.planner.index.Comparison;
import dev.tenon.query.planner.index.IndexRanges;
import dev.tenon.rollup.api.Relation;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.value.FieldName;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Connective;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.expression.InSet;
import dev.tenon.rollup.plan.Plan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses how to find a table's or collection's rows: by key, through an index, or by a scan. */
final class AccessPaths {
  /** Beyond a quarter of the rows, fetching each by its key is no quicker than a scan. */
  private static final int SCANNED_ROWS_PER_FETCH = 4;

  private static final int LEAST_KEY_LIMIT = 1_000;
  private static final int GREATEST_KEY_LIMIT = 250_000;
  private static final int LEAST_SPELLING_LIMIT = 10_000;

  private final OpenRelation.Stored source;
  private final Relation relation;

  /** The values to look for in a part of the key that equals a constant; null if any may do. */
  private interface Candidates {
    @Nullable List<Value> of(int part, Value constant);
  }

  AccessPaths(OpenRelation.Stored source) {
    this.source = source;
    this.relation = source.relation();
  }

  /** How many parts the key has. */
  int keyWidth() {
    return relation.keyColumns().size();
  }

  /** Whether {@code column}, which reads the relation's own rows, is that part of their key. */
  boolean isKeyPart(Expression column, int part) {
    if (column.equals(new Expression.Slot(DocumentRow.KEY))) {
      return source.definition() instanceof TableDefinition table
          ? table.isKeyedByRecord() && !table.mayHaveObjectKeys()
          : ((Plan.Stored) relation.job().plan()).isKeyedByShownKey();
    }
    return source.definition().showsKey()
        && column instanceof Expression.Field field
        && field.object().equals(new Expression.Slot(DocumentRow.DOCUMENT))
        && means(field.name(), relation.keyColumns().get(part));
  }

  private boolean means(FieldName name, String column) {
    return name.matches(column)
        && source.columns().find(name.toString()).orElse(column).equals(column);
  }

  /** An index on {@code level} also has every row in which {@code "level"} has a value. */
  private static Expression inTermsOf(Expression indexed, Expression condition) {
    return condition instanceof Expression.Field && References.covers(indexed, condition)
        ? indexed
        : condition.mapOperands(operand -> inTermsOf(indexed, operand));
  }

  /** A plan for at least the rows that {@code condition} holds for. */
  CursorPlan plan(Expression condition, String alias) {
    int limit =
        (int)
            Math.min(
                GREATEST_KEY_LIMIT,
                Math.max(LEAST_KEY_LIMIT, relation.size() / SCANNED_ROWS_PER_FETCH));
    List<Key> named = keysNamedBy(condition, limit, (part, value) -> List.of(value));
    List<KeySpellings> spellings =
        IntStream.range(0, keyWidth()).mapToObj(part -> KeySpellings.of(source, part)).toList();
    List<Key> spelled =
        named == null
            ? null
            : keysNamedBy(
                condition,
                Math.max(limit, LEAST_SPELLING_LIMIT),
                (part, value) -> spellings.get(part).equalTo(value));
    if (named != null && spelled != null) {
      return new CursorPlan.Fetch(relation, alias, spelled, named.size(), null);
    }
    CursorPlan best = null;
    List<String> declined = new ArrayList<>();
    for (IndexDefinition index : source.indexes()) {
      List<Relation.Range> ranges =
          IndexRanges.of(inTermsOf(index.column(), condition), index.column());
      List<Key> found = ranges == null ? null : relation.search(index.job().name(), ranges, limit);
      if (found != null) {
        best = new CursorPlan.Fetch(relation, alias, found, found.size(), index.name().toString());
        limit = found.size();
      } else if (ranges != null) {
        declined.add(index.name().toString());
      }
    }
    return best != null ? best : new CursorPlan.Scan(relation, alias, List.copyOf(declined));
  }

  /** Every combination of the values that each part may have, unless that is too many. */
  private @Nullable List<Key> keysNamedBy(Expression condition, int limit, Candidates candidates) {
    List<Key> keys = null;
    for (int part = 0; part < keyWidth(); part++) {
      Set<Key> values = valuesOf(part, condition, candidates);
      if (values == null
          || (keys != null && (long) keys.size() * values.size() > Math.max(limit, keys.size()))) {
        return null;
      }
      keys = keys == null ? List.copyOf(values) : combine(keys, values);
    }
    return keys;
  }

  private static List<Key> combine(List<Key> starts, Set<Key> ends) {
    List<Key> keys = new ArrayList<>();
    for (Key start : starts) {
      for (Key end : ends) {
        keys.add(Key.of(Stream.concat(start.parts().stream(), end.parts().stream()).toList()));
      }
    }
    return keys;
  }

  /** Null if the condition leaves that part open. */
  private @Nullable Set<Key> valuesOf(int part, Expression condition, Candidates candidates) {
    if (condition instanceof InSet in) {
      return isKeyPart(in.operand(), part) ? keysOf(part, in.members().values(), candidates) : null;
    }
    if (condition instanceof Connective connective) {
      List<Set<Key>> choices =
          connective.terms().stream()
              .map(term -> valuesOf(part, term, candidates))
              .filter(Objects::nonNull)
              .toList();
      if (!connective.decisive().isTrue()) {
        return choices.stream().min(Comparator.comparing(Set::size)).orElse(null);
      }
      return choices.size() < connective.terms().size()
          ? null
          : choices.stream()
              .flatMap(Set::stream)
              .collect(Collectors.toCollection(LinkedHashSet::new));
    }
    Comparison comparison = Comparison.of(condition);
    return comparison != null && comparison.isEquality() && isKeyPart(comparison.subject(), part)
        ? keysOf(part, List.of(comparison.constant()), candidates)
        : null;
  }

  private static @Nullable Set<Key> keysOf(
      int part, Collection<Value> constants, Candidates candidates) {
    Set<Key> keys = new LinkedHashSet<>();
    for (Value constant : constants) {
      List<Value> values = candidates.of(part, constant);
      // So many spellings would cost more than a scan.
      if (values == null || keys.size() > Math.max(GREATEST_KEY_LIMIT, constants.size())) {
        return null;
      }
      values.forEach(value -> keys.add(Key.of(value)));
    }
    return keys;
  }
}
