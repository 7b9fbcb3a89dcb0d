package dev.tenon.query.database;

import dev.tenon.query.access.TopicRights;
import dev.tenon.query.analyzer.Environment;
import dev.tenon.query.catalog.Catalog;
import dev.tenon.query.catalog.Definition;
import dev.tenon.query.catalog.FedDefinition;
import dev.tenon.query.catalog.RelationName;
import dev.tenon.query.command.Explain;
import dev.tenon.query.command.PushQuery;
import dev.tenon.query.command.ReadCommand;
import dev.tenon.query.command.Report;
import dev.tenon.query.command.control.Maintenance;
import dev.tenon.query.command.control.QueryControl;
import dev.tenon.query.command.ddl.CreateCollection;
import dev.tenon.query.command.ddl.CreateFlow;
import dev.tenon.query.command.ddl.CreateIndex;
import dev.tenon.query.command.ddl.CreateInput;
import dev.tenon.query.command.ddl.Creation;
import dev.tenon.query.command.ddl.Drop;
import dev.tenon.query.command.ddl.WorkspaceStatements;
import dev.tenon.query.command.deployment.Deployment;
import dev.tenon.query.command.deployment.Freshness;
import dev.tenon.query.command.ksqldb.CreateDeclared;
import dev.tenon.query.command.ksqldb.CreateQuery;
import dev.tenon.query.command.ksqldb.TypeStatements;
import dev.tenon.query.command.lenses.CreateTopic;
import dev.tenon.query.command.lenses.InsertProcessor;
import dev.tenon.query.command.show.Describe;
import dev.tenon.query.command.show.FunctionReports;
import dev.tenon.query.command.show.Show;
import dev.tenon.query.command.write.Insert;
import dev.tenon.query.definition.ksqldb.InferredColumns;
import dev.tenon.query.definition.lenses.LensesPlanner;
import dev.tenon.query.dialect.lenses.Preamble;
import dev.tenon.query.execution.MemoryPool;
import dev.tenon.query.execution.QueryBudget;
import dev.tenon.query.print.PrintQuery;
import dev.tenon.query.sql.tree.ParsedStatement;
import dev.tenon.query.sql.tree.Query;
import dev.tenon.query.sql.tree.Statement;
import dev.tenon.query.system.SystemTable;
import dev.tenon.query.warning.Warning;
import dev.tenon.query.warning.Warnings;
import dev.tenon.rollup.api.Engine;
import dev.tenon.rollup.api.LeftOut;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.thread.Futures;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs the statements of one request, each with the settings that the earlier ones left. */
final class StatementRunner {
  private static final String NO_EFFECT = " is accepted, and has no effect in Tenon.";

  private final Deployment deployment;
  private final QueryLimits serverLimits;
  private final MemoryPool queryMemory;
  private final Request request;
  private final SessionSettings initial;
  private SessionSettings settings;
  private Preamble preamble = Preamble.EMPTY;

  /**
   * A fresh read sees all that came before the request, and all that its earlier statements did.
   */
  private long askedNanos;

  StatementRunner(
      Deployment deployment, QueryLimits limits, MemoryPool queryMemory, Request request) {
    this.queryMemory = queryMemory;
    this.deployment = deployment;
    this.serverLimits = limits;
    this.request = request;
    this.initial = new SessionSettings(request.fresh(), limits, false);
    this.settings = initial;
    askedNanos = request.arrivedNanos();
  }

