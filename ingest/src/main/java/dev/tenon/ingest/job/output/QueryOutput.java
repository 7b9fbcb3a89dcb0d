package dev.tenon.ingest.job.output;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.format.RowEncoder;
import dev.tenon.ingest.format.schema.Framing;
import dev.tenon.ingest.format.schema.SchemaSource;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.Tombstone;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.FieldName;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TimestampValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.dataflow.Dispatch;
import dev.tenon.rollup.dataflow.Rejection;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.expression.MakeObject;
import dev.tenon.rollup.plan.Feed;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.store.Parallel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns the rows of a persistent query into its topic's records. */
public final class QueryOutput implements JobOutput {
  private final Feed target;
  private final MakeObject columns;
  private final RowEncoder encoder;

  /** For each field that is written, the part of the columns that has its name, or -1. */
  private final int[] parts;

  private final RecordSink.Writer records;
  private final Consumer<Rejection> deadLetters;
  private long unflushedBytes;

  /** The job's output if it is a persistent query, and otherwise {@link JobOutput#NONE}. */
  public static JobOutput of(
      Job job, SchemaSource schemas, RecordSink sink, Consumer<Rejection> deadLetters) {
    return job.plan() instanceof Plan.Sink query
        ? new QueryOutput(query, schemas, sink, deadLetters)
        : NONE;
  }

  private QueryOutput(
      Plan.Sink plan, SchemaSource schemas, RecordSink sink, Consumer<Rejection> deadLetters) {
    target = requireNonNull(plan.target());
    columns = plan.columns();
    this.deadLetters = deadLetters;
    encoder = new RowEncoder(target, schemas);
    List<@Nullable FieldName> named = new ArrayList<>();
    columns
        .parts()
        .forEach(it -> named.add(it instanceof MakeObject.Named part ? part.name() : null));
    parts = encoder.names().stream().mapToInt(named::indexOf).toArray();
    records = sink.newWriter();
  }

  @Override
  public void changed(int shard, @Nullable Row before, @Nullable Row after, Dispatch dispatch) {
    Row row = after != null ? after : Tombstone.of(requireNonNull(before));
    Topics.Outgoing message = dispatch.admit(row, this::encode, deadLetters);
    if (message != null) {
      long bytes = 1 + message.byteCount();
      dispatch.inOrder(bytes, () -> write(message, bytes));
    }
  }

  private void write(Topics.Outgoing message, long bytes) {
    records.accept(message);
    unflushedBytes += bytes;
  }

  @Override
  public long unflushedBytes() {
    return unflushedBytes;
  }

  @Override
  public void flush(Budget budget, Parallel parallel) {
    records.flush();
    unflushedBytes = 0;
  }

  private Topics.Outgoing encode(Row row) {
    Value[] values = columns.evaluateParts(row);
    boolean isTombstone = row instanceof Tombstone;
    Expression eventTime = target.eventTime();
    long timeMicros =
        eventTime != null
                && !isTombstone
                && eventTime.evaluate(Tuple.of(columns.assemble(values)))
                    instanceof TimestampValue time
            ? time.epochMicros()
            : row.eventTimeMicros();
    if (timeMicros < 0) {
      throw new TenonException(
          ErrorCode.INVALID_RECORD, "Its time is before 1970, which Kafka refuses.");
    }
    DocumentRow cause = row.cause();
    Value[] fields = fields(values);
    return new Topics.Outgoing(
        target.topic(),
        encoder.key(fields),
        isTombstone ? null : encoder.value(fields),
        null,
        cause == null ? Document.EMPTY : Framing.withoutIds(cause.headers()),
        timeMicros / 1000);
  }

  /**
   * The values in the encoder's order. Only a field without a column of its own needs the document.
   */
  private Value[] fields(Value[] values) {
    Value[] fields = new Value[parts.length];
    Document whole = null;
    for (int i = 0; i < fields.length; i++) {
      if (parts[i] >= 0) {
        fields[i] = Missing.orNull(values[parts[i]]);
      } else {
        whole = whole == null ? columns.assemble(values) : whole;
        fields[i] = whole.get(encoder.names().get(i));
      }
    }
    return fields;
  }
}
