package dev.tenon.query.server.v1;

import dev.tenon.query.command.write.RowDeleter;
import dev.tenon.query.database.Database;
import dev.tenon.query.server.http.BodyFields;
import dev.tenon.query.server.http.HttpCall;
import dev.tenon.query.server.http.ReplyWriter;
import dev.tenon.query.server.http.ServerContext;
import dev.tenon.query.server.http.WorkerPool;
import dev.tenon.rollup.api.Explanation;
import dev.tenon.rollup.api.Relation;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.json.Json;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.BooleanValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Reads the rows of tables and collections, and writes records. */
final class TableRoutes {
  private static final int MOST_KEYS = 10_000;

  /** The keys of a batch are parsed on the event loop, which must not be held for long. */
  private static final int MOST_BATCH_BYTES = 2 << 20;

  private final ServerContext server;
  private final WorkerPool workers;
  private final ThreadLocal<Lookups> lookups =
      ThreadLocal.withInitial(() -> new Lookups(this::rowFor, this::prefetch));

  TableRoutes(ServerContext server) {
    this.server = server;
    workers = server.requests();
  }

  /** The hot path: on a single node it never leaves the event loop. */
  void row(HttpCall call) {
    whenFresh(
        call,
        call.flag("fresh"),
        isClustered() ? ready -> workers.reply(ready, () -> rowFor(ready)) : lookups.get()::add);
  }

  private boolean isClustered() {
    return server.database().engine().cluster() != null;
  }

  /** Covers the calls that read the first one's relation, as most do. */
  private void prefetch(List<HttpCall> calls) {
    try (Relation relation = server.database().open(calls.get(0).name())) {
      List<Key> keys = new ArrayList<>(calls.size());
      for (HttpCall call : calls) {
        if (call.name().equals(calls.get(0).name())) {
          keys.add(Key.of(call.key()));
        }
      }
      relation.prefetch(keys);
    } catch (RuntimeException refusal) {
      // The call that it concerns meets it again.
    }
  }

  private Document rowFor(HttpCall call) {
    List<Value> key = call.key();
    try (Relation relation = server.database().open(call.name())) {
      DocumentRow row = KeySearch.bySegments(relation, key, relation::get);
      if (row == null) {
        throw noRow(relation, "no visible row", key, " Put explain in place of rows to see why.");
      }
      return row.document();
    }
  }

  /** Answers once the row has gone, so that a read or a VACUUM can follow at once. */
  void delete(HttpCall call) {
    RowDeleter deleter = server.database().deleter(call.name());
    call.after(
        server.database().awaitDeletes(call.name()),
        done -> workers.run(call, () -> erase(call, deleter, false)));
  }

  /**
   * @param isFresh if not, a missing row may yet be among the records that a full memory holds up
   */
  private void erase(HttpCall call, RowDeleter deleter, boolean isFresh) {
    DocumentRow row;
    try (Relation relation = server.database().open(call.name())) {
      row = KeySearch.bySegments(relation, call.key(), relation::get);
      if (row == null && isFresh) {
        throw noRow(relation, "no row", call.key(), "");
      }
    }
    if (row == null) {
      whenFresh(call, true, ready -> workers.run(ready, () -> erase(ready, deleter, true)));
    } else {
      deleter.erase(row);
      call.after(
          server.database().awaitDeletes(call.name()),
          done -> workers.run(call, () -> confirmErasure(call, row)));
    }
  }

  /** In a cluster, an early delete is skipped if the pause ends while it is on its way. */
  private void confirmErasure(HttpCall call, DocumentRow erased) {
    DocumentRow row;
    try (Relation relation = server.database().open(call.name())) {
      row = relation.get(erased.id());
    }
    whenFresh(
        call,
        row != null && row.origin().equals(erased.origin()),
        ready -> ready.reply(Document.builder().add("deleted", 1).build()));
  }

  void explain(HttpCall call) {
    whenFresh(call, call.flag("fresh"), ready -> workers.reply(ready, () -> explanationFor(ready)));
  }

  private Document explanationFor(HttpCall call) {
    List<Value> key = call.key();
    try (Relation relation = server.database().open(call.name())) {
      Explanation explanation = KeySearch.bySegments(relation, key, relation::explain);
      if (explanation == null) {
        throw noRow(relation, "nothing stored", key, "");
      }
      return toDocument(explanation);
    }
  }

