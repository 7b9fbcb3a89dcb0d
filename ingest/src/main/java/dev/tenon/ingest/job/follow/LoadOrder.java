package dev.tenon.ingest.job.follow;

import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * In what order a new job loads its inputs. Any order gives the same rows, but a row that comes
 * before its partner is read again, and in an outer join is first padded and then retracted.
 */
public final class LoadOrder {
  private final IntToLongFunction sizeOfInput;

  private LoadOrder(IntToLongFunction sizeOfInput) {
    this.sizeOfInput = sizeOfInput;
  }

  /** The numbers of the inputs, in groups. Those of one group are scanned in step. */
  public static List<List<Integer>> of(Job job, IntToLongFunction sizeOfInput) {
    return job.plan() instanceof Plan.Stored root
            && root.view() != null
            && root.view().provenance() != null
        ? new LoadOrder(sizeOfInput).groups(root)
        : List.of(IntStream.range(0, job.inputs().size()).boxed().toList());
  }

  private List<List<Integer>> groups(Plan plan) {
    if (plan instanceof Plan.Read read) {
      return List.of(List.of(read.input()));
    } else if (plan instanceof Plan.Step step) {
      return groups(step.input());
    } else if (plan instanceof Plan.Latest latest) {
      return groups(latest.input());
    } else if (plan instanceof Plan.Union union) {
      return union.inputs().stream().flatMap(input -> groups(input).stream()).toList();
    } else if (plan instanceof Plan.Aggregation merge) {
      List<List<Integer>> groups = groups(merge.input());
      boolean sharesOneKey = merge.provenance() == null;
      return sharesOneKey ? List.of(groups.stream().flatMap(List::stream).toList()) : groups;
    }
    return groupsOf((Plan.Join) plan);
  }

  /** The side that would be padded comes last, or else the larger. */
  private List<List<Integer>> groupsOf(Plan.Join join) {
    List<List<Integer>> left = groups(join.left().input());
    List<List<Integer>> right = groups(join.right().input());
    boolean isLeftLast =
        join.left().preserved() == join.right().preserved()
            ? size(left) >= size(right)
            : join.left().preserved();
    List<List<Integer>> groups = new ArrayList<>(isLeftLast ? right : left);
    groups.addAll(isLeftLast ? left : right);
    return groups;
  }

  private long size(List<List<Integer>> groups) {
    return groups.stream().flatMap(List::stream).mapToLong(sizeOfInput::applyAsLong).sum();
  }
}
