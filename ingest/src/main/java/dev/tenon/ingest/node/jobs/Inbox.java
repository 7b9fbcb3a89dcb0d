package dev.tenon.ingest.node.jobs;

import dev.tenon.ingest.job.Pipeline;
import dev.tenon.ingest.job.follow.RelationFeed;
import dev.tenon.ingest.job.state.DurableQueue;
import dev.tenon.ingest.job.state.JobMetadata;
import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.dataflow.ChangeListener;
import dev.tenon.rollup.dataflow.Dispatch;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.store.Parallel;
import dev.tenon.rollup.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the changes of the relations that a job follows. They go straight into an idle collection.
 * For a busy job they wait in its state, so that the relations need not wait for it. Each stored
 * item is some {@link Change}s, whose side is their input.
 */
final class Inbox {
  private static final int MOST_ITEM_BYTES = 64 << 10;

  private final Pipeline pipeline;
  private final JobMetadata metadata;
  private final boolean feedsQuery;
  private final DurableQueue stored;
  private final InboxDeletes deletes;
  private final int itemBytes;

  /** What has come since the job's last turn. Many tasks add at once, each to its shard's list. */
  private final List<List<Change>> arrivals =
      Stream.<List<Change>>generate(ArrayList::new).limit(Store.SHARDS).toList();

  private boolean isDirect;
  private volatile boolean isAbandoned;

  Inbox(Job job, Pipeline pipeline, JobMetadata metadata, Quota quota) {
    this.pipeline = pipeline;
    this.metadata = metadata;
    isAbandoned = metadata.get(JobMetadata.Section.ABANDONED, 0) != null;
    feedsQuery = job.plan() instanceof Plan.Sink;
    stored = new DurableQueue(metadata, JobMetadata.Section.INBOX);
    deletes = new InboxDeletes(stored);
    itemBytes = (int) Math.min(MOST_ITEM_BYTES, quota.bytes());
  }

  ChangeListener entrance(int input) {
    RelationFeed feed = pipeline.relationFeed(input);
    return new ChangeListener() {
      @Override
      public void changed(int shard, @Nullable Row before, @Nullable Row after, Dispatch dispatch) {
        if (isDirect) {
          feed.changed(shard, before, after, dispatch);
        } else if (!isAbandoned) {
          arrivals.get(shard).add(new Change(input, before, after));
        }
      }

      @Override
      public boolean needs(int shard, Key key) {
        return feed.needs(shard, key);
      }

      @Override
      public boolean takesNotices() {
        return !pipeline.fault().isSet() && feed.takesNotices();
      }

      @Override
      public void touched(int shard, Key key, @Nullable DocumentRow before, long bytes) {
        feed.touched(shard, key, before, bytes);
      }
    };
  }

  /** Feeds the idle pipeline the oldest changes, and returns whether there were any. */
  boolean feed(Budget budget, long nowMicros) {
    if (isEmpty()) {
      return false;
    }
    if (feedsQuery) {
      feed(budget, Dispatch.atOnce(nowMicros));
    } else {
      Dispatch.run(Parallel.SERIAL, 1, (dispatch, task) -> feed(budget, dispatch));
    }
    return true;
  }

  private void feed(Budget budget, Dispatch dispatch) {
    while (!stored.isEmpty() && !budget.isSpent() && pipeline.hasRoom()) {
      byte[] item = stored.take();
      List<Change> changes = changesIn(item);
      changes.forEach(change -> pass(change, dispatch));
      budget.spend(1 + changes.size(), item.length);
    }
    for (List<Change> changes : arrivals) {
      if (stored.isEmpty() && pipeline.hasRoom()) {
        changes.forEach(change -> pass(change, dispatch));
        changes.clear();
      }
    }
  }

  static List<Change> changesIn(byte[] item) {
    List<Change> changes = new ArrayList<>();
    for (ByteReader in = new ByteReader(item); in.hasMore(); ) {
      changes.add(Change.read(in));
    }
    return changes;
  }

  /** Feeds a busy collection only deletes, and returns whether there may have been any. */
  boolean feedDeletes(Quota quota) {
    endTurn(true);
    if (deletes.areAllTaken()) {
      return false;
    }
    List<Change> some = deletes.takeSome(quota);
    Dispatch.run(Parallel.SERIAL, 1, (dispatch, task) -> some.forEach(it -> pass(it, dispatch)));
    return true;
  }

  boolean mayHoldDeletes() {
    return !deletes.areAllTaken() || !arrivals.stream().allMatch(List::isEmpty);
  }

  private void pass(Change change, Dispatch dispatch) {
    pipeline
        .relationFeed(change.side())
        .changed(ChangeListener.NO_SHARD, change.before(), change.after(), dispatch);
  }

  /**
   * Stores what has not been fed. A commit needs that too.
   *
   * @param isOpen whether the job will have its next turn
   */
  void endTurn(boolean isOpen) {
    ByteWriter item = null;
    for (List<Change> changes : arrivals) {
      for (Change change : changes) {
        item = item == null ? new ByteWriter() : item;
        change.writeTo(item);
        if (item.size() >= itemBytes) {
          stored.add(item);
          item = null;
        }
      }
      changes.clear();
    }
    if (item != null) {
      stored.add(item);
    }
    // A query takes one change at a time, and so never from another job's tasks.
    isDirect = isOpen && !isAbandoned && !feedsQuery && stored.isEmpty() && !pipeline.isBusy();
  }

  /** Drops all that waits, and all that comes. */
  void abandon() {
    isAbandoned = true;
    metadata.put(JobMetadata.Section.ABANDONED, 0, new ByteWriter(0));
    stored.removeBelow(stored.tail());
  }

  /** Only for a job that can make up for the changes that it has missed. */
  void reopen() {
    isAbandoned = false;
    metadata.delete(JobMetadata.Section.ABANDONED, 0);
  }

  boolean isAbandoned() {
    return isAbandoned;
  }

  boolean isEmpty() {
    return stored.isEmpty() && arrivals.stream().allMatch(List::isEmpty);
  }

  long storedBytes() {
    return stored.bytes();
  }

  /** Holds once all that is stored now has been fed. */
  BooleanSupplier whenFed() {
    long end = stored.tail();
    return () -> stored.head() >= end;
  }
}
