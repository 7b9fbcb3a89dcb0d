package dev.tenon.query.http;

import dev.tenon.rollup.bytes.ByteWriter;
import dev.tenon.rollup.json.JsonWriter;
import dev.tenon.rollup.value.Document;
import dev.tenon.rollup.value.Fields;
import dev.tenon.rollup.value.Value;
import java.util.function.Function;

/** Streams {@code {"rows":[...], ...}}. What follows the rows is known only when they end. */
final class RowsReply {
  /** A write to the stream has a fixed cost, which small rows share. */
  private static final int GATHERED_BYTES = 8 << 10;

  private final ReplyStream out;
  private final ByteWriter json = new ByteWriter(512);
  private boolean empty = true;

  private RowsReply(ReplyStream out) {
    this.out = out;
    json.writeAscii("{\"rows\":[");
  }

  /**
   * @param source adds the rows and returns the members to follow them. If it fails when the status
   *     has been sent, {@code error} follows them instead
   */
  static void send(ReplyStream out, Function<RowsReply, Document> source) {
    RowsReply reply = new RowsReply(out);
    Document rest;
    try {
      rest = source.apply(reply);
    } catch (RuntimeException e) {
      if (!out.hasBegun()) {
        throw e;
      }
      rest = Refusals.toDocument(Refusals.of(e));
    }
    reply.end(rest);
  }

  /** Returns the bytes that the row took. */
  int add(Value row) {
    int sizeBefore = json.size();
    if (!empty) {
      json.writeByte(',');
    }
    empty = false;
    JsonWriter.write(row, json);
    int rowBytes = json.size() - sizeBefore;
    if (json.size() >= GATHERED_BYTES) {
      drain();
    }
    return rowBytes;
  }

  private void end(Document rest) {
    json.writeByte(']');
    for (Fields member = rest.fields(); member.next(); ) {
      json.writeByte(',');
      JsonWriter.write(member.name(), json);
      json.writeByte(':');
      JsonWriter.write(member.value(), json);
    }
    json.writeByte('}');
    drain();
    out.finish();
  }

  private void drain() {
    out.write(json.array(), 0, json.size());
    json.truncate(0);
  }
}
