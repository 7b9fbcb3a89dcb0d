package dev.tenon.ingest.flow;

import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.operator.PlanOperators;
import dev.tenon.rollup.operator.Tally;
import dev.tenon.rollup.plan.Exchange;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.store.Parallel;
import dev.tenon.rollup.store.Space;
import dev.tenon.rollup.store.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One keyed plan node at work: its state, the changes that wait for it, and who follows it. */
public final class Stage {
  /** Fewer changes are applied sooner than another thread would wake. */
  private static final int LEAST_WORTH_SHARING = 128;

  private final Space space;
  private final List<ShardTask> shards = new ArrayList<>();
  private final List<Follower> followers = new ArrayList<>();
  private final Watchlist watchlist = new Watchlist();
  private @Nullable Parcel waiting;

  Stage(Plan.Keyed node, Job job, Space space, Consumer<Rejection> deadLetters) {
    this.space = space;
    for (int index = 0; index < Store.SHARDS; index++) {
      shards.add(
          new ShardTask(index, space.shard(index), node, job, followers, watchlist, deadLetters));
    }
    if (PlanOperators.hasStandingRow(node)) {
      waiting = new Parcel();
      waiting.add(Exchange.ONLY_ROW, new Change(0, null, null));
    }
  }

  public Space space() {
    return space;
  }

  public Watchlist watchlist() {
    return watchlist;
  }

  public void follow(Follower follower) {
    followers.add(follower);
  }

  public void unfollow(Follower follower) {
    followers.remove(follower);
  }

  void receive(Parcel parcel) {
    if (waiting == null) {
      waiting = parcel;
    } else {
      waiting.addAll(parcel);
    }
  }

  /** Applies the waiting changes, and returns whether there were any. */
  boolean drain(Parallel parallel, long nowMicros) {
    Parcel parcel = waiting;
    if (parcel == null) {
      return false;
    }
    waiting = null;
    int[] busy =
        IntStream.range(0, Store.SHARDS).filter(shard -> parcel.count(shard) > 0).toArray();
    int changes = Arrays.stream(busy).map(parcel::count).sum();
    Dispatch.run(
        changes < LEAST_WORTH_SHARING ? Parallel.SERIAL : parallel,
        busy.length,
        (dispatch, i) -> shards.get(busy[i]).apply(parcel.byKey(busy[i]), nowMicros, dispatch));
    return true;
  }

  boolean hasDueTimers(long nowMicros) {
    for (ShardTask shard : shards) {
      if (shard.nextDueMicros() <= nowMicros) {
        return true;
      }
    }
    return false;
  }

  /** Fires a bounded number of the timers that are due. */
  void fireTimers(Parallel parallel, long nowMicros) {
    Dispatch.run(parallel, Store.SHARDS, (dispatch, i) -> shards.get(i).fire(nowMicros, dispatch));
  }

  void saveTallies() {
    shards.forEach(ShardTask::saveTally);
  }

  public long total(Tally.Figure figure) {
    return total(tally -> tally.get(figure));
  }

  public long total(ToLongFunction<Tally> figure) {
    return shards.stream().map(ShardTask::tally).mapToLong(figure).sum();
  }
}
