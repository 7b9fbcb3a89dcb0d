package dev.tenon.ingest.job.ordering;

import dev.tenon.ingest.format.Decoder;
import dev.tenon.ingest.job.Pipeline;
import dev.tenon.ingest.job.context.RuntimeContext;
import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.data.bytes.Prefetch;
import dev.tenon.rollup.dataflow.Dispatch;
import dev.tenon.rollup.dataflow.Rejection;
import dev.tenon.rollup.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The records, in their order, that go through a query's pipeline together. Runs lengthen while
 * they are quick, since a step cannot end within one, unless its rows use up the budget's bytes.
 * The rest of it then goes first in the next step, and the inputs' positions stay before it.
 */
final class RecordRun {
  private static final long QUICK_MILLIS = 10;
  private static final long SLOW_MILLIS = 50;

  /**
   * Fetching, decoding and publishing keep a second core busy. So on two, a run gains less from
   * being shared than from being short enough to stay in one core's cache.
   */
  private static final int LEAST_THREADS_WORTH_SHARING = 3;

  private static final int RECORDS_THAT_FIT_THE_CACHE = 512;

  private final Pipeline pipeline;
  private final RuntimeContext runtime;
  private final Consumer<Rejection> deadLetters;
  private final long longest;
  private final List<DecodedRecord> records = new ArrayList<>();
  private final List<PartitionQueue> queues = new ArrayList<>();
  private long length = 1;
  private long startMillis;

  RecordRun(
      Plan.Sink plan, Pipeline pipeline, RuntimeContext runtime, Consumer<Rejection> deadLetters) {
    this.pipeline = pipeline;
    this.runtime = runtime;
    this.deadLetters = deadLetters;
    if (plan.target() == null || plan.input() instanceof Plan.Expand) {
      // A client's room is checked after each record, and one exploded record may fill the heap.
      longest = 1;
    } else {
      longest =
          pipeline.threads() >= LEAST_THREADS_WORTH_SHARING
              ? runtime.quota().rows()
              : RECORDS_THAT_FIT_THE_CACHE;
    }
  }

  void begin(long nowMillis) {
    startMillis = nowMillis;
  }

  boolean isEmpty() {
    return records.isEmpty();
  }

  /** A part of a message ends a run, since the next part is decoded from the input's position. */
  boolean isFull() {
    return records.size() >= length
        || (!records.isEmpty() && records.get(records.size() - 1).nextIndex() != Decoder.DONE);
  }

  /** Whether the queue's head may join a run that is not full. */
  boolean takes(PartitionQueue queue) {
    return records.isEmpty()
        || pipeline.keepsInputsInOrder()
        || queues.get(0).id().input() == queue.id().input();
  }

  /** Takes the queue's head, and returns how many documents that has. */
  int add(PartitionQueue queue) {
    DecodedRecord record = queue.take();
    records.add(record);
    queues.add(queue);
    return record.documents();
  }

  /** Feeds the records and begins the next run. Returns the time then. */
  long feed(Budget budget, long nowMicros) {
    if (records.isEmpty()) {
      return startMillis;
    }
    int fed = pipeline.feedInOrder(records.size(), budget, nowMicros, this::feedRecord);
    for (int i = 0; i < fed; i++) {
      queues.get(i).pass(records.get(i));
    }
    long endMillis = runtime.clock().millis();
    long spentMillis = endMillis - startMillis;
    if (spentMillis > SLOW_MILLIS) {
      length = Math.max(1, fed * (SLOW_MILLIS / 2) / spentMillis);
    } else if (spentMillis < QUICK_MILLIS) {
      length = Math.min(longest, Math.max(length, 2L * fed));
    }
    forget(fed);
    startMillis = endMillis;
    return endMillis;
  }

  void clear() {
    forget(records.size());
  }

  private void forget(int count) {
    records.subList(0, count).clear();
    queues.subList(0, count).clear();
  }

  private void feedRecord(Dispatch dispatch, int index) {
    if (index % Prefetch.BATCH == 0) {
      DecodedRecord.prefetch(records, index);
    }
    records.get(index).feed(queues.get(index).target.entrance(), dispatch, deadLetters);
  }
}
