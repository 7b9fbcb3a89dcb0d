package dev.tenon.ingest.cluster.peer;

import dev.tenon.ingest.cluster.partition.JobPartition;
import dev.tenon.ingest.cluster.streams.JobReport;
import dev.tenon.ingest.cluster.streams.ordering.OrderedSenders;
import dev.tenon.ingest.job.state.DeadLetterStore;
import dev.tenon.rollup.api.DeadLetter;
import dev.tenon.rollup.api.Explanation;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.dataflow.StoredRows;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.operator.RowReader;
import dev.tenon.rollup.state.EntryKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PrimitiveIterator;
import org.jspecify.annotations.Nullable;

/** Something that one node asks of another, or of itself. */
public sealed interface PeerRequest<A> {
  A answerFrom(NodeState state);

  Class<A> answerType();

  record Found(List<DocumentRow> rows) {}

  /** The visible rows under these keys. */
  record Get(long jobId, int partition, List<Key> keys) implements PeerRequest<Found> {
    @Override
    public Found answerFrom(NodeState state) {
      StoredRows rows = state.partition(jobId, partition).rows();
      return new Found(keys.stream().map(rows::get).filter(Objects::nonNull).toList());
    }

    @Override
    public Class<Found> answerType() {
      return Found.class;
    }
  }

  record Explained(@Nullable Explanation explanation) {}

  record Explain(long jobId, int partition, Key key) implements PeerRequest<Explained> {
    @Override
    public Explained answerFrom(NodeState state) {
      return new Explained(state.partition(jobId, partition).rows().explain(key));
    }

    @Override
    public Class<Explained> answerType() {
      return Explained.class;
    }
  }

  /**
   * @param last the key of the last entry, or null if the partition had no more
   */
  record Paged(List<DocumentRow> rows, @Nullable Key last) {}

  record Page(long jobId, int partition, @Nullable Key after, int limit)
      implements PeerRequest<Paged> {
    @Override
    public Paged answerFrom(NodeState state) {
      StoredRows.Slice slice =
          state
              .partition(jobId, partition)
              .rows()
              .scan(0, after == null ? null : after.bytes(), limit, limit);
      byte[] last = slice.last();
      return new Paged(slice.rows(), last == null ? null : Key.ofBytes(last));
    }

    @Override
    public Class<Paged> answerType() {
      return Paged.class;
    }
  }

  /**
   * @param next where to go on, which is 0 at the partition's end
   */
  record Scanned(List<Row> rows, long next) {}

  /**
   * Some of the rows from a position on, less those that a condition rules out.
   *
   * @param columns what to send of each, or null for whole rows
   */
  record Scan(
      long jobId,
      int partition,
      long position,
      List<Expression> conditions,
      @Nullable List<Expression> columns)
      implements PeerRequest<Scanned> {
    private static final int ENOUGH_BYTES = 512 << 10;
    private static final int ENOUGH_ROWS_SEEN = 16 << 10;

    @Override
    public Scanned answerFrom(NodeState state) {
      StoredRows stored = state.partition(jobId, partition).rows();
      RowReader.Picker reader = stored.reader().wholeRows();
      List<Row> rows = new ArrayList<>();
      long next = position;
      long bytes = 0;
      int seen = 0;
      do {
        List<Row> segment = new ArrayList<>();
        next = stored.scanSegment(0, next, reader, segment::add);
        seen += 1 + segment.size();
        for (Row row : segment) {
          if (mayPass(row)) {
            Row sent =
                columns == null
                    ? row
                    : new Tuple(
                        Expression.evaluateAll(columns, row),
                        row.origin(),
                        row.eventTimeMicros(),
                        null);
            rows.add(sent);
            bytes += sent.estimateBytes();
          }
        }
      } while (next != 0 && bytes < ENOUGH_BYTES && seen < ENOUGH_ROWS_SEEN);
      return new Scanned(rows, next);
    }

    /** A failure is for the query to raise, if it comes to need that row. */
    private boolean mayPass(Row row) {
      try {
        return conditions.stream().allMatch(condition -> condition.holds(row));
      } catch (TenonException unsuitable) {
        return true;
      }
    }

    @Override
    public Class<Scanned> answerType() {
      return Scanned.class;
    }
  }

