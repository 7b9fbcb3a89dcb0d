package dev.tenon.query.command.deployment;

import static java.util.Objects.requireNonNull;

import dev.tenon.query.catalog.Catalog;
import dev.tenon.query.catalog.CollectionDefinition;
import dev.tenon.query.catalog.Definition;
import dev.tenon.query.catalog.Lineage;
import dev.tenon.query.catalog.RelationName;
import dev.tenon.query.catalog.ScriptReceipt;
import dev.tenon.query.catalog.StoredCatalog;
import dev.tenon.query.definition.CatalogLoader;
import dev.tenon.query.definition.CatalogPlanner;
import dev.tenon.query.definition.option.Option;
import dev.tenon.query.status.StatusSnapshot;
import dev.tenon.query.upgrade.Format1Catalog;
import dev.tenon.query.upgrade.Format1Rebuilds;
import dev.tenon.rollup.api.Cluster;
import dev.tenon.rollup.api.Engine;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.thread.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The catalog that is running. Reading it takes no lock; changes take turns, and are durable. */
public final class Deployment {
  private static final Logger LOG = LoggerFactory.getLogger(Deployment.class);

  /** In a cluster, each loss means that another node's statement has got through. */
  private static final int MOST_ATTEMPTS = 20;

  private static final Duration OLD_VERSION_PATIENCE = Duration.ofSeconds(30);

  private final Engine engine;
  private final CatchUpWaiter catchingUp;

  /** By the standby's job id. Each completes when that job takes over, is held or is given up. */
  private final Map<Long, CompletableFuture<Void>> takeovers = new ConcurrentHashMap<>();

  private final FreshRounds<FreshRead> freshRounds =
      new FreshRounds<>(
          read -> new Freshness(this).of(List.of(read.name()), read.patience()),
          System::nanoTime,
          CompletableFuture.delayedExecutor(
              FreshRounds.LONGEST_DELAY.toNanos(), TimeUnit.NANOSECONDS, Runnable::run));

  private volatile Catalog catalog = Catalog.EMPTY;

  /** Goes into the next commit, so that a statement and its receipt are stored together. */
  private @Nullable ScriptReceipt receipt;

  private long followedVersion;

  /** The job tells a relation from an earlier one of its name, whose rounds say nothing of it. */
  private record FreshRead(RelationName name, long jobId, Duration patience) {}

  private Deployment(Engine engine) {
    this.engine = engine;
    this.catchingUp = new CatchUpWaiter(engine.progress()::awaitFresh);
  }

  /**
   * As {@link Freshness#of}, for all that the relation's inputs held at that {@link
   * System#nanoTime}. Reads share the future, so none may complete it.
   */
  public CompletableFuture<Void> freshAsOf(
      long askedNanos, Definition relation, Duration patience) {
    return freshRounds.after(
        new FreshRead(relation.name(), relation.spec().jobId(), patience), askedNanos);
  }

  /** Plans the stored catalog again, and runs it. */
  public static Deployment resume(Engine engine) {
    Deployment deployment = new Deployment(engine);
    Cluster cluster = engine.cluster();
    if (cluster == null) {
      Catalog stored = deployment.load(engine.deployments().storedCatalog());
      deployment.commit(Format1Rebuilds.startNext(stored));
      stored.metadata().holds().values().forEach(reason -> LOG.error("{}", reason));
    } else {
      deployment.follow(cluster);
      cluster.onCatalogChange(() -> deployment.follow(cluster));
    }
    return deployment;
  }

  /** Takes up what other nodes have changed. */
  private synchronized void follow(Cluster cluster) {
    Cluster.Catalog latest = cluster.catalog();
    if (latest.version() > followedVersion) {
      Catalog planned = load(latest.document());
      cluster.run(latest, planned.jobs(), planned.stoppedJobIds());
      catalog = planned;
      followedVersion = latest.version();
    }
  }

  private Catalog load(Document stored) {
    Catalog loaded = CatalogLoader.load(StoredCatalog.read(Format1Catalog.convert(stored)));
    loaded.stopped().stream()
        .filter(stopped -> catalog.findStopped(stopped.name()) == null)
        .forEach(stopped -> LOG.error("{}", stopped.reason()));
    return loaded;
  }

  public Catalog catalog() {
    return catalog;
  }