  void lookup(HttpCall call) {
    if (call.body().length > MOST_BATCH_BYTES) {
      throw tooManyKeys();
    }
    BodyFields body = new BodyFields(call.body(), "{\"keys\": [1, 2]}", "keys", "fresh");
    ArrayValue keys = body.array("keys");
    if (keys.size() > MOST_KEYS) {
      throw tooManyKeys();
    }
    streamRows(
        call,
        call.flag("fresh") || body.flag("fresh"),
        (relation, reply) -> {
          // Every key is checked before any row is sent.
          var all = keys.toList().stream().map(key -> KeySearch.parts(relation, key)).toList();
          for (int start = 0; start < all.size(); start += relation.keysPerBatch()) {
            KeySearch.eachByParts(
                relation,
                all.subList(start, Math.min(all.size(), start + relation.keysPerBatch())),
                row -> reply.add(row == null ? Missing.NULL : row.document()));
          }
          return Document.EMPTY;
        });
  }

  void page(HttpCall call) {
    int limit = Pager.limit(call.parameter("limit"));
    streamRows(
        call,
        call.flag("fresh"),
        (relation, reply) -> Pager.write(relation, call.parameter("cursor"), limit, reply));
  }

  void changes(HttpCall call) {
    whenFresh(call, call.flag("fresh"), ready -> ChangeFeed.open(ready, server));
  }

  void write(HttpCall call) {
    Database target = server.database();
    String name = call.name();
    workers.run(
        call,
        () ->
            call.after(
                target.write(name, call.parameter("key"), call.body()),
                count -> call.reply(Document.builder().add("written", count).build())));
  }

  private void streamRows(
      HttpCall call, boolean fresh, BiFunction<Relation, RowsReply, Document> rows) {
    String name = call.name();
    Consumer<ReplyWriter> task =
        out -> {
          try (Relation relation = server.database().open(name)) {
            RowsReply.send(out, reply -> rows.apply(relation, reply));
          }
        };
    whenFresh(call, fresh, ready -> workers.stream(ready, HttpCall.JSON, task));
  }

  private void whenFresh(HttpCall call, boolean fresh, Consumer<HttpCall> read) {
    if (fresh) {
      call.after(server.database().awaitFresh(call.name()), done -> read.accept(call));
    } else {
      read.accept(call);
    }
  }

  private static Document toDocument(Explanation explanation) {
    Document.Builder inputs = Document.builder();
    explanation.inputs().forEach((source, input) -> inputs.add(source, toDocument(input)));
    Document.Builder columns = Document.builder();
    explanation.columns().forEach(columns::add);
    String reason = explanation.hiddenBecause();
    return Document.builder()
        .add("visible", BooleanValue.of(explanation.visible()))
        .add("hidden_because", reason == null ? Missing.ABSENT : TextValue.of(reason))
        .add("missing", ArrayValue.of(explanation.missing().stream().map(TextValue::of).toList()))
        .add("inputs", inputs.build())
        .add("columns", columns.build())
        .build();
  }

  private static Document toDocument(Explanation.Contributor input) {
    Origin latest = input.latest();
    return Document.builder()
        .add("partition", latest.isRecord() ? new IntValue(latest.partition()) : Missing.NULL)
        .add("offset", latest.isRecord() ? new IntValue(latest.offset()) : Missing.NULL)
        .add("records", input.records())
        .build();
  }

  private static TenonException noRow(
      Relation relation, String lack, List<Value> key, String remedy) {
    String shown = Json.excerpt(key.size() == 1 ? key.get(0) : ArrayValue.of(key));
    return new TenonException(
        ErrorCode.ROW_NOT_FOUND,
        relation.job().name() + " has " + lack + " under " + shown + "." + remedy);
  }

  private static TenonException tooManyKeys() {
    return new TenonException(
        ErrorCode.REQUEST_TOO_LARGE,
        "A lookup takes at most %d keys in %d bytes. Send them in several requests."
            .formatted(MOST_KEYS, MOST_BATCH_BYTES));
  }
}
