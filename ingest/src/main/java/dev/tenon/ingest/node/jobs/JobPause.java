package dev.tenon.ingest.node.jobs;

import dev.tenon.ingest.job.Pipeline;
import dev.tenon.ingest.job.input.DeleteScout;
import dev.tenon.ingest.job.input.TopicInput;
import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.data.row.Origin;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Whether backpressure has paused a job, and what the job may still do. Only the reason is for
 * other threads than the stepping one.
 */
public final class JobPause {
  private final Supplier<@Nullable DeleteScout> newScout;
  private volatile @Nullable String reason;
  private boolean mayFinish;
  private boolean isForMemory;
  private @Nullable DeleteScout scout;

  /**
   * @param newScout gives null for a job that has no deletes of its own to read
   */
  JobPause(Supplier<@Nullable DeleteScout> newScout) {
    this.newScout = newScout;
  }

  /**
   * @param reason null lets the job go on
   * @param mayFinish whether it still applies the changes that it has already taken
   */
  public void set(@Nullable String reason, boolean mayFinish) {
    this.reason = reason;
    this.mayFinish = mayFinish;
  }

  /** While it is paused for lack of memory, a table can still take its deletes. */
  public void takeDeletes(boolean wanted) {
    isForMemory = wanted;
    if (wanted && scout == null) {
      scout = newScout.get();
    } else if (!wanted && scout != null) {
      scout.close();
      scout = null;
    }
  }

  public boolean takesDeletes() {
    return scout != null;
  }

  /** What tells how far the deletes of one of the job's inputs have been applied. */
  public TopicInput deletesOf(TopicInput input) {
    return scout == null ? input : scout.input();
  }

  /** A delete that has been read, and cannot be applied before the pause ends. */
  public @Nullable Origin heldDelete() {
    return scout == null ? null : scout.firstHeldDelete();
  }

  @Nullable String reason() {
    return reason;
  }

  boolean letsFinish() {
    return reason == null || mayFinish;
  }

  /** Whether memory is too full for a fan-out to go on. */
  boolean stopsFanOuts() {
    return isForMemory && !mayFinish;
  }

  /** Returns whether any records had come. */
  boolean readDeletes(Budget budget, Pipeline table) {
    return scout != null && scout.step(budget, table.recordFeed(0), table.stage(0));
  }

  /** Call it once those deletes have been applied. */
  void settle() {
    if (scout != null) {
      scout.settle();
    }
  }
}
