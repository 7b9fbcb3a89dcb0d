package dev.tenon.rollup.operator.join;

import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.plan.Emit;
import org.jspecify.annotations.Nullable;

/** Builds a join's rows and passes on their changes, as its {@link Emit} setting asks. */
sealed interface JoinOutput permits NetOutput, PairingUndo, UpdateOutput {
  /** The joined row, padded where a side is null. Null if the two give no row after all. */
  @Nullable Tuple join(@Nullable Tuple left, @Nullable Tuple right);

  /** So many copies of one joined row go, and so many of another come in their place. */
  void replace(@Nullable Tuple before, long copiesBefore, @Nullable Tuple after, long copiesAfter);

  /** The size of the results that it has yet to emit. */
  long heldBytes();
}