  /** In a cluster, blocks while it asks the other nodes. */
  public StatusSnapshot status() {
    return StatusSnapshot.of(catalog, engine);
  }

  public Engine engine() {
    return engine;
  }

  /** Runs {@code read} while the engine runs exactly the catalog that it is given. */
  public synchronized <T> T betweenChanges(Function<Catalog, T> read) {
    return read.apply(catalog);
  }

  /** Asks {@code statement} for a change while no other can be made, and makes it. */
  public CatalogChange change(Function<Catalog, CatalogChange> statement) {
    Cluster cluster = engine.cluster();
    if (cluster == null) {
      return attempt(statement);
    }
    CatalogChange change = contend(statement, cluster);
    awaitAgreement();
    return change;
  }

  /**
   * Never under the lock: another node may be waiting likewise for this one, which needs the lock
   * to follow its change. {@link #once} holds the lock throughout, and waits afterwards.
   */
  private void awaitAgreement() {
    Cluster cluster = engine.cluster();
    if (cluster != null && !Thread.holdsLock(this)) {
      cluster.awaitAgreement();
    }
  }

  /** A statement that another node's gets ahead of is planned again, on top of that. */
  private synchronized CatalogChange contend(
      Function<Catalog, CatalogChange> statement, Cluster cluster) {
    for (int attempts = 1; ; attempts++) {
      boolean hadReceipt = holdsReceipt();
      cluster.readCatalog();
      follow(cluster);
      if (holdsReceipt() && !hadReceipt) {
        return new CatalogChange(catalog, "Another node has run this statement.");
      }
      try {
        return attempt(statement);
      } catch (TenonException failure) {
        if (failure.code() != ErrorCode.CATALOG_CHANGED || attempts == MOST_ATTEMPTS) {
          throw failure;
        }
      }
    }
  }

  private boolean holdsReceipt() {
    return receipt != null && receipt.isIn(catalog.metadata());
  }

  private synchronized CatalogChange attempt(Function<Catalog, CatalogChange> statement) {
    CatalogChange change = statement.apply(catalog);
    if (change.catalog().equals(catalog)) {
      return change;
    }
    String warning =
        PendingOutput.publish(catalog, change.catalog(), change.forced(), engine.progress());
    commit(CatalogLoader.resumeStopped(change.catalog()));
    return new CatalogChange(change.catalog(), change.answer() + warning, change.queryId());
  }

  /**
   * Runs {@code statement} unless it has run under this receipt before, and says whether it did.
   */
  public boolean once(ScriptReceipt newReceipt, Runnable statement) {
    boolean ran = runWithReceipt(newReceipt, statement);
    if (ran) {
      awaitAgreement();
    }
    return ran;
  }

  private synchronized boolean runWithReceipt(ScriptReceipt newReceipt, Runnable statement) {
    if (newReceipt.isIn(catalog.metadata())) {
      return false;
    }
    receipt = newReceipt;
    try {
      statement.run();
      if (!holdsReceipt()) {
        var unused =
            change(now -> new CatalogChange(now.with(now.metadata().withReceipt(newReceipt)), ""));
      }
      return true;
    } finally {
      receipt = null;
    }
  }

  /**
   * Takes up what other nodes have changed, and stores {@code found} without the receipt of the
   * statement that is running.
   */
  public synchronized void note(@Nullable ScriptReceipt found) {
    withoutReceipt(
        () -> {
          var unused =
              change(
                  now ->
                      new CatalogChange(
                          found == null || found.isIn(now.metadata())
                              ? now
                              : now.with(now.metadata().withReceipt(found)),
                          ""));
        });
  }

  /** Within {@link #once}, for a change that only prepares the one that counts. */
  public synchronized void withoutReceipt(Runnable change) {
    ScriptReceipt pending = receipt;
    receipt = null;
    try {
      change.run();
    } finally {
      receipt = pending;
    }
  }