  /**
   * @param letters by their numbers, in order; none only at the end
   */
  record DeadLetterPage(Map<Long, DeadLetter> letters) {}

  record ReadDeadLetters(long jobId, int partition, long from)
      implements PeerRequest<DeadLetterPage> {
    private static final int ENOUGH_BYTES = 512 << 10;

    @Override
    public DeadLetterPage answerFrom(NodeState state) {
      DeadLetterStore all = state.partition(jobId, partition).deadLetters();
      Map<Long, DeadLetter> some = new LinkedHashMap<>();
      PrimitiveIterator.OfLong numbers = all.numbers().filter(number -> number >= from).iterator();
      for (long bytes = 0; bytes < ENOUGH_BYTES && numbers.hasNext(); ) {
        long number = numbers.nextLong();
        DeadLetter letter = all.get(number);
        if (letter != null) {
          some.put(number, letter);
          bytes += letter.reason().length() + Encoding.estimateBytes(letter.value());
        }
      }
      return new DeadLetterPage(some);
    }

    @Override
    public Class<DeadLetterPage> answerType() {
      return DeadLetterPage.class;
    }
  }

  /**
   * @param values of the first keys, each as bytes or null
   * @param fieldNames the entry that unpacks them
   */
  record Entries(List<Value> values, Value fieldNames) {}

  record ReadEntries(long jobId, int partition, int stage, List<Key> keys)
      implements PeerRequest<Entries> {
    private static final int ENOUGH_BYTES = 512 << 10;

    @Override
    public Entries answerFrom(NodeState state) {
      JobPartition owned = state.partition(jobId, partition);
      List<Value> values = new ArrayList<>();
      for (long bytes = 0; bytes < ENOUGH_BYTES && values.size() < keys.size(); ) {
        Value value = read(owned, keys.get(values.size()).bytes());
        values.add(value);
        bytes += Encoding.estimateBytes(value);
      }
      return new Entries(values, read(owned, EntryKind.FIELD_NAMES.key()));
    }

    private Value read(JobPartition owned, byte[] key) {
      byte[] entry = owned.entry(stage, key);
      return entry == null ? Missing.NULL : BytesValue.of(entry);
    }

    @Override
    public Class<Entries> answerType() {
      return Entries.class;
    }
  }

  record Scouted(Map<Integer, Long> positions) {}

  record ReadScouted(long jobId) implements PeerRequest<Scouted> {
    @Override
    public Scouted answerFrom(NodeState state) {
      return new Scouted(state.scouted(jobId));
    }

    @Override
    public Class<Scouted> answerType() {
      return Scouted.class;
    }
  }

  record Reported(List<JobReport> reports, long roomBytes, List<Long> quarantinedIds) {}

  record Report() implements PeerRequest<Reported> {
    @Override
    public Reported answerFrom(NodeState state) {
      return new Reported(state.reports(), state.roomBytes(), state.quarantinedIds());
    }

    @Override
    public Class<Reported> answerType() {
      return Reported.class;
    }
  }

  record Clocks(List<OrderedSenders.Clock> all) {}

  record ReadClocks(long jobId) implements PeerRequest<Clocks> {
    @Override
    public Clocks answerFrom(NodeState state) {
      return new Clocks(state.clocks(jobId));
    }

    @Override
    public Class<Clocks> answerType() {
      return Clocks.class;
    }
  }

  record Resume(long jobId) implements PeerRequest<Boolean> {
    @Override
    public Boolean answerFrom(NodeState state) {
      return state.resume(jobId);
    }

    @Override
    public Class<Boolean> answerType() {
      return Boolean.class;
    }
  }

  record AwaitCatalog(long version) implements PeerRequest<Boolean> {
    @Override
    public Boolean answerFrom(NodeState state) {
      return state.awaitCatalog(version);
    }

    @Override
    public Class<Boolean> answerType() {
      return Boolean.class;
    }
  }
}
