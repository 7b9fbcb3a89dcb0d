package dev.tenon.query.http;

import dev.tenon.query.database.Database;
import dev.tenon.rollup.engine.Engine;
import dev.tenon.rollup.error.ErrorCode;
import dev.tenon.rollup.error.TenonException;
import dev.tenon.rollup.value.Document;
import io.vertx.core.buffer.Buffer;
import java.util.function.Supplier;

/** Health, metrics and backups. */
final class OperatorRoutes {
  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

  private final Supplier<Database> database;
  private final Supplier<String> metrics;
  private final Workers scrapes;
  private final Workers backups;

  OperatorRoutes(
      Supplier<Database> database, Supplier<String> metrics, Workers scrapes, Workers backups) {
    this.database = database;
    this.metrics = metrics;
    this.scrapes = scrapes;
    this.backups = backups;
  }

  void alive(Call call) {
    call.reply(Document.builder().add("status", "alive").build());
  }

  void ready(Call call) {
    if (!database.get().isReady()) {
      throw new TenonException(
          ErrorCode.NOT_READY,
          "Tenon has not caught up with what its inputs held at start. /metrics shows their lag.");
    }
    call.reply(Document.builder().add("status", "ready").build());
  }

  void metrics(Call call) {
    scrapes.run(
        call,
        () -> {
          Buffer text = Buffer.buffer(metrics.get());
          call.onLoop(() -> call.end(PROMETHEUS_TEXT, text));
        });
  }

  void backup(Call call) {
    Engine engine = database.get().engine();
    backups.stream(
        call,
        "application/octet-stream",
        out -> {
          engine.backup(out);
          out.finish();
        });
  }
}
