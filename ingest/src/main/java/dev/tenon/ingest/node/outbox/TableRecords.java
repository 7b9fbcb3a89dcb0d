package dev.tenon.ingest.node.outbox;

import dev.tenon.ingest.format.Decoder;
import dev.tenon.ingest.format.schema.SchemaSource;
import dev.tenon.ingest.source.Message;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.operator.DocumentRows;
import dev.tenon.rollup.plan.Feed;
import dev.tenon.rollup.plan.Input;
import java.util.function.Predicate;

/**
 * Tells whether a table's record replaces its key's row, or is a dead letter that leaves the row as
 * it was. A query can write what its own table refuses, such as a record that is too large. For one
 * thread at a time.
 */
final class TableRecords implements Predicate<Message>, Decoder.Sink {
  private final Decoder decoder;
  private boolean isTaken;

  TableRecords(Feed table, SchemaSource schemas) {
    decoder = new Decoder(new Input.Records(table.topic(), table), schemas);
  }

  @Override
  public boolean test(Message message) {
    // So the table need not parse it again.
    message.markShared();
    isTaken = false;
    decoder.decode(message, Origin.NONE, 1, this);
    return isTaken;
  }

  @Override
  public void accept(Row row) {
    isTaken =
        row instanceof TableWrite write
            && DocumentRows.passedLimit(write.record().document()) == null;
  }

  @Override
  public void reject(Origin origin, Value key, Value raw, String reason) {}
}