  Result run(ParsedStatement parsed) {
    try {
      if (request.cancelled().getAsBoolean()) {
        throw new TenonException(
            ErrorCode.INVALID_REQUEST, "The request was cancelled before this statement.");
      }
      if (parsed.statement() instanceof Statement.Select select) {
        return select(select.query());
      } else if (parsed.statement() instanceof Statement.Print print) {
        TopicRights.require(request.rights(), print.topic(), deployment.catalog().topics());
        return new Result.Push(
            PrintQuery.HEADING,
            PrintQuery.start(print, deployment.engine(), budget()),
            new LeftOut());
      }
      Function<Catalog, Creation> creation = creationOf(parsed.statement(), parsed.text());
      if (creation != null) {
        CreateFlow.Outcome created = CreateFlow.run(deployment, creation);
        return new Result.Message(created.message(), created.queryId(), created.building());
      }
      if (Preamble.takes(parsed.statement())) {
        Preamble longer = preamble.with(parsed, deployment.catalog());
        LensesPlanner.defaults(longer);
        preamble = longer;
        return new Result.Message("That holds for the rest of this script.");
      }
      Report report = report(parsed.statement());
      return report != null
          ? new Result.Rows(report.columns(), report.rows())
          : new Result.Message(execute(parsed.statement()));
    } catch (TenonException refused) {
      throw refused.at(parsed.statement().position());
    } finally {
      if (!(parsed.statement() instanceof Statement.Setting)) {
        askedNanos = System.nanoTime();
      }
    }
  }

  List<Warning> warnings(List<ParsedStatement> statements) {
    try (QueryBudget budget = budget()) {
      return Warnings.about(statements, deployment, budget);
    }
  }

  private Result select(Query query) {
    if (PushQuery.isPush(query)) {
      ReadCommand.Push push =
          readCommand().push(query, settings.fromEarliest(), settings.limits().freshPatience());
      return new Result.Push(push.heading(), push.updates(), push.leftOut());
    }
    ReadCommand.Answer answer = readCommand().select(query);
    return new Result.Rows(answer.heading(), answer.rows(), answer.leftOut());
  }

  private QueryBudget budget() {
    QueryLimits limits = settings.limits();
    return new QueryBudget(limits.time(), limits.memoryBytes(), queryMemory, request.cancelled());
  }

  private ReadCommand readCommand() {
    return new ReadCommand(
        deployment,
        budget(),
        request.parameters(),
        settings.fresh() ? settings.limits().freshPatience() : null,
        askedNanos);
  }

  /** The answer, if the statement only asks about the catalog. */
  private @Nullable Report report(Statement statement) {
    if (statement instanceof Statement.Show show) {
      if (show.extended() || Show.hasFigures(show.listing())) {
        catchUpIfFresh();
      }
      return Show.run(show, settings.shown(), deployment);
    } else if (statement instanceof Statement.ShowVariables show) {
      return Show.pairs("value", show.variables());
    } else if (statement instanceof Statement.Describe describe) {
      return describe(describe);
    } else if (statement instanceof Statement.DescribeFunction describe) {
      return FunctionReports.describe(describe.name());
    } else if (statement instanceof Statement.ExplainCollection explain) {
      return Explain.run(explain.name(), deployment.catalog());
    } else if (statement instanceof Statement.Explain explain) {
      return explain(explain.subject());
    }
    return null;
  }

  private Report describe(Statement.Describe describe) {
    SystemTable table = SystemTable.named(describe.name());
    if (table != null) {
      return Describe.run(table, deployment);
    }
    Definition definition = deployment.catalog().get(describe.name());
    if (definition instanceof FedDefinition fed && fed.feed().schema() != null) {
      if (describe.extended()) {
        catchUpIfFresh();
      }
      return Describe.declared(
          List.of(deployment.status().statusOf(definition)), describe.extended());
    }
    if (settings.fresh()) {
      Futures.join(deployment.freshAsOf(askedNanos, definition, settings.limits().freshPatience()));
    }
    // A replacement may have taken over during the wait.
    return Describe.run(deployment.catalog().get(describe.name()), deployment.engine());
  }

  private @Nullable Report explain(Statement subject) {
    if (subject instanceof Statement.Persistent query) {
      return Explain.run(query, deployment.catalog());
    } else if (subject instanceof Statement.CreateCollection create) {
      return Explain.run(create, deployment.catalog());
    }
    return subject instanceof Statement.Select select
        ? readCommand().explain(select.query())
        : null;
  }

