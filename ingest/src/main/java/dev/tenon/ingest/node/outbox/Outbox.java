package dev.tenon.ingest.node.outbox;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.ingest.job.context.RuntimeContext;
import dev.tenon.ingest.job.output.RecordSink;
import dev.tenon.ingest.job.state.DurableQueue;
import dev.tenon.ingest.job.state.JobMetadata;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.dataflow.Rejection;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import java.io.Writer;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A transactional outbox, which publishes a job's messages exactly once. They are committed with
 * the rows that they describe, then published, then removed.
 *
 * <p>Each batch has a random mark, which the publisher records in the same transaction. After a
 * crash or a failure, the last mark says which batches went out. A counter would not do, since a
 * restored backup counts the same numbers again.
 *
 * <p>A message that its topic refuses for good is dead-lettered, or it would hold up all that
 * follow it. While the {@link OutputClaim} is held, nothing is published.
 */
public final class Outbox implements RecordSink {
  private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
  private static final SecureRandom MARKS = new SecureRandom();
  private static final int BATCH_BYTES = 256 << 10;
  private static final int BATCHES_PER_TRANSACTION = 256;
  private static final long LEAST_BYTES_WORTH_EXPECTING = 4 << 20;
  private static final long RETRY_MILLIS = 1000;
  private static final int MOST_LOGGED_CAUSES = 8;

  private final String name;
  private final String relation;
  private final Plan.Publish.@Nullable Mode mode;
  private final JobMetadata metadata;
  private final DurableQueue queue;
  private final RuntimeContext runtime;
  private final OutboxSender sender;
  private final Consumer<Rejection> deadLetters;

  private volatile OutputClaim claim;
  private @Nullable OutputClaim storedClaim;
  private boolean isNew;

  /** The claim as last committed. One that a crash could undo must not reach the broker. */
  private @Nullable OutputClaim durableClaim;

  // Batches below these numbers are durable, and published.
  private long durableEnd;
  private long publishedEnd;

  /** Batches below this number go one at a time, since more of their messages may be refused. */
  private long suspectEnd;

  // Counts removals of unsent messages. Nothing is published until they are all durable.
  private long removals;
  private long durableRemovals;

  private @Nullable CompletableFuture<OutboxSender.Outcome> attempt;
  private long attemptEnd;
  private boolean mustRecover = true;
  private boolean closed;
  private long retryAtMillis;
  private final AtomicLong failures = new AtomicLong();
  private volatile @Nullable String error;
  private final Set<String> loggedCauses = new HashSet<>();

  /**
   * @param deadLetters takes the messages that their topic refuses
   */
  public Outbox(
      Job job,
      JobMetadata metadata,
      RuntimeContext runtime,
      String nodeId,
      Consumer<Rejection> deadLetters) {
    this.deadLetters = deadLetters;
    this.metadata = metadata;
    this.name = job.name();
    this.runtime = runtime;
    relation = job.relation();
    mode = job.plan() instanceof Plan.Publish publish ? publish.mode() : null;
    queue = new DurableQueue(metadata, JobMetadata.Section.OUTBOX);
    sender = new OutboxSender(job, queue, runtime, nodeId);
    publishedEnd = queue.head();
    durableEnd = queue.tail();
    storedClaim = OutputClaim.storedIn(metadata);
    durableClaim = storedClaim;
    isNew = storedClaim == null && queue.tail() == 1;
    // A new collection takes its topic at once, so that a former owner stops.
    OutputClaim.State first =
        isNew && mode != null ? OutputClaim.State.TAKING : OutputClaim.State.OWNED;
    claim =
        requireNonNullElse(storedClaim, new OutputClaim(first, MARKS.nextLong(), !isNew, false));
  }

  /** Goes on for a query's next version. */
  public void redefine(Job job) {
    sender.define(job);
  }

  /** Gathers messages into batches. Several tasks may each use one at the same time. */
  private final class Batcher implements Writer {
    private final OutboxBatch batch = new OutboxBatch();

    @Override
    public void accept(Topics.Outgoing message) {
      if (batch.bytes().size() == 0) {
        batch.begin(MARKS.nextLong());
      }
      batch.add(message);
      if (batch.bytes().size() >= BATCH_BYTES) {
        queue.add(batch.bytes());
        // More will follow, so it keeps its array.
        batch.bytes().truncate(0);
      }
    }

    @Override
    public void flush() {
      if (batch.bytes().size() > 0) {
        queue.add(batch.bytes());
      }
      batch.bytes().clear();
    }
  }

  @Override
  public Writer newWriter() {
    return new Batcher();
  }

