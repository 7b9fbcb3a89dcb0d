package dev.tenon.query.planner;

import dev.tenon.query.analysis.Binder;
import dev.tenon.query.analysis.Columns;
import dev.tenon.query.analysis.Environment;
import dev.tenon.query.analysis.Scope;
import dev.tenon.query.analysis.ScopedRelation;
import dev.tenon.query.catalog.Recipe;
import dev.tenon.query.catalog.RelationName;
import dev.tenon.query.catalog.StreamDefinition;
import dev.tenon.query.syntax.SqlParser;
import dev.tenon.query.syntax.Statement;
import dev.tenon.query.syntax.Term;
import dev.tenon.rollup.error.ErrorCode;
import dev.tenon.rollup.error.NearMiss;
import dev.tenon.rollup.error.TenonException;
import dev.tenon.rollup.expression.Call;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.function.Casts;
import dev.tenon.rollup.plan.Envelope;
import dev.tenon.rollup.plan.Feed;
import dev.tenon.rollup.plan.Start;
import dev.tenon.rollup.value.Key;
import dev.tenon.rollup.value.TextValue;
import dev.tenon.rollup.value.TimestampValue;
import dev.tenon.rollup.value.Value;
import java.util.List;
import java.util.Map;

/** Plans CREATE STREAM. */
public final class StreamPlanner {
  private static final List<String> OPTIONS =
      List.of("KAFKA_TOPIC", "PARTITIONS", "VALUE_FORMAT", "KEY_FORMAT", "START", "TIMESTAMP");

  /** Stands for "latest" until the broker has said what that is. */
  public static final Start UNRESOLVED_LATEST = new Start.Offsets("", Map.of());

  private StreamPlanner() {}

  public static StreamDefinition plan(Statement.CreateInput statement, Recipe recipe) {
    Options options = new Options(statement.options(), "A stream", OPTIONS);
    String topic = options.topic("KAFKA_TOPIC", recipe.name().toString());
    int partitions = options.partitions();
    Feed feed =
        new Feed(
            topic,
            start(options, recipe),
            options.keyFormat(),
            options.valueFormat(),
            Envelope.STREAM,
            options.read("TIMESTAMP", text -> eventTime(text, recipe.name())).orElse(null));
    return new StreamDefinition(recipe, feed, partitions, options.shown());
  }

  private static Start start(Options options, Recipe recipe) {
    String start = options.text("START", "earliest");
    if (start.equalsIgnoreCase("earliest")) {
      return new Start.Earliest();
    } else if (start.equalsIgnoreCase("latest")) {
      return recipe.latest() == null ? UNRESOLVED_LATEST : recipe.latest();
    }
    Value typed = Key.canonical(TextValue.of(start));
    if (Casts.to("timestamp", List.of(), true).apply(typed) instanceof TimestampValue time) {
      return new Start.Time(Math.max(0, time.epochMillis()));
    }
    throw options.invalid(
        "START",
        "cannot be '%s'. It takes 'earliest', 'latest' or a timestamp such as '2030-01-31T08:00:00Z'.%s"
            .formatted(start, NearMiss.hint(start, List.of("earliest", "latest"))));
  }

  private static Expression eventTime(String text, RelationName stream) {
    List<Term> terms = SqlParser.parseExpressions(text);
    if (terms.size() > 1) {
      throw new TenonException(ErrorCode.INVALID_OPTION, "Give one expression, not several.");
    }
    Scope scope = Scope.of(new ScopedRelation(stream.simpleName(), 0, Columns.SCHEMALESS));
    Expression time = new Binder(scope, Environment.INGESTION).bind(terms.get(0));
    return Call.of(Casts.to("timestamp", List.of(), false), time);
  }
}
