package dev.tenon.rollup.dataflow;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.bytes.Prefetch;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.operator.Slice;
import dev.tenon.rollup.operator.aggregate.TimeWindowOperator;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.plan.Windows;
import dev.tenon.rollup.store.Parallel;
import dev.tenon.rollup.store.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stage of a continuous query. Its results are those of taking the changes one at a time, each
 * after the timers that its time makes due, on any number of threads and under any budget.
 *
 * <p>A change depends only on earlier ones in its shard, and on stream time. So of a run of
 * changes, all cores first apply ahead what they can, a shard at a time, and keep the results. Each
 * change then has its turn, in which it is applied if it has not been, and gives its results.
 *
 * <p>If the budget ends in a fan-out or among closing windows, later changes wait in the backlog in
 * their order. One that was applied ahead waits there with its results.
 */
public final class RecordStage extends Stage {
  /**
   * In place of an operator's cursor, which is never empty. The first change has been applied, and
   * the others are its results.
   */
  private static final byte[] APPLIED = new byte[0];

  /** Readers wait while a shard is written, and its map grows only between writes. */
  private static final int CHANGES_PER_WRITE = 256;

  private final Backlog backlog;
  private final Outlet outlet;
  private final @Nullable Windows windows;
  private final boolean appliesAhead;

  /** For each shard, where its results go. Null while they are passed on at once. */
  private final List<@Nullable List<Change>> heldResults;

  private List<Arrival> run = new ArrayList<>();

  /** Whether stream time has passed timers that have yet to fire. */
  private boolean isClosing;

  /** No timer is due earlier. It spares most changes a look at every shard. */
  private long quietUntilMicros = Long.MIN_VALUE;

  /** One change of a run. */
  private static final class Arrival implements Consumer<KeyChanges> {
    final KeyChanges change;
    final int shard;
    final int side;
    final long eventTimeMicros;

    /** The stage's time in its turn. */
    long nowMicros;

    /** Its shard's, among which its own lie. Null unless it has been applied ahead. */
    @Nullable List<Change> results;

    int firstResult;
    int endResult;

    List<KeyChanges> unfinished = List.of();

    Arrival(KeyChanges change, int shard) {
      this.change = change;
      this.shard = shard;
      side = change.first().side();
      eventTimeMicros = change.first().row().eventTimeMicros();
    }

    /** Takes what the operator has left unfinished. */
    @Override
    public void accept(KeyChanges rest) {
      unfinished = Stream.concat(unfinished.stream(), Stream.of(rest)).toList();
    }
  }

  RecordStage(Setup setup) {
    super(setup);
    backlog = Backlog.ofChanges(space().shard(0));
    outlet = new Outlet(space().shard(0));
    windows = setup.node() instanceof Plan.Aggregation groups ? groups.windows() : null;
    // Sessions and joins of streams may set a timer that is already due, which would fire before
    // the turn of the change that set it. A fixed window's timer always lies ahead.
    appliesAhead = streamTime == null || (windows != null && !windows.areSessions());
    heldResults = new ArrayList<>(Collections.nCopies(shards.size(), null));
    isClosing = streamTime != null && hasDueTimers(0);
  }

  /** A query's stage has one listener. */
  @Override
  public void follow(ChangeListener listener) {
    outlet.leadTo(listener);
    super.follow(this::emit);
  }

  private void emit(int shard, @Nullable Row before, @Nullable Row after, Dispatch dispatch) {
    List<Change> held = heldResults.get(shard);
    if (held == null) {
      outlet.pass(before, after, dispatch);
    } else {
      held.add(new Change(0, before, after));
    }
  }

  @Override
  void beginSlice(Quota quota) {
    super.beginSlice(quota);
    outlet.beginSlice(quota);
  }

  @Override
  boolean mayWork() {
    return super.mayWork() && outlet.waiting().isEmpty();
  }

