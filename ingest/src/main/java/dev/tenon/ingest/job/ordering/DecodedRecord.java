package dev.tenon.ingest.job.ordering;

import dev.tenon.ingest.format.Decoder;
import dev.tenon.ingest.job.input.DecodedSpan;
import dev.tenon.ingest.job.input.TopicInput;
import dev.tenon.ingest.source.Message;
import dev.tenon.rollup.data.bytes.Prefetch;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.dataflow.ChangeListener;
import dev.tenon.rollup.dataflow.Dispatch;
import dev.tenon.rollup.dataflow.Rejection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** What one message has been read as: nearly always one row, but it may hold none or many. */
final class DecodedRecord {
  private static final int MOST_DOCUMENTS = 2_048;

  private final long offset;
  private int nextIndex = Decoder.DONE;
  private int documents;
  private long timeMicros = Long.MIN_VALUE;
  private List<Row> rows = List.of();
  private List<Rejection> rejections = List.of();

  private DecodedRecord(long offset) {
    this.offset = offset;
  }

  /** One for each of a partition's first messages. The last may hold only some of its documents. */
  static DecodedRecord[] of(TopicInput input, int partition, List<Message> messages) {
    DecodedRecord[] records = new DecodedRecord[messages.size()];
    Arrays.setAll(records, i -> new DecodedRecord(messages.get(i).offset()));
    var cursor =
        new Object() {
          private int index;

          DecodedRecord at(Origin origin) {
            while (records[index].offset < origin.offset()) {
              index++;
            }
            return records[index];
          }
        };
    DecodedSpan span =
        input.decode(
            partition,
            messages,
            MOST_DOCUMENTS,
            row -> cursor.at(row.origin()).add(row),
            rejection -> cursor.at(rejection.origin()).add(rejection));
    input.count(span);
    if (span.nextIndex() == Decoder.DONE) {
      return Arrays.copyOf(records, span.messages());
    }
    records[span.messages()].nextIndex = span.nextIndex();
    return Arrays.copyOf(records, span.messages() + 1);
  }

  /** The index of its message's next document, or {@link Decoder#DONE}. */
  int nextIndex() {
    return nextIndex;
  }

  int documents() {
    return Math.max(1, documents);
  }

  private void add(Row row) {
    timeMicros = rows.isEmpty() ? row.eventTimeMicros() : timeMicros;
    rows = with(rows, row);
    documents++;
  }

  private void add(Rejection rejection) {
    rejections = with(rejections, rejection);
    documents++;
  }

  private static <T> List<T> with(List<T> earlier, T next) {
    if (earlier.isEmpty()) {
      return List.of(next);
    }
    List<T> all = earlier.size() == 1 ? new ArrayList<>(earlier) : earlier;
    all.add(next);
    return all;
  }

  /**
   * Overlaps the cache misses on what orders the records, since another core may have decoded them.
   */
  static void prefetchTimes(DecodedRecord[] records, int from) {
    long sum = 0;
    for (int i = from; i < Math.min(records.length, from + Prefetch.BATCH); i++) {
      sum += records[i].timeMicros;
    }
    Prefetch.keep(sum);
  }

  /** The same for their first rows. */
  static void prefetch(List<DecodedRecord> records, int from) {
    long sum = 0;
    for (int i = from; i < Math.min(records.size(), from + Prefetch.BATCH); i++) {
      List<Row> rows = records.get(i).rows;
      DocumentRow row = rows.isEmpty() ? null : rows.get(0).cause();
      if (row != null) {
        Document document = row.document();
        sum +=
            row.origin().offset()
                + Prefetch.touch(document.array(), document.start(), document.end());
      }
    }
    Prefetch.keep(sum);
  }

  long offset() {
    return offset;
  }

  /** The event time of its first row. An unreadable record has the least time, and goes first. */
  long timeMicros() {
    return timeMicros;
  }

  void feed(ChangeListener entrance, Dispatch dispatch, Consumer<Rejection> deadLetters) {
    for (int i = 0; i < rejections.size(); i++) {
      dispatch.reject(deadLetters, rejections.get(i));
    }
    for (int i = 0; i < rows.size(); i++) {
      entrance.changed(ChangeListener.NO_SHARD, null, rows.get(i), dispatch);
    }
  }
}
