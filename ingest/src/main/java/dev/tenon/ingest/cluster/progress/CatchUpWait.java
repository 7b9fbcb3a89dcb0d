package dev.tenon.ingest.cluster.progress;

import dev.tenon.ingest.cluster.catalog.JobCatalog;
import dev.tenon.ingest.cluster.partition.DeployedJob;
import dev.tenon.ingest.cluster.repartition.Repartition;
import dev.tenon.ingest.job.input.DeleteScout;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.dataflow.JobGraph;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/**
 * One wait for jobs to catch up. A group's offsets are committed in the same transaction as all
 * that its records led to, so they are followed from the inputs through each pass through the
 * repartition topic.
 */
final class CatchUpWait {
  private static final long FIRST_PAUSE_NANOS = Duration.ofMillis(10).toNanos();
  private static final long LONGEST_PAUSE_NANOS = Duration.ofMillis(100).toNanos();

  private final ClusterProgress.Context context;
  private final BooleanSupplier isWanted;
  private final Consumer<String> stallReason;
  private final JobCatalog catalog;

  /** Whether it skips the jobs that cannot catch up. */
  private boolean isLenient;

  /** Whether a record counts as read once a table has looked at it for its deletes. */
  private boolean isForDeletes;

  /**
   * @param isWanted once it is false, the wait fails
   * @param stallReason is told what it is waiting for
   */
  CatchUpWait(
      ClusterProgress.Context context, BooleanSupplier isWanted, Consumer<String> stallReason) {
    this.context = context;
    this.isWanted = isWanted;
    this.stallReason = stallReason;
    catalog = context.catalog().get();
  }

  void toInputs(Collection<Long> jobIds) {
    for (Job job : catalog.upstreamFirst(jobIds)) {
      load(job);
      for (String topic : JobCatalog.topicsOf(job)) {
        reach(
            job,
            "has not yet read all of topic " + topic,
            () ->
                catalog.writersOf(topic).isEmpty()
                    ? context.offsets().stableEnds(topic)
                    : writtenEnds(topic));
      }
      drain(job);
      // Timers that come due from now on are none of this wait's concern.
      long nowMicros = context.clock().millis() * 1000;
      if (DeployedJob.isOrdered(job) || !isSettled(job, nowMicros)) {
        until(
            job,
            "is removing rows, putting records in order, or waiting for a node to take over some of its partitions",
            () -> isSettled(job, nowMicros));
        drain(job);
      }
    }
  }

  void toDeletes(Collection<Long> jobIds) {
    isForDeletes = true;
    toInputs(jobIds);
  }

  void toMerged(long jobId) {
    catalog.withId(jobId).ifPresent(this::drain);
  }

  void toFollowers(long jobId) {
    isLenient = true;
    Set<Long> reached = new HashSet<>(Set.of(jobId));
    for (Job job : catalog.jobs()) {
      if (job.id() == jobId
          || catalog.followedBy(job).values().stream().anyMatch(it -> reached.contains(it.id()))) {
        reached.add(job.id());
        drain(job);
      }
    }
  }

  /**
   * Waits until the jobs that are not stalled have caught up, and then for their standbys, since a
   * rolling restart goes on after this.
   */
  void toReadiness(Collection<Long> jobIds) {
    isLenient = true;
    toInputs(jobIds);
    isLenient = false;
    for (Job job : catalog.upstreamFirst(jobIds)) {
      until(job, "is loading its state or its standbys", () -> context.isInPlace().test(job));
    }
  }

  private boolean isSkipped(Job job) {
    return isLenient && isStalled(job);
  }

  /** Whether the job is stalled. A query reads in order, so a stalled feeder stalls it too. */
  private boolean isStalled(Job job) {
    return job.plan() instanceof Plan.Sink
        ? catalog.upstreamFirst(List.of(job.id())).stream()
            .anyMatch(it -> stallReasonOf(it).isPresent())
        : context.recentReports().get().stallReasonOf(job) != null;
  }

  private Optional<String> stallReasonOf(Job job) {
    JobReports reports = context.recentReports().get();
    return Optional.ofNullable(reports.stallReasonOf(job)).or(() -> reports.gapOf(job));
  }

  /** Waits until the job has merged the current rows of the relations that it follows. */
  void toRelations(long jobId) {
    catalog
        .withId(jobId)
        .ifPresent(
            job -> {
              toInputs(catalog.followedBy(job).values().stream().map(Job::id).toList());
              load(job);
              drain(job);
            });
  }

  private void load(Job job) {
    if (!catalog.followedBy(job).isEmpty()) {
      until(
          job,
          "is still loading the rows of its inputs",
          () ->
              context.status().get().isLoaded(job)
                  || catalog.followedBy(job).values().stream().anyMatch(this::isSkipped));
    }
  }

  private boolean isSettled(Job job, long byMicros) {
    return context.status().get().isSettled(job, byMicros);
  }

