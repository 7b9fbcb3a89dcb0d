package dev.tenon.query.server.ksqldb;

import dev.tenon.query.access.Caller;
import dev.tenon.query.access.Right;
import dev.tenon.query.command.Heading;
import dev.tenon.query.command.PushQuery;
import dev.tenon.query.database.ColumnNames;
import dev.tenon.query.database.Database;
import dev.tenon.query.database.Result;
import dev.tenon.query.database.Session;
import dev.tenon.query.server.http.BodyFields;
import dev.tenon.query.server.http.HttpCall;
import dev.tenon.query.server.http.HttpErrors;
import dev.tenon.query.server.http.PushReply;
import dev.tenon.query.server.http.ServerContext;
import dev.tenon.query.sql.tree.ParsedStatement;
import dev.tenon.query.sql.tree.Statement;
import dev.tenon.rollup.api.Cursor;
import dev.tenon.rollup.api.TransientQuery;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.json.Json;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.TextValue;
import io.vertx.core.buffer.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;

/** {@code /query}, {@code /query-stream} and {@code /close-query}. */
final class QueryRoutes {
  private static final String ID_PREFIX = "transient_";
  private static final int PREVIEW_BYTES = 1 << 20;

  /** Bounds a turn that writes nothing, as when every update is a tombstone. */
  private static final int UPDATES_PER_TURN = 4096;

  private final ServerContext server;
  private final Map<String, RunningQuery> running = new ConcurrentHashMap<>();

  private record RunningQuery(Caller owner, Runnable complete) {}

  QueryRoutes(ServerContext server) {
    this.server = server;
  }

  void query(HttpCall call) {
    start(
        call,
        "ksql",
        MediaType.choose(call, MediaType.JSON, MediaType.V1, MediaType.DELIMITED),
        QueryReplyFormat.LABELLED);
  }

  void queryStream(HttpCall call) {
    MediaType type = MediaType.choose(call, MediaType.DELIMITED, MediaType.JSON, MediaType.V1);
    start(
        call,
        "sql",
        type,
        type == MediaType.V1 ? QueryReplyFormat.LABELLED : QueryReplyFormat.BARE);
  }

  private void start(HttpCall call, String field, MediaType type, QueryReplyFormat format) {
    Database database = server.database();
    QueryReply reply = new QueryReply(call, format, type);
    server
        .statements()
        .run(
            call,
            () -> {
              SqlBody body = SqlBody.read(call, field);
              try {
                Session session = body.open(database, call, true);
                List<ParsedStatement> statements = session.statements(body.variables());
                ParsedStatement last = statements.get(statements.size() - 1);
                if (!body.anyStatement() && !SqlBody.isQuery(last)) {
                  throw HttpErrors.invalid(
                          "This route runs SELECT and PRINT. Send other statements to /ksql.")
                      .at(last.statement().position());
                }
                if (last.statement() instanceof Statement.Print
                    && field.equals("ksql")
                    && !body.anyStatement()) {
                  reply.printLines();
                }
                if (body.anyStatement()) {
                  reply.announceLeftOut();
                }
                answer(call, session.runAll(statements), reply);
              } catch (TenonException refused) {
                if (reply.writer().hasBegun()) {
                  reply.end(refused);
                } else {
                  KsqlErrors.send(
                      call,
                      KsqlErrors.ofStatement(
                          KsqlErrors.numberInStatement(refused), refused, body.sql(), List.of()));
                }
              }
            });
  }

  private void answer(HttpCall call, Result result, QueryReply reply) {
    if (result instanceof Result.Push push) {
      reply.watch(push.leftOut());
      follow(call, ID_PREFIX + UUID.randomUUID(), push, reply);
    } else if (result instanceof Result.Rows rows) {
      reply.watch(rows.leftOut());
      try (Cursor<Document> cursor = rows.rows()) {
        // Nothing can be done with this id, so it need not be hard to guess.
        ThreadLocalRandom random = ThreadLocalRandom.current();
        pull(
            ID_PREFIX + new UUID(random.nextLong(), random.nextLong()),
            rows.heading(),
            cursor,
            reply);
      }
    } else if (result instanceof Result.Message message) {
      reply.end(message.text());
    }
  }

  /** The first rows tell what a {@code *} over schemaless data stands for. */
  private static void pull(String id, Heading heading, Cursor<Document> rows, QueryReply reply) {
    ColumnNames names = new ColumnNames(heading.names());
    List<Document> first = new ArrayList<>();
    Document row = rows.next();
    for (long bytes = 0; row != null && bytes < PREVIEW_BYTES; row = rows.next()) {
      first.add(names.notice(row));
      bytes += row.byteCount() + 1;
    }
    List<String> columns = names.toList();
    reply.header(id, columns, heading);
    first.forEach(early -> reply.row(early, false));

    for (; row != null; row = rows.next()) {
      if (row.size() > 0 && !row.hasNamesOf(first.get(0))) {
        names.notice(row);
        if (names.toList().size() > columns.size()) {
          throw new TenonException(
              ErrorCode.INVALID_STATEMENT,
              "A late row has columns that the first did not. Name the columns in place of *, or use /v1/sql.");
        }
      }
      reply.row(row, false);
      if (reply.writer().isFull()) {
        reply.updateLeftOut();
        reply.writer().awaitAndSend();
      }
    }
    reply.end();
  }

  private void follow(HttpCall call, String id, Result.Push push, QueryReply reply) {
    reply.header(id, push.heading().names(), push.heading());
    PushQuery updates = push.updates();
    Executor workers = turn -> call.onLoop(() -> server.requests().run(call, turn));
    PushReply pushed = new PushReply(reply.writer(), workers, new Updates(updates, reply));
    running.put(
        id,
        new RunningQuery(call.caller(), () -> pushed.endWith(() -> reply.end("Query Completed"))));
    // Closing waits for a turn in progress, so it must not run on the event loop.
    var unused =
        reply.writer().over().thenRun(() -> running.remove(id)).thenRunAsync(updates::close);
    updates.onMore(pushed::wake);
    server.endAtShutdown(pushed);
  }

  private record Updates(PushQuery query, QueryReply reply) implements PushReply.Source {
    @Override
    public boolean fill() {
      boolean mayHaveMore = true;
      for (int i = 0; mayHaveMore && i < UPDATES_PER_TURN && !reply.writer().isFull(); i++) {
        TransientQuery.Update update = query.poll();
        if (update == null) {
          mayHaveMore = false;
        } else {
          reply.row(update.row(), update.isTombstone());
        }
      }
      reply.updateLeftOut();
      if (query.isLimitReached()) {
        reply.end("Limit Reached");
      }
      return mayHaveMore;
    }

    @Override
    public void fail(TenonException error) {
      reply.end(error);
    }
  }

  void close(HttpCall call) {
    String id = new BodyFields(call.body(), "{\"queryId\": \"...\"}", "queryId").text("queryId");
    RunningQuery query = running.get(id);
    if (query == null) {
      throw HttpErrors.invalid(
          "No push query has the id " + Json.excerpt(TextValue.of(id)) + ". It may have ended.");
    }
    Caller caller = call.caller();
    if (!caller.equals(query.owner()) && !caller.rights().includes(Right.ADMIN)) {
      throw caller.rights().tooLittleFor("Closing another token's query", Right.ADMIN);
    }
    running.remove(id);
    query.complete().run();
    call.end(MediaType.JSON.text(), Buffer.buffer());
  }
}
