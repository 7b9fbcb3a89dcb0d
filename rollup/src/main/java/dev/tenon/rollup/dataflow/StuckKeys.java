package dev.tenon.rollup.dataflow;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.operator.Slice;
import dev.tenon.rollup.operator.join.JoinOperator;
import dev.tenon.rollup.plan.Exchange;
import dev.tenon.rollup.plan.Plan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a stage's deletes pass the fan-outs that memory has no room for. Other keys simply go first.
 * Under a stuck key, the pairs made so far are taken back, the deletes are applied, and the fan-out
 * begins again with what they have left of it.
 */
final class StuckKeys {
  /** By side: whether its changes come as its relation made them, with each update in one piece. */
  private final boolean[] isDirect;

  StuckKeys(Plan.Keyed node) {
    List<Exchange> exchanges = node.exchanges();
    isDirect = new boolean[exchanges.size()];
    for (int side = 0; side < isDirect.length; side++) {
      Plan input = exchanges.get(side).input();
      while (input instanceof Plan.Step step) {
        input = step.input();
      }
      isDirect[side] = input instanceof Plan.Read;
    }
  }

  /** Whether it is a fan-out that adds rows. */
  static boolean isStuck(KeyChanges group) {
    return group.cursor() != null && !group.onlyDeletes() && !isUndoing(group);
  }

  private static boolean isUndoing(KeyChanges group) {
    byte[] cursor = group.cursor();
    return cursor != null && JoinOperator.isUndoing(cursor);
  }

  /** One key's unfinished work with its deletes in front, or null if it has none that are held. */
  @Nullable List<KeyChanges> withDeletesFirst(List<KeyChanges> groups) {
    KeyChanges first = groups.get(0);
    if (!isStuck(first)) {
      return null;
    }
    List<Change> changes = groups.stream().flatMap(group -> group.changes().stream()).toList();
    LiftedDeletes deletes = new LiftedDeletes(row -> row);
    Deque<Change> rest = new ArrayDeque<>();
    Change next = null;
    for (int i = changes.size() - 1; i >= 0; i--) {
      Change change = changes.get(i);
      next = deletes.take(change, !mayBeUpdatedBy(change, next)) ? null : change;
      if (next != null) {
        rest.addFirst(change);
      }
    }
    if (rest.size() == changes.size()) {
      return null;
    }
    List<KeyChanges> sorted = new ArrayList<>();
    byte[] undoing = JoinOperator.undoing(requireNonNull(first.cursor()));
    if (undoing != null) {
      sorted.add(KeyChanges.of(first.key(), first.changes(), undoing));
    }
    Stream.of(deletes.all(), List.copyOf(rest))
        .filter(some -> !some.isEmpty())
        .forEach(some -> sorted.add(KeyChanges.of(first.key(), some, null)));
    return sorted;
  }

  /** An earlier join sends an update as a retraction, and then an insert. */
  private boolean mayBeUpdatedBy(Change retraction, @Nullable Change next) {
    return !isDirect[retraction.side()]
        && next != null
        && next.side() == retraction.side()
        && next.before() == null;
  }

  /** The heap that its changes from an earlier stage take. */
  long bytesFromEarlierStage(KeyChanges group) {
    return group.changes().stream()
        .filter(it -> !isDirect[it.side()])
        .mapToLong(it -> Slice.heapBytes(it.before()) + Slice.heapBytes(it.after()))
        .sum();
  }

  /** Whether any of the changes is a delete, or could have been caused by one. */
  boolean mayDelete(KeyChanges group) {
    return isUndoing(group)
        || group.changes().stream()
            .anyMatch(it -> it.before() != null && (it.after() == null || !isDirect[it.side()]));
  }
}