  /**
   * Waits until all that these jobs have read is committed, and readable in their output topics.
   */
  void toOutputs(Collection<Long> jobIds) {
    for (Job job : catalog.upstreamFirst(jobIds)) {
      if (job.plan() instanceof Plan.Publish) {
        load(job);
      }
      drain(job);
      String output = job.outputTopic();
      if (output != null) {
        Map<TopicPartition, Long> written = new HashMap<>();
        until(
            job,
            "has output that is not yet committed",
            () -> {
              if (written.isEmpty()) {
                written.putAll(writtenEnds(output));
              }
              Map<TopicPartition, Long> stable = context.offsets().stableEnds(output);
              return written.entrySet().stream()
                  .allMatch(end -> stable.getOrDefault(end.getKey(), 0L) >= end.getValue());
            });
      }
    }
  }

  private Map<TopicPartition, Long> writtenEnds(String topic) {
    return context.offsets().writtenEnds(context.offsets().stableEnds(topic).keySet());
  }

  /**
   * Waits until the repartition topic is merged. A record can pass through it once for each stage,
   * and a pass that adds nothing is the last.
   */
  private void drain(Job job) {
    Map<TopicPartition, Long> before = Map.of();
    for (int pass = passesOf(job); pass > 0; pass--) {
      Map<TopicPartition, Long> ends =
          reach(
              job,
              "is still merging what it has read",
              () -> context.offsets().writtenEnds(repartitionsOf(job)));
      if (ends.equals(before)) {
        return;
      }
      before = ends;
    }
  }

  private List<TopicPartition> repartitionsOf(Job job) {
    Repartition repartition = catalog.repartitionOf(job);
    return IntStream.range(0, repartition.partitions())
        .mapToObj(partition -> new TopicPartition(repartition.topic(), partition))
        .toList();
  }

  /**
   * How often a record can pass through the repartition topic: once for each stage, once more if it
   * comes from a relation or a tombstone may be relayed, and twice more if a row's key may change.
   */
  private int passesOf(Job job) {
    int stages = JobGraph.nodesOf(job).size();
    if (job.plan() instanceof Plan.Table table && table.rules().readsChangeEvents()) {
      return stages + 2;
    }
    return stages == 1 && catalog.followedBy(job).isEmpty() ? 1 : stages + 1;
  }

  /** Waits until the job's group has passed the ends as they are now, and returns those. */
  private Map<TopicPartition, Long> reach(
      Job job, String state, Supplier<Map<TopicPartition, Long>> endsNow) {
    String group = catalog.names().applicationId(job.id());
    Map<TopicPartition, Long> ends = new HashMap<>();
    Map<TopicPartition, Long> unreached = new HashMap<>();
    Map<TopicPartition, Long> firsts = new HashMap<>();
    until(
        job,
        state,
        () -> {
          if (ends.isEmpty()) {
            ends.putAll(endsNow.get());
            unreached.putAll(ends);
          }
          if (isLenient) {
            JobReports reports = context.recentReports().get();
            unreached.keySet().removeIf(partition -> reports.hasGapIn(job, partition.topic()));
          }
          Map<TopicPartition, Long> committed = context.offsets().committed(group);
          if (isForDeletes && DeleteScout.canServe(job)) {
            String topic = JobCatalog.topicsOf(job).get(0);
            context
                .scouted()
                .apply(job)
                .forEach(
                    (partition, offset) ->
                        committed.merge(new TopicPartition(topic, partition), offset, Math::max));
          }
          Map<TopicPartition, Long> positions = new HashMap<>();
          unreached.forEach(
              (partition, end) -> {
                long position =
                    end == 0
                        ? 0
                        : committed.containsKey(partition)
                            ? committed.get(partition)
                            : firsts.computeIfAbsent(
                                partition, it -> context.offsets().first(job, it));
                if (position < end) {
                  positions.put(partition, position);
                }
              });
          unreached.keySet().retainAll(positions.keySet());
          unreached
              .keySet()
              .removeAll(
                  positions.isEmpty()
                      ? Set.of()
                      : context.probe().emptyAmong(group, positions, ends));
          return unreached.isEmpty();
        });
    return ends;
  }

  /** Polls until the condition holds or the job is dropped. */
  private void until(Job job, String state, BooleanSupplier condition) {
    long pauseNanos = FIRST_PAUSE_NANOS;
    while (context.catalog().get().withId(job.id()).isPresent()) {
      try {
        if (isSkipped(job) || condition.getAsBoolean()) {
          return;
        }
        stallReason.accept(
            job.name() + " " + state + "." + stallReasonOf(job).map(" "::concat).orElse(""));
      } catch (TenonException unanswered) {
        stallReason.accept(job.name() + " " + state + ". " + unanswered.getMessage());
      }
      if (!isWanted.getAsBoolean()) {
        throw new CancellationException();
      }
      LockSupport.parkNanos(pauseNanos);
      pauseNanos = Math.min(LONGEST_PAUSE_NANOS, pauseNanos * 5 / 4);
    }
  }
}
