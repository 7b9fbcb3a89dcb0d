package dev.tenon.query.command.ddl;

import dev.tenon.query.catalog.Catalog;
import dev.tenon.query.catalog.CollectionDefinition;
import dev.tenon.query.catalog.Definition;
import dev.tenon.query.catalog.DefinitionSpec;
import dev.tenon.query.catalog.RelationName;
import dev.tenon.query.definition.CatalogPlanner;
import dev.tenon.query.definition.CollectionPlanner;
import dev.tenon.query.definition.LineageChecks;
import dev.tenon.query.definition.option.Option;
import dev.tenon.query.sql.tree.Statement;
import dev.tenon.query.upgrade.Format1Rebuilds;
import dev.tenon.rollup.api.Engine;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** CREATE [OR REPLACE] COLLECTION. */
public final class CreateCollection implements Creation {
  private final Statement.CreateCollection statement;
  private final String sql;
  private final Catalog catalog;
  private final Engine engine;

  public CreateCollection(
      Statement.CreateCollection statement, String sql, Catalog catalog, Engine engine) {
    this.statement = statement;
    this.sql = sql;
    this.catalog = catalog;
    this.engine = engine;
  }

  @Override
  public Target target() {
    return new Target(statement.name(), Statement.Kind.COLLECTION, statement.ifExists());
  }

  @Override
  public @Nullable Proposal plan(@Nullable Definition old) {
    if (old != null) {
      return replace((CollectionDefinition) old);
    }
    CollectionDefinition created =
        define(RelationName.ofNew(statement.name()), newJobId(), newPublisherId());
    LineageChecks.check(created, statement, catalog);
    return propose(created, catalog.with(created), Proposal.messageFor(created, null));
  }

  private @Nullable Proposal replace(CollectionDefinition old) {
    CollectionDefinition pending = catalog.replacementOf(old.name());
    boolean isReplacing = pending != null;
    CollectionDefinition next = planKeepingIds(old, pending);
    if (catalog.holdOn(old.name()) != null && !Option.ALLOW_REFUSED_RECORDS.isSetIn(next)) {
      // Its inputs may have been put right, so a version that is held is built and judged anew.
      pending = null;
      next = planKeepingIds(old, null);
    }
    if (!isReplacing && next.jobs().equals(old.jobs())) {
      return null;
    }
    LineageChecks.check(next, statement, catalog);
    if (next.job().equals(old.job())) {
      return propose(
          next,
          catalog.with(next),
          "Replaced collection " + old.name() + ". Its rows stay as they are.");
    }
    String building =
        "Building the new version of " + old.name() + ". It takes over once it has caught up.";
    if (pending == null || !next.job().equals(pending.job())) {
      ExpiredHistoryCheck.checkComplete(next, old, catalog, engine);
    }
    if (statement.ifExists() == Statement.IfExists.RESTORE && engine.cluster() != null) {
      return recreate(old);
    }
    return propose(next, catalog.withReplacement(next).withHold(next, null), building);
  }

  /** A cluster has no standbys, so its script went forward by DROP and CREATE, and goes back so. */
  private Proposal recreate(CollectionDefinition old) {
    Drop.checkUnused(old.name(), statement.name().position(), catalog);
    CollectionDefinition again = define(old.name(), newJobId(), newPublisherId());
    return propose(again, catalog.with(again), "Created collection " + old.name() + " again.");
  }

  /** A job whose plan is unchanged keeps its id, and so its state. */
  private CollectionDefinition planKeepingIds(
      CollectionDefinition old, @Nullable CollectionDefinition pending) {
    long jobId = newJobId();
    long publisherId = newPublisherId();
    int edition = DefinitionSpec.CURRENT_EDITION;
    // Repeating the statement must not give up the rebuild that follows an upgrade.
    List<CollectionDefinition> leastPreferredFirst =
        pending == null
            ? List.of(old)
            : Format1Rebuilds.made(pending) ? List.of(old, pending) : List.of(pending, old);
    for (CollectionDefinition earlier : leastPreferredFirst) {
      DefinitionSpec ids = earlier.spec();
      CollectionDefinition alike = define(old.name(), ids.jobId(), ids.publisherId());
      if (alike.job().equals(earlier.job())) {
        jobId = ids.jobId();
        edition = DefinitionSpec.CURRENT_EDITION;
      } else if (isAlikeWithoutGroupJoins(alike, earlier)) {
        jobId = ids.jobId();
        edition = DefinitionSpec.EDITION_WITHOUT_GROUP_JOINS;
      }
      publisherId =
          Objects.equals(alike.publisher(), earlier.publisher()) ? ids.publisherId() : publisherId;
    }
    boolean goesBack = statement.ifExists() == Statement.IfExists.RESTORE;
    DefinitionSpec spec =
        new DefinitionSpec(
                old.name(),
                sql,
                jobId,
                publisherId,
                goesBack ? DefinitionSpec.Settled.ROLLED_BACK : DefinitionSpec.Settled.NOTHING)
            .withEdition(edition);
    return CollectionPlanner.plan(
        statement, jobId == old.spec().jobId() ? spec.withStateOf(old.spec()) : spec, catalog);
  }

  /** A better plan alone is no reason to rebuild, which a cluster would have to refuse. */
  private boolean isAlikeWithoutGroupJoins(
      CollectionDefinition next, CollectionDefinition earlier) {
    DefinitionSpec spec = next.spec().withEdition(DefinitionSpec.EDITION_WITHOUT_GROUP_JOINS);
    return !earlier.spec().hasGroupJoins()
        && CollectionPlanner.plan(statement, spec, catalog).job().equals(earlier.job());
  }

  private Proposal propose(CollectionDefinition collection, Catalog changed, String message) {
    // Whatever is being built must still be able to take over.
    changed.replacements().forEach(replacement -> CatalogPlanner.promote(replacement, changed));
    return new Proposal(collection, changed, message);
  }

  private CollectionDefinition define(RelationName name, long jobId, long publisherId) {
    return CollectionPlanner.plan(
        statement, new DefinitionSpec(name, sql, jobId, publisherId), catalog);
  }

  private long newJobId() {
    return catalog.metadata().nextJobId();
  }

  private long newPublisherId() {
    return newJobId() + 1;
  }
}