  @Override
  public void enter(Key key, Change change, Dispatch dispatch) {
    if (streamTime != null) {
      Row record = requireNonNull(change.after());
      if (!StreamTime.isUsable(record.eventTimeMicros())) {
        dispatch.reject(
            deadLetters(),
            Rejection.of(record, "Its time is before 1970, or too late for a window."));
        return;
      }
    }
    KeyChanges one = new KeyChanges(key, Store.hash(key.bytes()), change);
    if (!dispatch.isAtOnce()) {
      Arrival arrival = new Arrival(one, space().shardOf(one.hash()));
      dispatch.inOrder(Slice.heapBytes(change.row()), () -> run.add(arrival));
    } else if (hasBacklog()) {
      dispatch.inOrder(Slice.heapBytes(change.row()), () -> backlog.add(one));
    } else {
      takeTurn(one, dispatch).forEach(backlog::add);
    }
  }

  /** Applies one change, after the timers that its time makes due. Returns what is left of it. */
  private List<KeyChanges> takeTurn(KeyChanges one, Dispatch dispatch) {
    if (streamTime != null) {
      advance(one.first().side(), one.first().row().eventTimeMicros(), dispatch);
    }
    if (isClosing) {
      return List.of(one);
    }
    if (Arrays.equals(one.cursor(), APPLIED)) {
      one.changes().stream()
          .skip(1)
          .forEach(result -> outlet.pass(result.before(), result.after(), dispatch));
      return List.of();
    }
    ShardTask shard = shards.get(space().shardOf(one.hash()));
    List<KeyChanges> left = shard.apply(one, now(dispatch.wallMicros()), dispatch);
    quietUntilMicros = Math.min(quietUntilMicros, shard.nextDueMicros());
    return left;
  }

  /** Moves stream time as a record on that side does, and fires the timers that become due. */
  public void advance(int side, long eventTimeMicros, Dispatch dispatch) {
    requireNonNull(streamTime).observe(side, eventTimeMicros);
    if (now(0) >= quietUntilMicros) {
      closeDue(dispatch);
    }
  }

  private void closeDue(Dispatch dispatch) {
    while ((isClosing = hasDueTimers(0)) && mayWork()) {
      ShardTask due = nextToFire();
      due.fire(due.nextDueMicros(), now(0), dispatch, backlog::add);
    }
    quietUntilMicros = nextToFire().nextDueMicros();
  }

  @Override
  boolean drain(Parallel parallel, long wallMicros) {
    if (run.isEmpty()) {
      return false;
    }
    List<Arrival> arrivals = run;
    run = new ArrayList<>();
    if (appliesAhead && !hasBacklog()) {
      applyAhead(arrivals, Dispatch.sharing(arrivals.size(), parallel), wallMicros);
    }
    outlet.passAll(takeTurns(arrivals, Dispatch.atOnce(wallMicros)), parallel);
    return true;
  }

  private void applyAhead(List<Arrival> arrivals, Parallel parallel, long wallMicros) {
    List<List<Arrival>> byShard =
        Stream.<List<Arrival>>generate(ArrayList::new).limit(shards.size()).toList();
    long nowMicros = now(wallMicros);
    for (Arrival arrival : arrivals) {
      nowMicros = streamTime == null ? nowMicros : Math.max(nowMicros, arrival.eventTimeMicros);
      arrival.nowMicros = nowMicros;
      byShard.get(arrival.shard).add(arrival);
    }
    Dispatch.run(
        parallel,
        shards.size(),
        (dispatch, shard) -> applyAhead(shard, byShard.get(shard), dispatch));
    quietUntilMicros = Long.MIN_VALUE;
  }

  private void applyAhead(int shard, List<Arrival> arrivals, Dispatch dispatch) {
    List<Change> held = new ArrayList<>(arrivals.size());
    heldResults.set(shard, held);
    boolean[] goesOn = {true};
    for (int start = 0; start < arrivals.size() && goesOn[0]; start += CHANGES_PER_WRITE) {
      List<Arrival> some =
          arrivals.subList(start, Math.min(arrivals.size(), start + CHANGES_PER_WRITE));
      shards.get(shard).write(0, dispatch, () -> goesOn[0] = applyWhileFree(shard, some, held));
    }
  }

