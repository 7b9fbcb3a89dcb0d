package dev.tenon.ingest.node.jobs;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.job.state.DurableQueue;
import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.dataflow.LiftedDeletes;
import dev.tenon.rollup.operator.Change;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;

/**
 * Takes the deletes out of a collection's {@link Inbox}, while a fan-out holds up the rest. It
 * carries them from the newest item to the oldest. Where a slice ends it puts them down, so the
 * queue always comes to the same rows, and can be committed or fed as it is.
 */
final class InboxDeletes {
  private final DurableQueue stored;

  // The next item of the present pass, where the queue ended when that began, and whether it has
  // left a delete behind.
  private long next;
  private long passEnd;
  private boolean hasLeftSome;

  /** There is no delete in the items below this. */
  private long clearEnd;

  InboxDeletes(DurableQueue stored) {
    this.stored = stored;
  }

  boolean areAllTaken() {
    return stored.isEmpty() || clearEnd == stored.tail();
  }

  /** Does one slice, and returns the deletes that have reached the front. */
  List<Change> takeSome(Quota quota) {
    if (next < stored.head()) {
      passEnd = stored.tail();
      next = passEnd - 1;
      hasLeftSome = false;
    }
    LiftedDeletes deletes = new LiftedDeletes(row -> ((DocumentRow) row).id());
    Budget carrying = quota.sharedBy(2).open();
    for (Budget reading = quota.open(); next >= stored.head() && !reading.isSpent(); next--) {
      byte[] item = requireNonNull(stored.get(next));
      List<Change> changes = Inbox.changesIn(item);
      Deque<Change> rest = new ArrayDeque<>();
      for (int i = changes.size() - 1; i >= 0; i--) {
        Change change = changes.get(i);
        if (!deletes.take(change, !carrying.isSpent())) {
          hasLeftSome |= change.after() == null;
          rest.addFirst(change);
        } else if (change.after() == null) {
          carrying.spend(1, change.row().estimateBytes());
        }
      }
      if (rest.size() < changes.size()) {
        replace(next, new byte[0], rest);
      }
      reading.spend(1 + changes.size(), item.length);
    }
    if (next >= stored.head()) {
      replace(next, requireNonNull(stored.get(next)), deletes.all());
      return List.of();
    }
    clearEnd = hasLeftSome ? 0 : passEnd;
    return deletes.all();
  }

  private void replace(long number, byte[] start, Collection<Change> changes) {
    ByteWriter item = new ByteWriter();
    item.writeBytes(start);
    changes.forEach(change -> change.writeTo(item));
    stored.replace(number, item);
  }
}
