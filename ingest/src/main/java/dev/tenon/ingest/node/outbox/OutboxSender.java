package dev.tenon.ingest.node.outbox;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.format.schema.SchemaSource;
import dev.tenon.ingest.job.context.RuntimeContext;
import dev.tenon.ingest.job.state.DurableQueue;
import dev.tenon.ingest.source.Broker;
import dev.tenon.ingest.source.Publisher;
import dev.tenon.ingest.source.RefusedRecords;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import java.util.Collections;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The blocking half of an {@link Outbox}: it takes queued batches to the broker, and after a start
 * or a failure finds out which went out, and whether another daemon has published since. One call
 * runs at a time, and none changes the job's metadata.
 */
final class OutboxSender {
  sealed interface Outcome {}

  /** Batches below {@code end} are published, and the broker holds {@code mark}. */
  record Published(long end, long mark) implements Outcome {}

  /** Batches below {@code end} had gone out. Their removal must be durable before it goes on. */
  record Found(long end) implements Outcome {}

  /** Nothing went out. The reasons are by the message's place, counted from the first batch. */
  record Refused(Map<Integer, String> reasons) implements Outcome {}

  record Displaced() implements Outcome {}

  private final DurableQueue queue;
  private final Broker broker;
  private final SchemaSource schemas;
  private final String firstId;
  private final Publisher publisher;

  /** Whether the broker has had a mark from this process. */
  private boolean hasClaimed;

  private volatile boolean stopped;

  OutboxSender(Job job, DurableQueue queue, RuntimeContext runtime, String nodeId) {
    this.queue = queue;
    broker = runtime.broker();
    schemas = runtime.schemas();
    firstId = "tenon-" + nodeId + "-" + job.id();
    // The job's name tells apart jobs with one id, which two copies of a data folder may
    // create.
    publisher =
        broker.publisher(
            job.plan() instanceof Plan.Publish publish
                ? Publisher.idOfTopic(publish.topic())
                : firstId + "-" + job.name());
    define(job);
  }

  void define(Job job) {
    if (job.plan() instanceof Plan.Sink query && query.target() != null) {
      publisher.writeRowsOf(query.target(), new TableRecords(query.target(), schemas));
    }
  }

  /**
   * Becomes the one publisher of its id, unless another daemon has.
   *
   * @param isNew whether this process made the job, which has published nothing so far
   */
  Outcome recover(OutputClaim claim, boolean isNew, long start, long end) {
    long lastMark = claim.lastMark();
    long reached = start;
    boolean takes = isNew || claim.state() == OutputClaim.State.TAKING;
    if (claim.hasUnsettledFirstId()) {
      try (Publisher first = broker.publisher(firstId)) {
        first.takeOver();
        Publisher.Mark last = first.lastCommitted();
        reached = after(last, start, end);
        lastMark = last == null || takes ? lastMark : last.value();
      }
    }
    // The mark is read before fencing, so that a daemon that has taken over is not disturbed.
    if (!takes && isForeign(publisher.lastWritten(), lastMark, start, end)) {
      return new Displaced();
    }
    publisher.takeOver();
    Publisher.Mark last = isNew ? null : publisher.lastCommitted();
    if (stopped || (!takes && isForeign(last, lastMark, start, end))) {
      return new Displaced();
    }
    reached = Math.max(reached, after(last, start, end));
    if (takes && reached > start) {
      // The new claim's mark will replace this one, so these batches' removal must be durable
      // first.
      return new Found(reached);
    }
    long mark = reached > start ? markOf(reached - 1) : lastMark;
    publisher.publish(mark, Collections.emptyIterator());
    hasClaimed = true;
    return new Published(reached, mark);
  }

  /**
   * Whether another daemon wrote the mark. One from before this process is ours if it is stored
   * here.
   */
  private boolean isForeign(Publisher.@Nullable Mark mark, long lastMark, long start, long end) {
    return mark != null
        && !mark.isOwn()
        && (hasClaimed || (mark.value() != lastMark && after(mark, start, end) == start));
  }

  /** The number after the batch with this mark, or {@code start} if there is none. */
  private long after(Publisher.@Nullable Mark mark, long start, long end) {
    for (long number = start; number < end && mark != null; number++) {
      if (markOf(number) == mark.value()) {
        return number + 1;
      }
    }
    return start;
  }

  Outcome publish(long start, long end) {
    var messages =
        new OutboxBatch.Reader(
            LongStream.range(start, end)
                .mapToObj(number -> requireNonNull(queue.get(number)))
                .iterator());
    long mark = markOf(end - 1);
    try {
      publisher.publish(mark, messages);
      return new Published(end, mark);
    } catch (RefusedRecords refused) {
      return new Refused(refused.reasons());
    }
  }

  private long markOf(long number) {
    return OutboxBatch.markOf(requireNonNull(queue.get(number)));
  }

  /** Stops it from claiming the topic, which would displace the job's successor. For any thread. */
  void stopClaiming() {
    stopped = true;
  }

  void close() {
    publisher.close();
  }
}