  /** Null unless the statement creates a stream, table, collection, index or persistent query. */
  private @Nullable Function<Catalog, Creation> creationOf(Statement statement, String sql) {
    Engine engine = deployment.engine();
    if (statement instanceof Statement.CreateInput create) {
      return catalog -> inputCreation(create, sql, catalog);
    } else if (statement instanceof Statement.CreateCollection create) {
      return catalog -> new CreateCollection(create, sql, catalog, engine);
    } else if (statement instanceof Statement.CreateIndex create) {
      return catalog -> new CreateIndex(create, sql, catalog);
    } else if (statement instanceof Statement.CreateDeclared create) {
      return catalog -> new CreateDeclared(create, sql, catalog, engine);
    } else if (statement instanceof Statement.Alter alter) {
      return catalog -> CreateDeclared.of(alter, catalog, engine);
    } else if (statement instanceof Statement.Persistent query) {
      return catalog -> new CreateQuery(query, sql, settings.fromEarliest(), catalog, engine);
    } else if (statement instanceof Statement.CreateTopic create) {
      return catalog -> new CreateTopic(create, sql, catalog);
    } else if (statement instanceof Statement.Processor insert) {
      return catalog -> new InsertProcessor(insert, sql, preamble, catalog, engine.topics());
    }
    return null;
  }

  /**
   * An input in a registry's format takes its columns from there, unless it replaces a schemaless
   * one.
   */
  private Creation inputCreation(Statement.CreateInput create, String sql, Catalog catalog) {
    Statement.CreateDeclared declared = InferredColumns.asDeclared(create);
    Definition old = catalog.find(RelationName.of(create.name()));
    return declared == null || (old instanceof FedDefinition fed && fed.feed().schema() == null)
        ? new CreateInput(create, sql, catalog, deployment.engine())
        : new CreateDeclared(declared, sql, catalog, deployment.engine());
  }

  private String execute(Statement statement) {
    if (statement instanceof Statement.CreateType create) {
      return TypeStatements.create(create, deployment);
    } else if (statement instanceof Statement.Delete delete) {
      return readCommand().delete(delete);
    } else if (statement instanceof Statement.CreateWorkspace create) {
      return WorkspaceStatements.create(create, deployment);
    } else if (statement instanceof Statement.Drop drop) {
      return switch (drop.kind()) {
        case WORKSPACE -> WorkspaceStatements.drop(drop, deployment);
        case TYPE -> TypeStatements.drop(drop, deployment);
        default -> Drop.run(drop, deployment);
      };
    } else if (statement instanceof Statement.Insert insert) {
      return Insert.run(insert, new Environment.OfRequest(request.parameters()), deployment);
    } else if (statement instanceof Statement.Setting setting) {
      if (ForeignProperties.has(setting.name())) {
        ForeignProperties.check(setting);
        return setting.name() + NO_EFFECT;
      }
      settings = settings.with(setting, serverLimits);
      return "Set " + setting.name() + " for the rest of this script.";
    } else if (statement instanceof Statement.Unset unset) {
      if (ForeignProperties.has(unset.name())) {
        return unset.name() + NO_EFFECT;
      }
      settings = settings.without(unset.name(), initial);
      return "Unset " + unset.name() + ".";
    } else if (statement instanceof Statement.Define define) {
      return (define.value() == null ? "Undefined " : "Defined ") + define.name() + ".";
    } else if (statement instanceof Statement.Control control) {
      if (control.action() != Statement.Control.Action.RESUME) {
        catchUpIfFresh();
      }
      return QueryControl.run(control, deployment);
    } else if (statement instanceof Statement.Checkpoint) {
      return Maintenance.checkpoint(
          settings.fresh(), settings.limits().freshPatience(), deployment);
    } else if (statement instanceof Statement.Vacuum) {
      return Maintenance.vacuum(settings.limits().freshPatience(), deployment);
    }
    throw new TenonException(ErrorCode.NOT_SUPPORTED, "This kind of statement is not supported.");
  }

  private void catchUpIfFresh() {
    if (settings.fresh()) {
      Futures.join(new Freshness(deployment).ofAllThatCan(settings.limits().freshPatience()));
    }
  }
}
