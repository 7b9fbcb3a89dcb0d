package dev.tenon.query.command;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.query.analyzer.Analyzer;
import dev.tenon.query.analyzer.Environment;
import dev.tenon.query.analyzer.Relations;
import dev.tenon.query.catalog.Catalog;
import dev.tenon.query.catalog.Definition;
import dev.tenon.query.catalog.RelationName;
import dev.tenon.query.catalog.StreamDefinition;
import dev.tenon.query.command.deployment.Deployment;
import dev.tenon.query.command.deployment.Freshness;
import dev.tenon.query.definition.ksqldb.CustomTypes;
import dev.tenon.query.dialect.ksqldb.ContinuousQueries;
import dev.tenon.query.dialect.ksqldb.KsqlDb;
import dev.tenon.query.dialect.ksqldb.PullQueries;
import dev.tenon.query.dialect.standard.StandardSql;
import dev.tenon.query.execution.Execution;
import dev.tenon.query.execution.QueryBudget;
import dev.tenon.query.explain.CursorPlanText;
import dev.tenon.query.plan.CursorPlan;
import dev.tenon.query.plan.LogicalPlan;
import dev.tenon.query.plan.Scope;
import dev.tenon.query.plan.ScopedRelation;
import dev.tenon.query.planner.continuous.ContinuousPlanner;
import dev.tenon.query.planner.continuous.ContinuousQuery;
import dev.tenon.query.planner.cursor.CursorPlanner;
import dev.tenon.query.planner.cursor.OpenRelation;
import dev.tenon.query.planner.cursor.RunningRelations;
import dev.tenon.query.sql.tree.Name;
import dev.tenon.query.sql.tree.Query;
import dev.tenon.query.sql.tree.Statement;
import dev.tenon.query.system.SystemTable;
import dev.tenon.rollup.api.Cursor;
import dev.tenon.rollup.api.Engine;
import dev.tenon.rollup.api.Fetched;
import dev.tenon.rollup.api.LeftOut;
import dev.tenon.rollup.api.Relation;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.data.value.ValueSet;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Retention;
import dev.tenon.rollup.plan.Start;
import dev.tenon.rollup.thread.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One statement that reads rows: a query, its EXPLAIN, or a DELETE of dead letters. */
public final class ReadCommand implements RunningRelations {

  /** A stream's length is not known, so joins take it to be long, and do not hold it. */
  private static final double STREAM_ROWS = 1e9;

  private static final double SYSTEM_ROWS = 1_000;
  private static final int KEY_OVERHEAD_BYTES = 48;

  private final Deployment deployment;
  private final QueryBudget budget;
  private final Environment environment;
  private final @Nullable Duration freshPatience;
  private final long askedNanos;
  private final Map<String, OpenRelation> opened = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<CursorPlan> subqueries = new ArrayList<>();
  private final LeftOut leftOut = new LeftOut();

  public record Answer(Heading heading, Cursor<Document> rows, LeftOut leftOut) {}

  public record Push(Heading heading, PushQuery updates, LeftOut leftOut) {}

  private record Planned(Heading heading, CursorPlan plan) {}

  /**
   * @param budget is closed when the statement ends, which for a query is with its rows
   * @param freshPatience null unless reads first wait for their inputs
   * @param askedNanos a fresh read sees all that was written before then
   */
  public ReadCommand(
      Deployment deployment,
      QueryBudget budget,
      Map<String, Value> parameters,
      @Nullable Duration freshPatience,
      long askedNanos) {
    this.askedNanos = askedNanos;
    this.deployment = deployment;
    this.budget = budget;
    environment = new Environment.OfRequest(parameters);
    this.freshPatience = freshPatience;
  }

  public Answer select(Query query) {
    try {
      Planned planned = plan(query);
      return new Answer(
          planned.heading(), new Execution(budget).documents(planned.plan()), leftOut);
    } catch (RuntimeException | Error failure) {
      budget.close();
      throw failure;
    }
  }

  /**
   * Starts a push query. Whatever is written after this returns reaches it.
   *
   * @param patience how long it waits for an input that has stalled
   */
  public Push push(Query query, boolean fromEarliest, Duration patience) {
    LogicalPlan.Select select = analyzePush(query);
    ContinuousQuery planned = planPush(select, Map.of());
    planned.sources().forEach(this::awaitFresh);
    if (!fromEarliest) {
      planned =
          planPush(select, LatestOffsets.ofInputs(planned.inputs(), deployment.engine().topics()));
    }
    return new Push(
        Heading.of(planned.outputs()),
        new PushQuery(
            deployment.engine().reads(), planned, limitOf(query), budget, patience, leftOut),
        leftOut);
  }

  private LogicalPlan.Select analyzePush(Query query) {
    return new Analyzer(dialects().ofPushQuery(), Relations.in(deployment.catalog()), environment)
        .analyze(ContinuousQueries.soleSelect(query, true));
  }

  private static ContinuousQuery planPush(
      LogicalPlan.Select select, Map<String, Start.Offsets> starts) {
    return new ContinuousPlanner(select, starts, true).plan(Retention.FOREVER);
  }

