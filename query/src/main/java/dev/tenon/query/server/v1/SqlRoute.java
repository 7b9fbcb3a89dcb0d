package dev.tenon.query.server.v1;

import dev.tenon.query.command.PushQuery;
import dev.tenon.query.database.ColumnNames;
import dev.tenon.query.database.Database;
import dev.tenon.query.database.Request;
import dev.tenon.query.database.Result;
import dev.tenon.query.database.Session;
import dev.tenon.query.server.http.BodyFields;
import dev.tenon.query.server.http.HttpCall;
import dev.tenon.query.server.http.ReplyWriter;
import dev.tenon.query.server.http.ServerContext;
import dev.tenon.query.sql.tree.ParsedStatement;
import dev.tenon.query.warning.Warning;
import dev.tenon.rollup.api.Cursor;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.TextValue;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Runs a statement or a script, and streams the last result. */
final class SqlRoute {
  private final ServerContext server;

  SqlRoute(ServerContext server) {
    this.server = server;
  }

  void execute(HttpCall call) {
    Database database = server.database();
    server.statements().stream(call, HttpCall.JSON, out -> execute(call, database, out));
  }

  private static void execute(HttpCall call, Database database, ReplyWriter out) {
    BodyFields body =
        new BodyFields(
            call.body(), "{\"sql\": \"SHOW STREAMS\"}", "sql", "parameters", "fresh", "warnings");
    boolean warns = body.flag("warnings");
    Session session = database.session(request(call, body));
    List<ParsedStatement> statements = session.statements(Map.of());
    Result result = session.runAll(statements);
    reply(call, result, () -> warns ? toJson(session.warnings(statements)) : Document.EMPTY, out);
  }

  private static Document toJson(List<Warning> warnings) {
    List<Document> each =
        warnings.stream()
            .map(
                warning ->
                    Document.builder()
                        .add("message", warning.message())
                        .add("line", warning.position().line())
                        .add("column", warning.position().column())
                        .build())
            .toList();
    return Document.builder().add("warnings", ArrayValue.of(each)).build();
  }

  private static Request request(HttpCall call, BodyFields body) {
    return new Request(
        body.text("sql"),
        body.objectOrEmpty("parameters").toMap(),
        call.flag("fresh") || body.flag("fresh"),
        call::isOver,
        call.caller().rights(),
        call.arrivedNanos());
  }

  /**
   * @param extras gives further members of the reply, and may block
   */
  private static void reply(
      HttpCall call, Result result, Supplier<Document> extras, ReplyWriter out) {
    if (result instanceof Result.Rows rows) {
      try (Cursor<Document> cursor = rows.rows()) {
        RowsReply.send(
            out,
            reply -> {
              Document.Builder rest = copy(cursor, new ColumnNames(rows.columns()), reply);
              if (rows.leftOut().records() > 0) {
                rest.add("left_out", rows.leftOut().toDocument());
              }
              return rest.addAll(extras.get()).build();
            });
      }
    } else if (result instanceof Result.Push push) {
      try (PushQuery updates = push.updates()) {
        if (!updates.hasLimit()) {
          throw new TenonException(
              ErrorCode.INVALID_STATEMENT,
              "A push query needs a LIMIT here, since the reply must end. Add one after EMIT.");
        }
        reply(
            call,
            new Result.Rows(push.heading(), updates.rowsToLimit(), push.leftOut()),
            extras,
            out);
      }
    } else if (result instanceof Result.Message message) {
      Document.Builder members = Document.builder().add("message", message.text());
      if (message.building() != null) {
        members.add("building", message.building());
      }
      Document answer = members.addAll(extras.get()).build();
      call.onLoop(() -> call.reply(answer));
    }
  }

  private static Document.Builder copy(
      Cursor<Document> rows, ColumnNames columns, RowsReply reply) {
    reply.addAll(rows.map(columns::notice));
    ArrayValue names = ArrayValue.of(columns.toList().stream().map(TextValue::of).toList());
    return Document.builder().add("columns", names);
  }
}
