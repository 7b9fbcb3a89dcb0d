package dev.tenon.ingest.node.jobs;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.job.Pipeline;
import dev.tenon.ingest.job.follow.LoadOrder;
import dev.tenon.ingest.job.input.TopicInput;
import dev.tenon.ingest.job.ordering.EndOffsets;
import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.dataflow.Dispatch;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.store.Store;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Feeds a job the rows that its tables and collections already hold, a slice at a time. */
final class InitialLoad {
  private static final int ROWS_PER_TASK = 4_096;
  private static final int QUOTAS_PER_INDEX_TURN = 4;

  /** A table with no more than this left to read is as good as caught up. */
  private static final long RECORDS_NOT_WORTH_A_WAIT = 20_000;

  private final Job job;
  private final boolean isIndex;
  private final Pipeline pipeline;
  private final List<RelationInput> inputs;
  private final NodeContext node;
  private final EndOffsets endOffsets;
  private boolean waits;

  /** The inputs that are being scanned, in step. */
  private List<RelationInput> group = List.of();

  InitialLoad(Job job, Pipeline pipeline, List<RelationInput> inputs, NodeContext node) {
    this.job = job;
    isIndex = job.plan() instanceof Plan.Index;
    this.pipeline = pipeline;
    this.inputs = inputs;
    this.node = node;
    endOffsets = new EndOffsets(node.runtime());
    waits = inputs.stream().allMatch(input -> input.progress(0) == 0);
  }

  /** Returns whether it loaded anything. */
  boolean step(Quota quota) {
    if (inputs.stream().noneMatch(RelationInput::isLoading)
        || inputs.stream()
            .map(RelationInput::upstream)
            .anyMatch(it -> it.isReplaced() || it.isTakingOver())) {
      return false;
    }
    waits = waits && (collectionsAreLoading() || tablesAreBehind());
    if (waits) {
      return false;
    }
    if (group.stream().noneMatch(RelationInput::isLoading)) {
      group = nextGroup();
    }
    int[] shards =
        IntStream.range(0, Store.SHARDS)
            .filter(shard -> furthestBehind(shard).progress(shard) < 1)
            .toArray();
    Budget budget = sliceOf(quota).open();
    long nowMicros = node.runtime().nowMicros();
    Dispatch.run(
        node.parallel(),
        shards.length,
        (dispatch, i) -> {
          // An index stays with one shard, so that a slice's postings meet in few buckets.
          boolean isApplied = false;
          while (!isApplied
              && !budget.isSpent()
              && furthestBehind(shards[i]).progress(shards[i]) < 1) {
            load(shards[i], budget, dispatch);
            isApplied = !isIndex && dispatch.applyIfAllIn(shards[i], nowMicros);
          }
        });
    return true;
  }

  /**
   * An index pays for each page that a slice touches, and little for a posting. So while it has too
   * few pages to fill a turn, it takes more rows at a time.
   */
  private Quota sliceOf(Quota quota) {
    boolean hasFewPages = isIndex && pipeline.stage(0).space().entries() < 2 * quota.rows();
    return hasFewPages ? new Quota(QUOTAS_PER_INDEX_TURN * quota.rows(), quota.bytes()) : quota;
  }

  private List<RelationInput> nextGroup() {
    Map<Integer, RelationInput> loading =
        inputs.stream()
            .filter(RelationInput::isLoading)
            .collect(Collectors.toMap(RelationInput::number, input -> input));
    return LoadOrder.of(
            job, number -> loading.containsKey(number) ? loading.get(number).recordsToCome() : 0)
        .stream()
        .map(numbers -> numbers.stream().filter(loading::containsKey).map(loading::get).toList())
        .filter(next -> !next.isEmpty())
        .findFirst()
        .orElseThrow();
  }

  /** One that is still loading would pass on each row several times, as its parts arrive. */
  private boolean collectionsAreLoading() {
    return inputs.stream()
        .map(RelationInput::upstream)
        .anyMatch(upstream -> !upstream.isLoaded() && upstream.stallReason() == null);
  }

  /**
   * A table that is still reading its topic's history would pass on every old version of each row.
   * Waiting until it has reached where that topic ended just now spares the job all but the last.
   */
  private boolean tablesAreBehind() {
    List<TopicInput> feeds =
        inputs.stream()
            .map(RelationInput::upstream)
            .filter(
                upstream ->
                    upstream.job().plan() instanceof Plan.Table && upstream.stallReason() == null)
            .flatMap(table -> table.inputs(TopicInput.class).stream())
            .filter(feed -> feed.gap() == null)
            .toList();
    if (!feeds.isEmpty() && !endOffsets.covers(1)) {
      return !endOffsets.renew(feeds, 1) || tablesAreBehind();
    }
    return feeds.stream()
        .anyMatch(
            feed ->
                endOffsets.of(feed) != null
                    && feed.remainingTo(requireNonNull(endOffsets.of(feed)))
                        > RECORDS_NOT_WORTH_A_WAIT);
  }

  /** Scans the inputs in step, so that the rows with one key meet and are merged in one write. */
  private void load(int shard, Budget budget, Dispatch dispatch) {
    RelationInput first = furthestBehind(shard);
    int rows = first.load(shard, budget, dispatch);
    while (rows < ROWS_PER_TASK * group.size()
        && budget.bytesLeft() > 0
        && furthestBehind(shard).progress(shard) < first.progress(shard)) {
      rows += 1 + furthestBehind(shard).load(shard, budget, dispatch);
    }
  }

  private RelationInput furthestBehind(int shard) {
    return Collections.min(group, Comparator.comparingDouble(input -> input.progress(shard)));
  }
}