  /**
   * Keeps the store from shrinking during a load, when the outbox empties and fills at each commit.
   */
  public void keepRoom(boolean wanted) {
    metadata.shard().keepRoom(wanted);
  }

  /** Grows the store first, since all writers would be blocked while it grew under them. */
  @Override
  public void expect(long bytes) {
    if (bytes >= LEAST_BYTES_WORTH_EXPECTING) {
      metadata.shard().expectLargeValues(bytes);
    }
  }

  public void add(Topics.Outgoing message) {
    Batcher batcher = new Batcher();
    batcher.accept(message);
    batcher.flush();
  }

  /**
   * Stores its claim, and returns what to do once all that it holds now is durable.
   *
   * @param hasTopics whether the job writes to any
   */
  public Runnable prepareCommit(boolean hasTopics) {
    if ((hasTopics || queue.tail() > 1) && !claim.equals(storedClaim)) {
      claim.storeIn(metadata);
      storedClaim = claim;
    }
    long end = queue.tail();
    long removalsSoFar = removals;
    OutputClaim stored = storedClaim;
    return () -> {
      durableClaim = stored;
      durableEnd = end;
      durableRemovals = removalsSoFar;
    };
  }

  /** Whether it has messages that cannot be published before the next commit. */
  public boolean awaitsCommit() {
    return queue.tail() > durableEnd || removals != durableRemovals;
  }

  public long durableEnd() {
    return durableEnd;
  }

  /** Also true while it is held, or once it is closed, since waiting longer would not help. */
  public boolean hasPublished(long end) {
    return publishedEnd >= end || closed || isHeld();
  }

  /** Whether it publishes nothing until {@link #resume}. */
  public boolean isHeld() {
    return claim.isHeld();
  }

  /** Whether it is held, and its topic may lack something. */
  public boolean isWithholding() {
    return isHeld() && (isRepairedFromRows() || bytes() > 0);
  }

  /**
   * Whether a repair can rebuild its output from the rows, so that a held outbox need not keep it.
   */
  public boolean isRepairedFromRows() {
    return mode != null && mode != Plan.Publish.Mode.ONCE;
  }

  /** Holds a restored job before its first step, since another daemon may own its topics now. */
  public void holdAsRestored() {
    hold(OutputClaim.State.RESTORED);
  }

  /** Holds a job before its first step, because it replaces one that is held. */
  public void holdLike(Outbox other) {
    hold(other.claim.state());
  }

  private void hold(OutputClaim.State state) {
    claim = claim.in(state);
    isNew = false;
    mustRecover = true;
    error = null;
    LOG.warn("{}: {}", name, error());
  }

  /** Takes its topics from whoever publishes there. Returns false unless it was held. */
  public boolean resume() {
    boolean wasHeld = isHeld();
    if (wasHeld) {
      claim =
          new OutputClaim(
              OutputClaim.State.TAKING,
              MARKS.nextLong(),
              claim.hasUnsettledFirstId(),
              mode != null);
    }
    return wasHeld;
  }

  /**
   * Has the topic compared with the rows, to make up for changes that it never got. Returns false
   * if that cannot be done, or not yet: a message that is still queued could undo the repair.
   */
  public boolean beginRepair() {
    boolean isPossible = isRepairedFromRows() && queue.isEmpty();
    if (isPossible) {
      claim = claim.needingRepair(true);
    }
    return isPossible;
  }

  /** Whether it has been resumed, and its topic has yet to be compared with the rows. */
  public boolean needsRepair() {
    return claim.needsRepair() && !isHeld();
  }

  /** Whether all other publishers are fenced, so that the topic shows all that they wrote. */
  boolean ownsTopic() {
    return claim.state() == OutputClaim.State.OWNED;
  }

  void noteRepaired() {
    claim = claim.needingRepair(false);
  }

  /** Takes in the result of the last attempt to publish, and starts the next if one is due. */
  public boolean step() {
    boolean finished = attempt != null && attempt.isDone();
    if (attempt != null && finished) {
      finish(attempt);
      attempt = null;
    }
    if (isHeld()) {
      if (isRepairedFromRows()) {
        removeBelow(queue.tail());
      }
    } else if (attempt == null && isDue()) {
      attempt = CompletableFuture.supplyAsync(nextAttempt(), runtime.background());
      var unused = attempt.whenComplete((outcome, failure) -> runtime.wake().run());
      return true;
    }
    return finished;
  }

