package dev.tenon.rollup.dataflow;

import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.store.Parallel;
import java.util.function.ObjIntConsumer;

/**
 * Takes a continuous query's rows through stateless steps on all cores. What comes of them is
 * delivered in the rows' order, and its bytes are spent from a budget.
 */
final class OrderedPass {
  private static final int ROWS_PER_TASK = 256;

  private final ObjIntConsumer<Dispatch> step;
  private final long mostBytes;
  private int doneRows;
  private long deliveredBytes;

  private OrderedPass(ObjIntConsumer<Dispatch> step, long mostBytes) {
    this.step = step;
    this.mostBytes = mostBytes;
  }

  /**
   * Stops once the budget's bytes are spent. Returns how many rows it has done, which is at least
   * one. Nothing is delivered of the others, though {@code step} may have seen them.
   *
   * @param step passes on the row with that number
   */
  static int runWithin(Parallel parallel, int rows, Budget budget, ObjIntConsumer<Dispatch> step) {
    OrderedPass pass = new OrderedPass(step, Math.max(0, budget.bytesLeft()));
    pass.run(parallel, rows, budget);
    return pass.doneRows;
  }

  private void run(Parallel parallel, int rows, Budget budget) {
    Parallel threads = Dispatch.sharing(rows, parallel);
    if (threads.threads() == 1) {
      deliverUpTo(rows);
    } else {
      int tasks = (rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
      long shareBytes = budget.quota().bytes() / tasks;
      Dispatch.run(
          threads,
          tasks,
          (dispatch, task) ->
              workAhead(
                  task * ROWS_PER_TASK,
                  Math.min(rows, (task + 1) * ROWS_PER_TASK),
                  shareBytes,
                  dispatch),
          task -> deliveredBytes <= mostBytes);
    }
    budget.spend(0, deliveredBytes);
  }

  /** Once it holds its share of bytes, it leaves the other rows until its turn. */
  private void workAhead(int start, int end, long shareBytes, Dispatch dispatch) {
    int next = start;
    while (next < end && dispatch.bytes() <= shareBytes) {
      step.accept(dispatch, next++);
    }
    int reached = next;
    dispatch.inOrder(
        0,
        () -> {
          doneRows = reached;
          deliveredBytes += dispatch.bytes();
          deliverUpTo(end);
        });
  }

  private void deliverUpTo(int end) {
    Dispatch dispatch = Dispatch.inTurn();
    while (doneRows < end && dispatch.bytes() <= mostBytes - deliveredBytes) {
      step.accept(dispatch, doneRows++);
    }
    deliveredBytes += dispatch.bytes();
  }
}
