package dev.tenon.rollup.dataflow;

import dev.tenon.rollup.store.Parallel;
import java.util.function.ObjIntConsumer;

/**
 * Takes a continuous query's rows through stateless steps on all cores. What comes of them is
 * delivered in the rows' order.
 */
final class OrderedPass {
  private static final int ROWS_PER_TASK = 256;

  private OrderedPass() {}

  /**
   * @param mostHeldBytes of all results that wait for their turn. A task that has made its share
   *     leaves its other rows until that turn, when their results need not wait
   * @param step passes on the row with that number
   */
  static void run(Parallel parallel, int rows, long mostHeldBytes, ObjIntConsumer<Dispatch> step) {
    int tasks = (rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    Dispatch.run(
        Dispatch.sharing(rows, parallel),
        tasks,
        (dispatch, task) -> {
          int end = Math.min(rows, (task + 1) * ROWS_PER_TASK);
          int next = task * ROWS_PER_TASK;
          while (next < end && dispatch.heldBytes() <= mostHeldBytes / tasks) {
            step.accept(dispatch, next++);
          }
          int rest = next;
          dispatch.inOrder(0, () -> finish(rest, end, step));
        });
  }

  private static void finish(int from, int to, ObjIntConsumer<Dispatch> step) {
    Dispatch dispatch = Dispatch.atOnce();
    for (int row = from; row < to; row++) {
      step.accept(dispatch, row);
    }
  }
}
