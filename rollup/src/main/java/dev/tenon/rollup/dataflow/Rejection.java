package dev.tenon.rollup.dataflow;

import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.json.Json;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.EncodedRow;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.Tombstone;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A row that failed, on its way to becoming a dead letter. */
public record Rejection(Origin origin, Value key, Value raw, String reason) {
  private static final Logger LOG = LoggerFactory.getLogger(Rejection.class);
  private static final AtomicBoolean FAULT_LOGGED = new AtomicBoolean();

  public static Rejection of(Row row, String reason) {
    if (row instanceof Tombstone tombstone) {
      return of(tombstone.row(), reason);
    }
    DocumentRow cause = row.cause();
    // A repartition topic carries the record's key and headers but not its value, so the row is
    // shown.
    if (cause == null
        || ((row instanceof Tuple || row instanceof EncodedRow)
            && cause.raw() == null
            && cause.document().isEmpty())) {
      Value[] values = new Value[row.width()];
      Arrays.setAll(values, row::get);
      return new Rejection(
          row.origin(),
          cause == null ? Missing.NULL : cause.key(),
          Json.asText(ArrayValue.of(values)),
          reason);
    }
    Value raw = cause.raw() != null ? cause.raw() : Json.asText(cause.document());
    return new Rejection(row.origin(), cause.key(), raw, reason);
  }

  /** An output record that its topic refuses. */
  public static Rejection of(Topics.Outgoing record, String reason) {
    return new Rejection(
        Origin.NONE, BytesValue.orNull(record.key()), BytesValue.orNull(record.value()), reason);
  }

  /** A bug in Tenon also gives a dead letter, so that it stops only the record that met it. */
  static Rejection of(Row row, RuntimeException failure) {
    if (failure instanceof TenonException expected) {
      return of(row, expected.getMessage());
    }
    if (!FAULT_LOGGED.getAndSet(true)) {
      LOG.error(
          "A record met a fault in Tenon and became a dead letter. Please report this.", failure);
    }
    return of(row, "Internal error: " + failure);
  }
}
