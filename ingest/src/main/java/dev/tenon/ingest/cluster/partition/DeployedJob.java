package dev.tenon.ingest.cluster.partition;

import dev.tenon.ingest.cluster.config.ClusterNames;
import dev.tenon.ingest.cluster.repartition.Repartition;
import dev.tenon.ingest.cluster.throttle.JobThrottle;
import dev.tenon.ingest.format.schema.ResolvedSchemas;
import dev.tenon.ingest.job.output.JobOutput;
import dev.tenon.ingest.job.output.QueryOutput;
import dev.tenon.ingest.job.output.RecordSink;
import dev.tenon.ingest.node.jobs.CrashLog;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.dataflow.Rejection;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import java.time.InstantSource;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A job, with what it takes to run it in a cluster.
 *
 * @param followed the jobs behind its inputs, for those that are relations
 * @param ownTopics those of its topics that the cluster's own jobs write
 * @param deadLetterBytes for all its partitions together
 * @param rejectionReasons why a record's topic would refuse it, or null if it would not
 */
public record DeployedJob(
    Job job,
    Map<Integer, Job> followed,
    Set<String> ownTopics,
    Repartition repartition,
    ClusterNames names,
    ResolvedSchemas schemas,
    InstantSource clock,
    Quota quota,
    long deadLetterBytes,
    JobThrottle throttle,
    CrashLog crashes,
    Function<Topics.Outgoing, @Nullable String> rejectionReasons) {
  /** Passes on the records that their topic takes, and makes dead letters of the others. */
  Consumer<Topics.Outgoing> rejectingInvalid(
      Consumer<Topics.Outgoing> records, Consumer<Rejection> deadLetters) {
    return record -> {
      String reason = rejectionReasons.apply(record);
      if (reason == null) {
        records.accept(record);
      } else {
        deadLetters.accept(Rejection.of(record, reason));
      }
    };
  }

  /** As {@link QueryOutput#of}, with the records screened. */
  public JobOutput queryOutput(Consumer<Topics.Outgoing> records, Consumer<Rejection> deadLetters) {
    return QueryOutput.of(
        job, schemas, RecordSink.of(rejectingInvalid(records, deadLetters)), deadLetters);
  }

  /** Whether it takes the records of all its topics' partitions in one order of time. */
  public static boolean isOrdered(Job job) {
    return job.plan() instanceof Plan.Sink query && query.needsTimeOrder();
  }

  public long nowMicros() {
    return clock.millis() * 1000;
  }
}