  /**
   * Stops at a change that must wait for a timer or for budget, and after one that stays
   * unfinished. Returns whether it has finished them all.
   */
  private boolean applyWhileFree(int shard, List<Arrival> arrivals, List<Change> held) {
    ShardTask task = shards.get(shard);
    for (int i = 0; i < arrivals.size(); i++) {
      if (i % Prefetch.BATCH == 0) {
        prefetch(shard, arrivals.subList(i, Math.min(arrivals.size(), i + Prefetch.BATCH)));
      }
      Arrival arrival = arrivals.get(i);
      if ((streamTime != null && task.nextDueMicros() <= arrival.nowMicros)
          || !task.slice().hasRoomFor(0)
          || budget().isSpent()) {
        return false;
      }
      arrival.firstResult = held.size();
      task.applyWithinWrite(arrival.change, arrival.nowMicros, arrival);
      arrival.results = held;
      arrival.endResult = held.size();
      if (!arrival.unfinished.isEmpty()) {
        return false;
      }
    }
    return true;
  }

  private void prefetch(int shard, List<Arrival> arrivals) {
    List<KeyChanges> changes = new ArrayList<>(arrivals.size());
    long[] hashes = new long[arrivals.size()];
    for (int i = 0; i < hashes.length; i++) {
      changes.add(arrivals.get(i).change);
    }
    ChangePrefetch.run(changes);
    for (int i = 0; i < hashes.length; i++) {
      Arrival arrival = arrivals.get(i);
      hashes[i] =
          windows == null
              ? arrival.change.hash()
              : Store.hash(
                  TimeWindowOperator.entryKey(
                      windows, arrival.change.key(), arrival.eventTimeMicros));
    }
    space().shard(shard).prefetch(hashes);
  }

  /** Returns the results in their order, up to the first change that has to wait. */
  private List<Change> takeTurns(List<Arrival> arrivals, Dispatch dispatch) {
    List<Change> all = new ArrayList<>(arrivals.size());
    Collections.fill(heldResults, all);
    for (Arrival arrival : arrivals) {
      List<Change> results = arrival.results;
      if (results != null) {
        takeTurnOfApplied(arrival, results, all, dispatch);
      } else if (hasBacklog() || budget().isSpent()) {
        backlog.add(arrival.change);
      } else {
        takeTurn(arrival.change, dispatch).forEach(backlog::add);
      }
    }
    Collections.fill(heldResults, null);
    return all;
  }

  private void takeTurnOfApplied(
      Arrival arrival, List<Change> results, List<Change> all, Dispatch dispatch) {
    if (streamTime != null && !hasBacklog()) {
      advance(arrival.side, arrival.eventTimeMicros, dispatch);
    }
    if (hasBacklog()) {
      List<Change> applied = new ArrayList<>(List.of(arrival.change.first()));
      applied.addAll(results.subList(arrival.firstResult, arrival.endResult));
      backlog.add(KeyChanges.of(arrival.change.key(), applied, APPLIED));
    } else {
      for (int i = arrival.firstResult; i < arrival.endResult; i++) {
        all.add(results.get(i));
      }
    }
    for (int i = 0; i < arrival.unfinished.size(); i++) {
      backlog.add(arrival.unfinished.get(i));
    }
  }

  @Override
  boolean hasBacklog() {
    return isClosing || !backlog.isEmpty() || !outlet.waiting().isEmpty();
  }

  @Override
  void resume(Parallel parallel, long wallMicros) {
    Dispatch dispatch = Dispatch.atOnce(wallMicros);
    outlet.resume(dispatch);
    if (isClosing) {
      closeDue(dispatch);
    }
    backlog.work(this::mayWork, one -> takeTurn(one, dispatch));
  }

  @Override
  void fireTimers(Parallel parallel, long wallMicros) {
    long nowMicros = now(wallMicros);
    Dispatch dispatch = Dispatch.atOnce(wallMicros);
    for (int shard = 0; shard < shards.size() && backlog.isEmpty(); shard++) {
      shards.get(shard).fire(nowMicros, nowMicros, dispatch, backlog::add);
    }
    quietUntilMicros = Long.MIN_VALUE;
  }

  @Override
  List<Backlog> backlogs() {
    return List.of(backlog, outlet.waiting());
  }
}
