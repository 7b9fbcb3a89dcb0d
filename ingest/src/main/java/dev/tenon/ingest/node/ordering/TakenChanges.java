package dev.tenon.ingest.node.ordering;

import dev.tenon.ingest.node.jobs.RunningJob;
import dev.tenon.ingest.node.loop.Stepper;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Follows jobs until each has applied the changes that it had taken. It goes upstream first, since
 * what a job finishes is work for its followers. For the stepping thread.
 */
public final class TakenChanges {
  private final Map<RunningJob, BooleanSupplier> noted = new HashMap<>();
  private final Set<RunningJob> passed = new HashSet<>();

  TakenChanges() {}

  /** Goes on past the jobs that are stuck, and gives the reason of the first. */
  public static CompletableFuture<Optional<String>> awaitAllThatCan(Stepper stepper) {
    TakenChanges changes = new TakenChanges();
    List<String> stuck = new ArrayList<>();
    Predicate<RunningJob> isOver =
        job -> {
          if (changes.areApplied(job) || job.isStuckWithoutDeletes()) {
            return true;
          }
          String reason = job.wantsMore() ? null : job.stallReason();
          if (reason != null) {
            stuck.add(job.job().name() + " has changes that it cannot apply. " + reason);
          }
          return reason != null;
        };
    return stepper
        .submit(() -> stepper.when(() -> changes.allPass(stepper.jobs().inOrder(), isOver)))
        .thenApply(over -> stuck.stream().findFirst());
  }

  /** Whether each job has passed the test, at this call or an earlier one. */
  boolean allPass(List<RunningJob> inOrder, Predicate<RunningJob> test) {
    for (RunningJob job : inOrder) {
      if (!passed.contains(job) && !test.test(job)) {
        return false;
      }
      passed.add(job);
    }
    return true;
  }

  /** Whether the job has applied what it had when this was first asked. */
  boolean areApplied(RunningJob job) {
    return noted.computeIfAbsent(job, RunningJob::whenFinished).getAsBoolean();
  }

  boolean areNoted(RunningJob job) {
    return noted.containsKey(job);
  }
}
