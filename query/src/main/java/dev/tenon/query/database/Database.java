package dev.tenon.query.database;

import dev.tenon.query.access.Right;
import dev.tenon.query.catalog.Definition;
import dev.tenon.query.catalog.StreamDefinition;
import dev.tenon.query.command.deployment.Deployment;
import dev.tenon.query.command.deployment.Freshness;
import dev.tenon.query.command.write.RecordWriter;
import dev.tenon.query.command.write.RowDeleter;
import dev.tenon.query.execution.MemoryPool;
import dev.tenon.query.execution.QueryBudget;
import dev.tenon.query.preview.Preview;
import dev.tenon.query.sql.parser.SqlParser;
import dev.tenon.query.status.StatusSnapshot;
import dev.tenon.query.warning.Warning;
import dev.tenon.rollup.api.Engine;
import dev.tenon.rollup.api.Relation;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.value.Document;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** SQL, and the relations that it defines, on top of an engine. Safe to call from any thread. */
public final class Database {
  private final Deployment deployment;
  private final QueryLimits limits;
  private final MemoryPool queryMemory;
  private volatile CompletableFuture<Void> ready;

  private Database(Deployment deployment, QueryLimits limits) {
    this.deployment = deployment;
    this.limits = limits;
    this.queryMemory = new MemoryPool(limits.memoryBytes());
    this.ready = deployment.caughtUp();
  }

  /** Blocks while it plans the stored catalog again and deploys it. */
  public static Database open(Engine engine, QueryLimits limits) {
    return new Database(Deployment.resume(engine), limits);
  }

  /**
   * The rows of a table or collection, which the caller closes. Never blocks.
   *
   * @param name in any letter case, with or without its workspace
   */
  public Relation open(String name) {
    Definition definition = deployment.catalog().get(name);
    if (definition instanceof StreamDefinition) {
      throw new TenonException(
          ErrorCode.UNKNOWN_RELATION,
          definition.name()
              + " is a stream, which stores no rows. Make a collection from it, and read that.");
    }
    Relation relation = engine().reads().open(definition.name().toString());
    if (relation == null) {
      throw new TenonException(
          ErrorCode.UNKNOWN_RELATION, definition.name() + " has just been dropped.");
    }
    return relation;
  }

  /**
   * Blocks while it runs each statement, and gives the last one's answer. Nothing runs unless all
   * can be parsed and is permitted; those before a refused one stay done.
   */
  public Result execute(Request request) {
    Session session = session(request);
    return session.runAll(session.statements(Map.of()));
  }

  /** Blocks while it works out what a script's collection would hold. Nothing is created. */
  public Document preview(String sql, Right rights, BooleanSupplier cancelled) {
    try (QueryBudget budget =
        new QueryBudget(limits.time(), limits.memoryBytes(), queryMemory, cancelled)) {
      return Preview.of(sql, rights, deployment.catalog(), engine(), budget);
    }
  }

  public Session session(Request request) {
    return new Session(new StatementRunner(deployment, limits, queryMemory, request), request);
  }

  /**
   * Runs each statement, and gives {@code receiver} its result, whose rows are closed when it
   * returns.
   */
  public void execute(Request request, Consumer<Result> receiver) {
    session(request).runEach(receiver);
  }

  /** Blocks while it looks for likely mistakes in what a script that has run has defined. */
  public List<Warning> warnings(String sql) {
    return session(Request.of(sql)).warnings(SqlParser.parseScript(sql));
  }

  /**
   * Runs the statements of a start-up script that no earlier start has run, and those that it has
   * gone back to. A SET always applies.
   *
   * @param laterSubjects the {@link #subjectsOf} the scripts that follow it, which have the last
   *     word
   * @return how many ran, not counting SETs
   */
  public int applyOnce(String sql, Set<String> laterSubjects) {
    int ran = new StartUpScript(session(Request.of(sql)), deployment).apply(sql, laterSubjects);
    if (ran > 0) {
      ready = deployment.caughtUp(); // What a start-up script makes is part of the start.
    }
    return ran;
  }

  public int applyOnce(String sql) {
    return applyOnce(sql, Set.of());
  }

  /** What a script defines or drops. */
  public static Set<String> subjectsOf(String sql) {
    return StartUpScript.subjectsOf(sql);
  }

  /**
   * Completes when a pending CREATE OR REPLACE has taken over or is held, and all that the
   * relation's inputs hold now has been merged.
   */
  public CompletableFuture<Void> awaitFresh(String name) {
    try {
      return deployment
          .freshAsOf(System.nanoTime(), deployment.catalog().get(name), limits.freshPatience())
          .copy();
    } catch (TenonException refused) {
      return CompletableFuture.failedFuture(refused);
    }
  }

  /**
   * Writes each document of a JSON message to a stream's topic, or none if any is bad.
   *
   * @return how many there were, once the broker has them
   */
  public CompletableFuture<Integer> write(String name, @Nullable String key, byte[] json) {
    return write(name, writer -> writer.addMessage(key, json));
  }

  /** Writes one object, whose fields fill the declared columns of their names, if there are any. */
  public CompletableFuture<Integer> write(String name, Document object) {
    return write(name, writer -> writer.addObject(object));
  }

  /**
   * @throws TenonException unless {@link #write} takes this name
   */
  public void requireWritable(String name) {
    var unused = new RecordWriter(deployment.catalog().get(name), engine());
  }

  private CompletableFuture<Integer> write(String name, Consumer<RecordWriter> records) {
    try {
      RecordWriter writer = new RecordWriter(deployment.catalog().get(name), engine());
      records.accept(writer);
      return writer.send();
    } catch (TenonException refused) {
      return CompletableFuture.failedFuture(refused);
    }
  }

  /**
   * For deleting a table's rows. Never blocks.
   *
   * @throws TenonException if that is no table
   */
  public RowDeleter deleter(String name) {
    return new RowDeleter(deployment.catalog().get(name), engine());
  }

  /** As {@link #awaitFresh} for a table, but while memory is full it waits only for deletes. */
  public CompletableFuture<Void> awaitDeletes(String name) {
    return new Freshness(deployment)
        .ofDeletes(deployment.catalog().get(name), limits.freshPatience());
  }

  /** Whether all that can catch up with what the inputs held at the start has done so. */
  public boolean isReady() {
    CompletableFuture<Void> caughtUp = ready;
    return caughtUp.isDone() && !caughtUp.isCompletedExceptionally();
  }

  /**
   * What is defined, and how its jobs are doing. In a cluster, blocks while it asks other nodes.
   */
  public StatusSnapshot status() {
    return deployment.status();
  }

  /** The same, but counting only what this process reads and holds. Never blocks. */
  public StatusSnapshot ownStatus() {
    return StatusSnapshot.ofThisNode(deployment.catalog(), engine());
  }

  public Engine engine() {
    return deployment.engine();
  }
}
