package dev.tenon.query.statement;

import dev.tenon.query.catalog.Catalog;
import dev.tenon.query.catalog.CollectionDefinition;
import dev.tenon.query.catalog.Definition;
import dev.tenon.query.catalog.Recipe;
import dev.tenon.query.catalog.RelationName;
import dev.tenon.query.planner.CatalogPlanner;
import dev.tenon.query.planner.CollectionPlanner;
import dev.tenon.query.planner.Wiring;
import dev.tenon.query.syntax.Statement;
import dev.tenon.rollup.engine.Engine;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** CREATE [OR REPLACE] COLLECTION. */
public final class CreateCollection {
  private final Statement.CreateCollection statement;
  private final String sql;
  private final Catalog catalog;
  private final Engine engine;
  private final boolean allowsExpiredHistory;

  private CreateCollection(
      Statement.CreateCollection statement, String sql, Catalog catalog, Engine engine) {
    this.statement = statement;
    this.sql = sql;
    this.catalog = catalog;
    this.engine = engine;
    this.allowsExpiredHistory = CollectionPlanner.allowsExpiredHistory(statement);
  }

  public static String run(
      Statement.CreateCollection statement, String sql, Deployment deployment) {
    return deployment.change(
        catalog -> new CreateCollection(statement, sql, catalog, deployment.engine()).change());
  }

  private Deployment.Change change() {
    Definition old =
        Creation.existing(
            statement.name(), Statement.Kind.COLLECTION, statement.ifExists(), catalog);
    if (old == null) {
      CollectionDefinition created =
          plan(RelationName.ofNew(statement.name()), newJobId(), newPublisherId());
      Wiring.check(created, statement, catalog);
      return finish(created, catalog.with(created), "Created collection " + created.name() + ".");
    }
    return statement.ifExists() == Statement.IfExists.KEEP
        ? Creation.unchanged(old, catalog)
        : replace((CollectionDefinition) old);
  }

  private Deployment.Change replace(CollectionDefinition old) {
    CollectionDefinition pending = catalog.replacementOf(old.name());
    CollectionDefinition next = planKeepingIds(old, pending);
    if (pending == null && next.jobs().equals(old.jobs())) {
      return Creation.unchanged(old, catalog);
    }
    Wiring.check(next, statement, catalog);
    if (next.job().equals(old.job())) {
      return finish(
          next,
          catalog.with(next),
          "Replaced collection " + old.name() + ". Its rows stay as they are.");
    }
    String building =
        "Building the new version of " + old.name() + ". It takes over once it has caught up.";
    if (pending != null && next.jobs().equals(pending.jobs())) {
      return new Deployment.Change(catalog, building);
    }
    if (!allowsExpiredHistory && (pending == null || !next.job().equals(pending.job()))) {
      History.checkComplete(next, old, engine);
    }
    return finish(next, catalog.withReplacement(next), building);
  }

  /** A job whose plan is unchanged keeps its id, and so its state. */
  private CollectionDefinition planKeepingIds(
      CollectionDefinition old, @Nullable CollectionDefinition pending) {
    long jobId = newJobId();
    long publisherId = newPublisherId();
    for (CollectionDefinition earlier : pending == null ? List.of(old) : List.of(pending, old)) {
      Recipe ids = earlier.recipe();
      CollectionDefinition alike = plan(old.name(), ids.jobId(), ids.publisherId());
      jobId = alike.job().equals(earlier.job()) ? ids.jobId() : jobId;
      publisherId =
          Objects.equals(alike.publisher(), earlier.publisher()) ? ids.publisherId() : publisherId;
    }
    return plan(old.name(), jobId, publisherId);
  }

  private Deployment.Change finish(
      CollectionDefinition collection, Catalog changed, String answer) {
    // Whatever is being built must still be able to take over.
    changed.replacements().forEach(replacement -> CatalogPlanner.promote(replacement, changed));
    Creation.createTopics(collection, engine.topics());
    return new Deployment.Change(changed, answer);
  }

  private CollectionDefinition plan(RelationName name, long jobId, long publisherId) {
    return CollectionPlanner.plan(statement, new Recipe(name, sql, jobId, publisherId), catalog);
  }

  private long newJobId() {
    return catalog.ledger().nextJobId();
  }

  private long newPublisherId() {
    return newJobId() + 1;
  }
}
