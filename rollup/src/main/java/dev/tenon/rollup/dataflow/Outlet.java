package dev.tenon.rollup.dataflow;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.bytes.Prefetch;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.plan.Exchange;
import dev.tenon.rollup.store.Parallel;
import dev.tenon.rollup.store.Shard;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Passes a {@link RecordStage}'s results on, in their order. The steps after a stage can make huge
 * rows of small results, so once those rows have used up a quota's bytes, the other results wait.
 */
final class Outlet {
  private final Backlog waiting;
  private @Nullable ChangeListener next;
  private Budget budget = Quota.UNLIMITED.open();

  Outlet(Shard shard) {
    waiting = Backlog.ofResults(shard);
  }

  void leadTo(ChangeListener listener) {
    next = listener;
  }

  Backlog waiting() {
    return waiting;
  }

  void beginSlice(Quota quota) {
    budget = quota.open();
  }

  void pass(@Nullable Row before, @Nullable Row after, Dispatch dispatch) {
    if (isOpen()) {
      deliverAtOnce(before, after, dispatch);
    } else {
      keep(new Change(0, before, after));
    }
  }

  void passAll(List<Change> results, Parallel parallel) {
    int passed =
        isOpen()
            ? OrderedPass.runWithin(
                parallel, results.size(), budget, (dispatch, i) -> deliver(results, i, dispatch))
            : 0;
    results.subList(passed, results.size()).forEach(this::keep);
  }

  /** Passes on as many of the waiting results as the budget allows. */
  void resume(Dispatch dispatch) {
    waiting.work(
        () -> !budget.isSpent(),
        result -> {
          deliverAtOnce(result.first().before(), result.first().after(), dispatch);
          return List.of();
        });
  }

  private boolean isOpen() {
    return waiting.isEmpty() && !budget.isSpent();
  }

  /** A result needs no key. */
  private void keep(Change result) {
    waiting.add(new KeyChanges(Exchange.EVERY_SHARD, 0, result));
  }

  private void deliver(List<Change> results, int index, Dispatch dispatch) {
    if (index % Prefetch.BATCH == 0) {
      ResultPrefetch.run(results.subList(index, Math.min(results.size(), index + Prefetch.BATCH)));
    }
    deliver(results.get(index).before(), results.get(index).after(), dispatch);
  }

  private void deliverAtOnce(@Nullable Row before, @Nullable Row after, Dispatch dispatch) {
    long earlierBytes = dispatch.bytes();
    deliver(before, after, dispatch);
    budget.spend(0, dispatch.bytes() - earlierBytes);
  }

  private void deliver(@Nullable Row before, @Nullable Row after, Dispatch dispatch) {
    requireNonNull(next).changed(ChangeListener.NO_SHARD, before, after, dispatch);
  }
}
