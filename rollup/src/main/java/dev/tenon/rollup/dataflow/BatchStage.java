package dev.tenon.rollup.dataflow;

import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.plan.Exchange;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.store.Parallel;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A stage of a table or collection. It gathers changes by key, and its shards run in parallel.
 *
 * <p>It first applies what is quick of every key's changes, and only then resumes the fan-outs. So
 * both halves of a row's move are in one slice, whatever else the batch sets off.
 */
final class BatchStage extends Stage implements Dispatch.Receiver {
  private static final int MOST_HELD_SLICES = 2;

  /** One for each shard. */
  private final List<Backlog> backlogs;

  private final StuckKeys stuckKeys;
  private @Nullable ExchangeBatch waiting;

  BatchStage(Setup setup) {
    super(setup);
    stuckKeys = new StuckKeys(setup.node());
    backlogs =
        IntStream.range(0, shards.size())
            .mapToObj(i -> Backlog.ofChanges(space().shard(i)))
            .toList();
    if (setup.node() instanceof Plan.Aggregation groups
        && groups.hasStandingRow()
        && setup.ownership().holds(Exchange.ONLY_ROW)) {
      waiting = new ExchangeBatch(shards.size());
      waiting.add(Exchange.ONLY_ROW, new Change(0, null, null));
    }
  }

  @Override
  public void enter(Key key, Change change, Dispatch dispatch) {
    dispatch.batchFor(this).add(key, change);
  }

  @Override
  public int shardCount() {
    return shards.size();
  }

  boolean hasWaiting() {
    return waiting != null;
  }

  @Override
  public void receive(ExchangeBatch batch) {
    if (waiting == null) {
      waiting = batch;
    } else {
      waiting.append(batch);
    }
  }

  @Override
  boolean drain(Parallel parallel, long wallMicros) {
    ExchangeBatch batch = waiting;
    if (batch == null) {
      return false;
    }
    waiting = null;
    if (streamTime != null) {
      batch.forEach(streamTime::observe);
    }
    long nowMicros = now(wallMicros);
    int[] busy = shardsWhere(shard -> batch.count(shard) > 0);
    Dispatch.run(
        Dispatch.sharing(batch.count(), parallel),
        busy.length,
        (dispatch, i) -> apply(batch, busy[i], nowMicros, dispatch));
    return true;
  }

  /** Whether the batch is for that shard alone, and would overtake nothing there. */
  boolean canApplyEarly(ExchangeBatch batch, int shard) {
    return streamTime == null && waiting == null && batch.count(shard) == batch.count();
  }

  void apply(ExchangeBatch batch, int shard, long nowMicros, Dispatch dispatch) {
    Backlog backlog = backlogs.get(shard);
    if (backlog.isEmpty()) {
      shards.get(shard).apply(batch.byKey(shard), nowMicros, dispatch, backlog::add);
    } else {
      batch.byKey(shard).forEach(backlog::add);
    }
  }

  @Override
  boolean hasBacklog() {
    for (Backlog backlog : backlogs) {
      if (!backlog.isEmpty()) {
        return true;
      }
    }
    return false;
  }

  @Override
  void resume(Parallel parallel, long wallMicros) {
    int[] busy = shardsWhere(shard -> !backlogs.get(shard).isEmpty());
    workOn(busy, parallel, wallMicros, (backlog, work) -> backlog.work(this::mayWork, work));
  }

  /** Does a slice of the unfinished work that is not stuck, and returns whether there was any. */
  boolean workAroundStuckKeys(Parallel parallel, long wallMicros) {
    int[] busy = shardsWhere(shard -> backlogs.get(shard).liftDeletes(stuckKeys));
    workOn(
        busy,
        parallel,
        wallMicros,
        (backlog, work) -> backlog.workAroundStuckKeys(this::mayWork, work));
    return busy.length > 0;
  }

  private void workOn(
      int[] busy,
      Parallel parallel,
      long wallMicros,
      BiConsumer<Backlog, Function<KeyChanges, List<KeyChanges>>> way) {
    long nowMicros = now(wallMicros);
    Dispatch.run(
        parallel,
        busy.length,
        (dispatch, i) ->
            way.accept(
                backlogs.get(busy[i]),
                group -> shards.get(busy[i]).apply(group, nowMicros, dispatch)));
  }

  /** Whether so much has piled up behind its stuck keys that earlier stages must send no more. */
  boolean isCrowded() {
    long bytes =
        backlogs.stream().mapToLong(backlog -> backlog.sum(stuckKeys::bytesFromEarlierStage)).sum();
    return bytes / MOST_HELD_SLICES > budget().quota().bytes();
  }

  boolean mayHoldDeletes() {
    return hasTimersAfterBatch()
        || backlogs.stream().anyMatch(backlog -> backlog.hasAny(stuckKeys::mayDelete));
  }

  private int[] shardsWhere(IntPredicate isBusy) {
    return IntStream.range(0, shards.size()).filter(isBusy).toArray();
  }

  @Override
  void fireTimers(Parallel parallel, long wallMicros) {
    long nowMicros = now(wallMicros);
    Dispatch.run(
        parallel,
        shards.size(),
        (dispatch, i) -> shards.get(i).fire(nowMicros, nowMicros, dispatch, backlogs.get(i)::add));
  }

  @Override
  List<Backlog> backlogs() {
    return backlogs;
  }
}
