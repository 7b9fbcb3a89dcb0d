package dev.tenon.query.planner.collection;

import static dev.tenon.query.planner.collection.ChainJoins.concat;

import dev.tenon.query.catalog.DefinitionSpec;
import dev.tenon.query.explain.ExpressionText;
import dev.tenon.query.explain.PlanText;
import dev.tenon.query.explain.SelectText;
import dev.tenon.query.plan.Conditions;
import dev.tenon.query.plan.LogicalPlan;
import dev.tenon.query.plan.References;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.value.FieldName;
import dev.tenon.rollup.expression.Connective;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.expression.MakeObject;
import dev.tenon.rollup.merge.Grouping;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.plan.Provenance;
import dev.tenon.rollup.plan.Retention;
import dev.tenon.rollup.plan.RowView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Lowers a SELECT over a chain of joins. */
public final class ChainPlanner {
  private final String name;
  private final LogicalPlan.Select select;
  private final JoinChain chain;
  private final ChainKey key;
  private final MakeObject row;
  private final SelectText clauses;
  private final ExpressionText text;
  private final ChainJoins joins;
  private final boolean hasGroupJoins;

  private ChainPlanner(DefinitionSpec spec, LogicalPlan.Select select) {
    name = spec.name().toString();
    this.select = select;
    chain = JoinChain.of(select.from());
    key = new ChainKey(chain, spec.tellsNullRowsApart());
    row = select.row();
    clauses = new SelectText(select);
    text = clauses.rows();
    joins = new ChainJoins(chain, key, text);
    hasGroupJoins = spec.hasGroupJoins();
  }

  public static CollectionPlan plan(DefinitionSpec spec, LogicalPlan.Select select) {
    return new ChainPlanner(spec, select).choose();
  }

  private CollectionPlan choose() {
    LogicalPlan.GroupBy groupBy = select.groupBy();
    if (groupBy != null) {
      if (!hasGroupJoins) {
        return grouped(groupBy);
      }
      return GroupJoin.find(chain, select.where(), groupBy.grouping())
          .map(join -> groupJoined(groupBy, join))
          .orElseGet(() -> grouped(groupBy));
    }
    // A merge has no record to blame, so what can fail must be computed from rows that leave it.
    boolean canFail =
        Conditions.terms(select.where()).stream().anyMatch(Conditions::canFail)
            || Conditions.computesAnything(row.operands());
    return key.lastOnFirstKey() == chain.last() && !canFail ? merged() : kept();
  }

  private CollectionPlan merged() {
    JoinRows rows =
        SameKeyMerge.stored(
            chain, key, select, "Merge into " + name + " by " + text.of(key.values()));
    return planned(
        (Plan.Stored) rows.plan(), key.isShownIn(select.projection()), detailed(rows.text()));
  }

  private CollectionPlan kept() {
    Set<Integer> required = chain.required(chain.last());
    List<Expression> conditions = new ArrayList<>();

    for (int input : new TreeSet<>(required)) {
      conditions.add(Conditions.hasValue(chain.links().get(input).slot(DocumentRow.ORIGIN)));
    }
    conditions.add(select.where());
    Expression where = Connective.and(List.copyOf(conditions));
    List<String> names = key.names(select.projection());
    Expression shownKey = shownKey(names);
    JoinRows rows =
        new ChainJoins(chain.keepingMisses(), key, text)
            .join(
                joins.allInputs(), concat(List.of(shownKey, where, row, origins()), key.stored()));
    Plan.Stored plan =
        new Plan.Latest(
            rows.plan(),
            rows.place(key.stored()),
            Retention.FOREVER,
            new RowView(
                names,
                required,
                rows.place(where),
                rows.place(row),
                rows.place(shownKey),
                provenance(rows.place(origins()), JoinChain::inputsOf)));
    return planned(
        plan,
        key.isShownIn(select.projection()),
        detailed(rows.text().under(SelectText.keep(name, names))).with(hiddenWithout()));
  }