  private synchronized void commit(Catalog changed) {
    Catalog next =
        receipt == null ? changed : changed.with(changed.metadata().withReceipt(receipt));
    Futures.join(
        engine
            .deployments()
            .deploy(StoredCatalog.of(next).toDocument(), next.jobs(), next.stoppedJobIds()));
    List<CollectionDefinition> started = new ArrayList<>();
    List<CollectionDefinition> building =
        next.replacements().stream().filter(it -> next.holdOn(it.name()) == null).toList();
    for (CollectionDefinition replacement : building) {
      if (takeovers.putIfAbsent(replacement.job().id(), new CompletableFuture<>()) == null) {
        started.add(replacement);
      }
    }
    catalog = next;
    started.forEach(replacement -> promoteOnceCaughtUp(replacement.name(), replacement.job().id()));
    Set<Long> standbys = building.stream().map(it -> it.job().id()).collect(Collectors.toSet());
    for (Long jobId : List.copyOf(takeovers.keySet())) {
      if (!standbys.contains(jobId)) {
        requireNonNull(takeovers.remove(jobId)).complete(null);
      }
    }
  }

  private void promoteOnceCaughtUp(RelationName name, long jobId) {
    CompletableFuture<Void> unused =
        catchingUp.then(
            () -> takeovers.containsKey(jobId) ? List.of(jobId) : List.of(),
            () -> settle(name, jobId, refusalsOf(name, jobId)));
  }

  private @Nullable String refusalsOf(RelationName name, long jobId) {
    Definition old = catalog.find(name);
    if (old == null
        || !isSubjectToHold(catalog.replacementOf(name))
        || engine.deployments().excessRefusals(jobId) == null) {
      return null;
    }
    // The old version may have yet to meet those records. If it is stuck, that changes nothing.
    engine
        .progress()
        .awaitFresh(List.of(old.spec().jobId()), OLD_VERSION_PATIENCE)
        .exceptionally(behind -> null)
        .join();
    return engine.deployments().excessRefusals(jobId);
  }

  private static boolean isSubjectToHold(@Nullable CollectionDefinition replacement) {
    return replacement != null
        && !Format1Rebuilds.made(replacement)
        && !replacement.spec().settled().rolledBack()
        && !Option.ALLOW_REFUSED_RECORDS.isSetIn(replacement);
  }

  private synchronized void settle(RelationName name, long jobId, @Nullable String refusals) {
    CollectionDefinition replacement = catalog.replacementOf(name);
    if (replacement == null || replacement.job().id() != jobId) {
      return;
    }
    if (refusals == null || !isSubjectToHold(replacement)) {
      commit(promotedOrGivenUp(replacement));
      return;
    }
    String reason =
        ("The new version of %s is held, and the old one goes on serving. %s To replace it, run a corrected statement."
                + " To force it, run the same one WITH (ALLOW_REFUSED_RECORDS=true). To abandon it, run the old one with OR REPLACE.")
            .formatted(name, refusals);
    commit(catalog.withHold(replacement, reason));
    LOG.error("{}", reason);
  }

  private Catalog promotedOrGivenUp(CollectionDefinition replacement) {
    try {
      Catalog promoted = CatalogPlanner.promote(replacement, catalog);
      PendingOutput.publishAtTakeover(catalog, promoted, engine.progress());
      LOG.info("The new version of {} has caught up and takes over.", replacement.name());
      return Format1Rebuilds.startNext(promoted);
    } catch (TenonException unsuitable) {
      LOG.error("{} keeps its old version. {}", replacement.name(), unsuitable.getMessage());
      return catalog.with(requireNonNull(catalog.find(replacement.name())));
    }
  }

  /** Completes when the standby has taken over, is held or has been given up. */
  CompletableFuture<Void> takeover(CollectionDefinition replacement) {
    return takeovers
        .getOrDefault(replacement.job().id(), CompletableFuture.completedFuture(null))
        .copy();
  }

  /**
   * Completes when the jobs that run now have merged what their inputs hold now, however long that
   * takes. It does not wait for what has stopped.
   */
  public CompletableFuture<Void> caughtUp() {
    List<Long> now =
        catalog.definitions().stream().flatMap(it -> it.jobs().stream()).map(Job::id).toList();
    return new CatchUpWaiter(engine.progress()::awaitReady).then(() -> now, () -> {});
  }

  public List<Long> activeJobIds() {
    return unpaused().stream().flatMap(it -> it.jobs().stream()).map(Job::id).toList();
  }

  /** The definitions that can catch up, since no paused query feeds them. */
  public List<Definition> unpaused() {
    Catalog now = catalog;
    return now.definitions().stream().filter(it -> !Lineage.isBehindPause(it, now)).toList();
  }
}