  private boolean isDue() {
    boolean mayHoldRepeats = claim.needsRepair() && !isRepairedFromRows();
    boolean takes = claim.state() == OutputClaim.State.TAKING && claim.equals(durableClaim);
    // A new job connects while its first batches wait for their commit.
    boolean connects = isNew && !queue.isEmpty() && claim.equals(durableClaim);
    return (takes || connects || (publishedEnd < durableEnd && !mayHoldRepeats))
        && durableRemovals == removals
        && runtime.clock().millis() >= retryAtMillis;
  }

  private Supplier<OutboxSender.Outcome> nextAttempt() {
    long start = publishedEnd;
    if (mustRecover) {
      OutputClaim now = claim;
      boolean asNew = isNew;
      long end = durableEnd;
      return () -> sender.recover(now, asNew, start, end);
    }
    long end = Math.min(durableEnd, start + (start < suspectEnd ? 1 : BATCHES_PER_TRANSACTION));
    attemptEnd = end;
    return () -> sender.publish(start, end);
  }

  private void finish(CompletableFuture<OutboxSender.Outcome> done) {
    OutboxSender.Outcome outcome;
    try {
      outcome = done.join();
    } catch (CompletionException failure) {
      fail(String.valueOf(requireNonNullElse(failure.getCause(), failure).getMessage()));
      return;
    }
    mustRecover = !(outcome instanceof OutboxSender.Published);
    if (outcome instanceof OutboxSender.Published published) {
      // A recovery alone does not clear the error while a batch has yet to go out.
      if (error != null && (published.end() > publishedEnd || publishedEnd >= durableEnd)) {
        LOG.info("{} is publishing again.", name);
        loggedCauses.clear();
        error = null;
      }
      isNew = false;
      claim = claim.ownedAt(published.mark());
      removeBelow(published.end());
    } else if (outcome instanceof OutboxSender.Found found) {
      removeBelow(found.end());
      removals++;
    } else if (outcome instanceof OutboxSender.Refused refused) {
      reject(refused.reasons());
    } else {
      hold(OutputClaim.State.DISPLACED);
    }
  }

  private void fail(String reason) {
    if (isUnlogged(reason)) {
      LOG.warn("{} cannot publish, and will keep trying. {}", name, reason);
    }
    mustRecover = true;
    error = "It cannot publish. " + reason;
    failures.incrementAndGet();
    retryAtMillis = runtime.clock().millis() + RETRY_MILLIS;
  }

  private void removeBelow(long end) {
    queue.removeBelow(end);
    publishedEnd = end;
  }

  /**
   * Whether the cause after the colon is yet to be logged. One outage fails many kinds of request.
   */
  private boolean isUnlogged(String reason) {
    return loggedCauses.size() < MOST_LOGGED_CAUSES
        && loggedCauses.add(reason.substring(reason.indexOf(':') + 1));
  }

  private void reject(Map<Integer, String> reasons) {
    suspectEnd = Math.max(suspectEnd, attemptEnd);
    int last = Collections.max(reasons.keySet());
    AtomicInteger place = new AtomicInteger();
    for (long number = publishedEnd; place.get() <= last; number++) {
      removeFrom(
          number,
          message -> {
            String reason = reasons.get(place.getAndIncrement());
            if (reason != null) {
              deadLetters.accept(Rejection.of(message, reason));
            }
            return reason != null;
          });
    }
  }

  public long firstBatch() {
    return queue.head();
  }

  public long endBatch() {
    return queue.tail();
  }

  /** Takes messages out of a batch that is not being published. Each is tested once, in order. */
  void removeFrom(long number, Predicate<Topics.Outgoing> unwanted) {
    byte[] batch = requireNonNull(queue.get(number));
    List<Topics.Outgoing> all = OutboxBatch.messagesOf(batch);
    List<Topics.Outgoing> kept = all.stream().filter(unwanted.negate()).toList();
    if (kept.size() < all.size()) {
      OutboxBatch rest = new OutboxBatch();
      rest.begin(OutboxBatch.markOf(batch));
      kept.forEach(rest::add);
      queue.replace(number, rest.bytes());
      removals++;
    }
  }

  public long bytes() {
    return queue.bytes();
  }

  /** How many attempts to publish have failed in this process. */
  public long failures() {
    return failures.get();
  }

  public @Nullable String error() {
    String held = claim.whyHeld(relation);
    return held != null ? held : error;
  }

  /** Runs {@code then} once no attempt reads the job's metadata any more. */
  public void close(Runnable then) {
    closed = true;
    sender.stopClaiming();
    CompletableFuture<?> last = attempt == null ? CompletableFuture.allOf() : attempt;
    var unused =
        last.whenCompleteAsync(
            (reached, failure) -> {
              then.run();
              sender.close();
            },
            runtime.background());
  }
}