  private Planned plan(Query query) {
    CursorPlanner planner = new CursorPlanner(this);
    if (PullQueries.isOne(query, deployment.catalog())) {
      LogicalPlan.Select pull = PullQueries.analyze(query, dialects(), planner, environment);
      return new Planned(Heading.of(pull.projection().outputs()), planner.plan(pull));
    }
    LogicalPlan logical =
        new Analyzer(dialects().ofStandardQuery(), planner, environment).analyze(query);
    return new Planned(Heading.untyped(logical.columns().names()), planner.plan(logical));
  }

  private KsqlDb dialects() {
    return new KsqlDb(CustomTypes.resolve(deployment.catalog().metadata().types()));
  }

  private long limitOf(Query query) {
    return query.limit() == null
        ? LogicalPlan.NO_LIMIT
        : StandardSql.binder(Scope.EMPTY, environment).rowCount(query.limit());
  }

  public Report explain(Query query) {
    try (budget) {
      Report report = new Report("plan");
      if (PushQuery.isPush(query)) {
        ContinuousQuery push = planPush(analyzePush(query), Map.of());
        push.text()
            .under("Push " + String.join(", ", Heading.of(push.outputs()).names()))
            .lines()
            .forEach(report::add);
      } else {
        CursorPlanText.of(plan(query).plan(), subqueries).forEach(report::add);
      }
      return report;
    }
  }

  public String delete(Statement.Delete statement) {
    try (budget) {
      if (SystemTable.named(statement.target()) != SystemTable.DEAD_LETTERS) {
        throw new TenonException(
            ErrorCode.NOT_SUPPORTED,
            "DELETE works only on system.dead_letters. Other rows follow their inputs, so change those.",
            statement.target().position());
      }
      OpenRelation letters = open(statement.target());
      String alias = requireNonNullElse(statement.alias(), statement.target().last()).text();
      Scope scope =
          Scope.of(
              new ScopedRelation(
                  RelationName.SYSTEM_WORKSPACE, alias, 0, letters.columns(), List.of(), null));
      Expression where =
          new Analyzer(dialects().ofStandardQuery(), new CursorPlanner(this), environment)
              .binder(scope)
              .condition(statement.where());
      long count =
          Futures.join(
              deployment
                  .engine()
                  .deadLetters()
                  .delete(letter -> where.holds(SystemTable.rowOf(letter.toDocument()))));
      return "Deleted " + count + (count == 1 ? " dead letter." : " dead letters.");
    }
  }

  @Override
  public OpenRelation open(Name name) {
    return opened.computeIfAbsent(
        RelationName.of(name).toString(),
        unused -> {
          SystemTable table = SystemTable.named(name);
          return table != null ? open(table) : openDefined(name);
        });
  }

  private OpenRelation open(SystemTable table) {
    Engine engine = deployment.engine();
    if (freshPatience != null) {

      budget.waitFor(new Freshness(deployment).ofAllThatCan(freshPatience));
    }
    return new OpenRelation.Sequential(
        table.relationName(),
        table.columns(),
        null,
        () -> table.documents(deployment.catalog(), engine).map(SystemTable::rowOf),
        SYSTEM_ROWS);
  }

  private void awaitFresh(Definition definition) {
    if (freshPatience != null) {
      CompletableFuture<Void> fresh =
          definition instanceof StreamDefinition stream
              ? new Freshness(deployment).ofWriters(stream, freshPatience)
              : deployment.freshAsOf(askedNanos, definition, freshPatience);
      budget.waitFor(fresh);
      Futures.join(fresh);
    }
  }

  private OpenRelation openDefined(Name name) {
    Definition definition = deployment.catalog().get(name);

    awaitFresh(definition);
    OpenRelation source = openAsIn(deployment.catalog(), name);
    return source != null
        ? source
        : deployment.betweenChanges(catalog -> requireNonNull(openAsIn(catalog, name)));
  }

  /** Null if the engine is ahead of this catalog, as it is while a change is being committed. */
  private @Nullable OpenRelation openAsIn(Catalog catalog, Name name) {
    Engine engine = deployment.engine();
    Definition definition = catalog.get(name);
    if (definition instanceof StreamDefinition stream) {
      Input.Records records = new Input.Records(stream.name().toString(), stream.feed());
      return new OpenRelation.Sequential(
          stream.name(),
          stream.columns(),
          stream,
          () -> Fetched.accepted(engine.feeds().read(records), leftOut.reading(records.source())),
          STREAM_ROWS);
    }
    Relation relation = engine.reads().open(definition.name().toString());
    if (relation == null) {
      return null;
    }
    budget.onClose(relation::close);
    return relation.job().id() == definition.spec().jobId()
        ? new OpenRelation.Stored(definition, relation, catalog.indexesOf(definition.name()))
        : null;
  }

  @Override
  public ValueSet values(CursorPlan subquery, Expression column) {
    subqueries.add(subquery);
    return new Execution(budget).values(subquery, column);
  }

  @Override
  public void hold(List<Key> keys) {
    budget
        .account("the keys that it looks up", "Narrow its conditions.")
        .add(keys.stream().mapToLong(key -> key.bytes().length + KEY_OVERHEAD_BYTES).sum());
  }
}