  private Expression shownKey(List<String> names) {
    List<Expression> parts = key.values();
    return parts.size() == 1
        ? parts.get(0)
        : new MakeObject(
            IntStream.range(0, parts.size())
                .<MakeObject.Part>mapToObj(
                    part -> new MakeObject.Named(FieldName.of(names.get(part)), parts.get(part)))
                .toList());
  }

  private CollectionPlan grouped(LogicalPlan.GroupBy groupBy) {
    Grouping grouping = groupBy.grouping();
    JoinRows rows =
        joins.join(joins.allInputs(), concat(List.of(select.where(), origins()), select.uses()));
    return merging(
        select.where().equals(Expression.Constant.TRUE)
            ? rows.plan()
            : new Plan.Filter(rows.plan(), rows.place(select.where())),
        rows.place(grouping),
        view(groupBy, Set.of(), Expression.Slot::new, rows.place(origins())),
        detailed(rows.text().under(clauses.merge(name, grouping))));
  }

  private CollectionPlan groupJoined(LogicalPlan.GroupBy groupBy, GroupJoin join) {
    GroupJoinMerge merge = new GroupJoinMerge(joins, join, groupBy.grouping());
    return merging(
        merge.input(),
        merge.grouping(),
        view(groupBy, chain.required(chain.last()), merge::result, merge.origins()),
        detailed(merge.describe(clauses.merge(name, groupBy.grouping()))).with(hiddenWithout()));
  }

  private CollectionPlan merging(Plan input, Grouping grouping, RowView view, PlanText described) {
    return planned(
        new Plan.Aggregation(
            input, grouping, Set.copyOf(joins.allInputs()), Retention.FOREVER, view),
        select.showsGroupKey(),
        described);
  }

  /**
   * @param result what stands for each slot of a group's result
   */
  private RowView view(
      LogicalPlan.GroupBy groupBy,
      Set<Integer> required,
      IntFunction<Expression> result,
      Expression origins) {
    Grouping grouping = groupBy.grouping();
    // For each slot of a group's result, the value that it is computed from.
    List<Expression> sources =
        concat(
            grouping.keys(),
            grouping.aggregates().stream().map(call -> call.arguments().get(0)).toList());
    return new RowView(
        groupBy.keyColumns(),
        required,
        References.move(groupBy.having(), result),
        row.mapOperands(column -> References.move(column, result)),
        null,
        provenance(origins, column -> JoinChain.inputsOf(References.move(column, sources::get))));
  }

  private List<String> hiddenWithout() {
    List<String> sources =
        chain.required(chain.last()).stream()
            .sorted()
            .map(input -> chain.links().get(input).source())
            .toList();
    return sources.isEmpty()
        ? List.of()
        : List.of("hidden without " + String.join(" or ", sources));
  }

  private Expression origins() {
    return joins.origins(joins.allInputs());
  }

  private Provenance provenance(
      Expression origins, Function<Expression, Set<Integer>> inputsOfColumn) {
    Map<String, String> columns = new LinkedHashMap<>();
    for (MakeObject.Part part : row.parts()) {
      Set<Integer> inputs = inputsOfColumn.apply(part.value());
      if (part instanceof MakeObject.Named named && inputs.size() == 1) {
        columns.put(named.name().toString(), chain.links().get(inputs.iterator().next()).source());
      }
    }
    return new Provenance(origins, Collections.unmodifiableMap(columns));
  }

  private PlanText detailed(PlanText step) {
    return step.with(clauses.columns()).with(clauses.where()).with(clauses.having());
  }

  private CollectionPlan planned(Plan.Stored plan, boolean showsKey, PlanText described) {
    return new CollectionPlan(
        chain.links().stream().map(link -> link.definition().name()).distinct().toList(),
        chain.links().stream().map(JoinChain.Link::input).toList(),
        showsKey,
        select.groupBy() == null && key.repeatsNull(),
        plan,
        described);
  }
}
