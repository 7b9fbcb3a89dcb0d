package dev.tenon.query.server.v1;

import dev.tenon.query.server.http.HttpCall;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.json.JsonWriter;
import dev.tenon.rollup.data.value.Document;
import io.vertx.core.buffer.Buffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The row lookups of one event loop. Those that arrive together are all read and then all sent,
 * since a system call between two reads drives the reading code out of the processor's caches. None
 * waits for a request that has yet to arrive.
 */
final class Lookups {
  private static final int MOST_CALLS_AT_ONCE = 32;
  private static final int MOST_BYTES_AT_ONCE = 256 << 10;

  private final Function<HttpCall, Document> rows;
  private final Consumer<List<HttpCall>> prefetch;
  private final ByteWriter json = new ByteWriter();

  /** No longer than there are requests in flight, which the server bounds. */
  private final Queue<HttpCall> waiting = new ArrayDeque<>();

  private boolean scheduled;

  private record Reply(HttpCall call, Buffer body) {
    void send() {
      call.attempt(() -> call.end(HttpCall.JSON, body));
    }
  }

  /**
   * @param rows gives the row that a call asks for, or throws its refusal
   * @param prefetch is told of several calls before their rows are asked for
   */
  Lookups(Function<HttpCall, Document> rows, Consumer<List<HttpCall>> prefetch) {
    this.prefetch = prefetch;
    this.rows = rows;
  }

  void add(HttpCall call) {
    waiting.add(call);
    schedule();
  }

  private void schedule() {
    if (!scheduled && !waiting.isEmpty()) {
      scheduled = true;
      waiting.element().context().runOnContext(socketsRead -> answerSome());
    }
  }

  private void answerSome() {
    try {
      readSome().forEach(Reply::send);
    } finally {
      scheduled = false;
      schedule();
    }
  }

  private List<Reply> readSome() {
    int calls = Math.min(MOST_CALLS_AT_ONCE, waiting.size());
    if (calls > 1) {
      prefetch.accept(waiting.stream().limit(calls).toList());
    }
    List<Reply> replies = new ArrayList<>(calls);
    for (int bytes = 0; calls > 0 && bytes < MOST_BYTES_AT_ONCE; calls--) {
      HttpCall call = waiting.remove();
      try {
        JsonWriter.write(rows.apply(call), json);
        replies.add(new Reply(call, HttpCall.toBuffer(json)));
        bytes += json.size();
      } catch (RuntimeException refusal) {
        call.fail(refusal);
      } finally {
        json.clear();
      }
    }
    return replies;
  }
}
