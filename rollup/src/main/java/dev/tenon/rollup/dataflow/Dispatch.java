package dev.tenon.rollup.dataflow;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.Tombstone;
import dev.tenon.rollup.store.Parallel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The changes and dead letters that one task produces. Tasks run in parallel and share nothing.
 * Their output is then delivered in the tasks' order, so the outcome is the same on any number of
 * threads.
 */
public final class Dispatch {
  /**
   * A smaller batch takes only milliseconds, so it runs on one thread and leaves the cores to
   * lookups.
   */
  private static final int LEAST_ROWS_WORTH_SHARING = 2_048;

  private enum Pace {
    /** Its effects wait for those of earlier tasks. */
    AHEAD,
    /** No earlier task is left, so its effects run at once. Its changes wait for their stage. */
    IN_TURN,
    AT_ONCE
  }

  /** What takes a task's changes when the task is done. */
  interface Receiver {
    int shardCount();

    void receive(ExchangeBatch batch);
  }

  private record Delivery(Receiver target, ExchangeBatch batch) {}

  private final List<Delivery> deliveries = new ArrayList<>(2);
  private final List<Runnable> effects = new ArrayList<>(0);

  private final Pace pace;
  private final long wallMicros;
  private long bytes;

  private Dispatch(Pace pace, long wallMicros) {
    this.wallMicros = wallMicros;
    this.pace = pace;
  }

  /** A dispatch without a buffer, for one change of a continuous query. */
  public static Dispatch atOnce() {
    return atOnce(0);
  }

  /** The same, with the wall-clock time for operators that set timers. */
  public static Dispatch atOnce(long wallMicros) {
    return new Dispatch(Pace.AT_ONCE, wallMicros);
  }

  /** For a run of a continuous query's changes, when all earlier ones have been delivered. */
  static Dispatch inTurn() {
    return new Dispatch(Pace.IN_TURN, 0);
  }

  long wallMicros() {
    return wallMicros;
  }

  /** The threads to use for so many rows. */
  public static Parallel sharing(int rows, Parallel parallel) {
    return rows < LEAST_ROWS_WORTH_SHARING ? Parallel.SERIAL : parallel;
  }

  /** Runs {@code count} tasks and delivers what they dispatch. */
  public static void run(Parallel parallel, int count, ObjIntConsumer<Dispatch> task) {
    run(parallel, count, task, index -> true);
  }

  /**
   * The same, but it delivers a task's output only if {@code keeps} says so. That is asked in
   * order.
   */
  public static void run(
      Parallel parallel, int count, ObjIntConsumer<Dispatch> task, IntPredicate keeps) {
    Dispatch[] dispatches = new Dispatch[count];
    parallel.forEach(
        count,
        index -> {
          dispatches[index] = new Dispatch(Pace.AHEAD, 0);
          task.accept(dispatches[index], index);
        });
    for (int index = 0; index < count; index++) {
      if (keeps.test(index)) {
        dispatches[index].deliveries.forEach(delivery -> delivery.target.receive(delivery.batch));
        dispatches[index].effects.forEach(Runnable::run);
      }
    }
  }

  /**
   * Applies this task's output at once, while it is in the cache, if it is all for the task's own
   * shard of one stage. That is the case when relations are joined on their key. Returns whether it
   * did.
   *
   * @param shard the task's shard, which no other task of this run uses
   */
  public boolean applyIfAllIn(int shard, long nowMicros) {
    if (deliveries.size() == 1
        && deliveries.get(0).target instanceof BatchStage stage
        && stage.canApplyEarly(deliveries.get(0).batch, shard)) {
      stage.apply(deliveries.remove(0).batch, shard, nowMicros, this);
      return true;
    }
    return false;
  }

  ExchangeBatch batchFor(Receiver target) {
    ExchangeBatch batch = findBatch(target);
    if (batch == null) {
      batch = new ExchangeBatch(target.shardCount());
      deliveries.add(new Delivery(target, batch));
    }
    return batch;
  }

  boolean hasBatchFor(Receiver target) {
    return findBatch(target) != null;
  }

  /** A linear search, since a task seldom sends to more than two stages. */
  private @Nullable ExchangeBatch findBatch(Receiver target) {
    for (int i = 0; i < deliveries.size(); i++) {
      if (deliveries.get(i).target.equals(target)) {
        return deliveries.get(i).batch;
      }
    }
    return null;
  }

  public void reject(Consumer<Rejection> deadLetters, Rejection rejection) {
    inOrder(0, () -> deadLetters.accept(rejection));
  }

  /** Runs the effect after those of earlier tasks. It passes on about so many bytes. */
  public void inOrder(long effectBytes, Runnable effect) {
    bytes += effectBytes;
    if (pace == Pace.AHEAD) {
      effects.add(effect);
    } else {
      effect.run();
    }
  }

  boolean isAtOnce() {
    return pace == Pace.AT_ONCE;
  }

  /** Of all its effects so far. */
  long bytes() {
    return bytes;
  }

  /** Applies {@code work} to a change's new row. If it fails, the row is a dead letter. */
  public <T> @Nullable T admit(
      @Nullable Row row, Function<Row, @Nullable T> work, Consumer<Rejection> deadLetters) {
    try {
      return row == null ? null : work.apply(row);
    } catch (RuntimeException failure) {
      reject(deadLetters, Rejection.of(requireNonNull(row), failure));
      return null;
    }
  }

  /**
   * Applies {@code work} to a change's old row. A failure is not reported, since the row failed in
   * the same way when it was new. A tombstone is a record of its own, so its failure is.
   */
  <T> @Nullable T retract(
      @Nullable Row row, Function<Row, @Nullable T> work, Consumer<Rejection> deadLetters) {
    if (row instanceof Tombstone) {
      return admit(row, work, deadLetters);
    }
    try {
      return row == null ? null : work.apply(row);
    } catch (RuntimeException failedWhenItCameToo) {
      return null;
    }
  }
}
