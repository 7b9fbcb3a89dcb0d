package dev.tenon.ingest.job;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.ingest.broker.Publisher;
import dev.tenon.ingest.flow.Rejection;
import dev.tenon.rollup.engine.Topics;
import dev.tenon.rollup.error.ErrorCode;
import dev.tenon.rollup.error.TenonException;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.row.Origin;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Messages on their way to topics, exactly once. They are committed with the rows that they tell
 * of, published only after that, and removed only after that. Each batch has a random mark, which
 * the publisher records in the same transaction: after a crash or a failure, that says which
 * batches went out. A count would not do, since a restored backup counts the same numbers again.
 *
 * <p>A message that is too large for its topic would hold up all that follow it, and in the end the
 * job's inputs. So it is sought, a batch at a time, and set aside.
 */
public final class Outbox {
  private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
  private static final SecureRandom MARKS = new SecureRandom();
  private static final int BATCH_BYTES = 256 << 10;
  private static final int BATCHES_PER_TRANSACTION = 256;
  private static final long LEAST_BYTES_WORTH_EXPECTING = 4 << 20;
  private static final long RETRY_MILLIS = 1000;
  private static final int MOST_LOGGED_CAUSES = 8;

  private final String name;
  private final Ledger ledger;
  private final DurableQueue queue;
  private final Surroundings surroundings;
  private final Publisher publisher;
  private final Consumer<Rejection> deadLetters;

  // Batches below these numbers are durable, and published.
  private long durableEnd;
  private long publishedEnd;

  /** Batches below this number go one at a time, since one of them holds too large a message. */
  private long suspectEnd;

  // Nothing is published while the removal of such a message might yet be lost.
  private long removals;
  private long durableRemovals;

  private @Nullable CompletableFuture<Long> attempt;
  private long attemptEnd;
  private boolean mustRecover = true;
  private boolean closed;
  private long retryAtMillis;
  private volatile @Nullable String trouble;
  private final Set<String> loggedCauses = new HashSet<>();

  /**
   * @param deadLetters takes the messages that are too large for their topic
   */
  Outbox(Job job, Ledger ledger, Surroundings surroundings, Consumer<Rejection> deadLetters) {
    this.deadLetters = deadLetters;
    this.ledger = ledger;
    this.name = job.name();
    this.surroundings = surroundings;
    queue = new DurableQueue(ledger, Ledger.Section.OUTBOX);
    publisher = surroundings.broker().publisher("tenon-" + surroundings.nodeId() + "-" + job.id());
    publishedEnd = queue.head();
    durableEnd = queue.tail();
  }

  /** Gathers messages into batches. Several tasks may each use one at the same time. */
  final class Batcher {
    private final OutboxBatch batch = new OutboxBatch();

    void add(Topics.Outgoing message) {
      if (batch.bytes().size() == 0) {
        batch.begin(MARKS.nextLong());
      }
      batch.add(message);
      if (batch.bytes().size() >= BATCH_BYTES) {
        flush();
      }
    }

    void flush() {
      if (batch.bytes().size() > 0) {
        queue.add(batch.bytes());
        batch.clear();
      }
    }
  }

  /** For the length of a load, with each commit of which it empties and fills again. */
  void keepRoom(boolean wanted) {
    ledger.shard().keepRoom(wanted);
  }

  /** Makes room first, since every batcher would stand still while the store grew. */
  void expect(long bytes) {
    if (bytes >= LEAST_BYTES_WORTH_EXPECTING) {
      ledger.shard().expectLargeValues(bytes);
    }
  }

  void add(Topics.Outgoing message) {
    Batcher batcher = new Batcher();
    batcher.add(message);
    batcher.flush();
  }

  /** What to do once all that it holds now is durable. */
  Runnable acknowledgement() {
    long end = queue.tail();
    long removalsSoFar = removals;
    return () -> {
      durableEnd = end;
      durableRemovals = removalsSoFar;
    };
  }

  public long durableEnd() {
    return durableEnd;
  }

  /** Also true once it is closed, since waiting longer would not help. */
  public boolean hasPublished(long end) {
    return publishedEnd >= end || closed;
  }

  /** Takes in the result of the last attempt to publish, and starts the next if one is due. */
  boolean step() {
    boolean finished = attempt != null && attempt.isDone();
    if (attempt != null && finished) {
      finish(attempt);
      attempt = null;
    }
    if (attempt == null
        && publishedEnd < durableEnd
        && durableRemovals == removals
        && surroundings.clock().millis() >= retryAtMillis) {
      long start = publishedEnd;
      boolean recovering = mustRecover;
      int batches = start < suspectEnd ? 1 : BATCHES_PER_TRANSACTION;
      long end = recovering ? durableEnd : Math.min(durableEnd, start + batches);
      attemptEnd = end;
      attempt =
          CompletableFuture.supplyAsync(
              () -> recovering ? recover(start, end) : publish(start, end),
              surroundings.background());
      var unused = attempt.whenComplete((reached, failure) -> surroundings.wake().run());
      return true;
    }
    return finished;
  }

  private void finish(CompletableFuture<Long> done) {
    long reached;
    try {
      reached = done.join();
    } catch (CompletionException failure) {
      boolean wasPublishing = !mustRecover;
      mustRecover = true;
      if (wasPublishing
          && failure.getCause() instanceof TenonException refusal
          && refusal.code() == ErrorCode.LIMIT_EXCEEDED
          && closeInOnTooLarge(refusal)) {
        return;
      }
      String reason = requireNonNullElse(failure.getCause(), failure).getMessage();
      if (isNews(String.valueOf(reason))) {
        LOG.warn("{} cannot publish, and will keep trying. {}", name, reason);
      }
      trouble = "It cannot publish. " + reason;
      retryAtMillis = surroundings.clock().millis() + RETRY_MILLIS;
      return;
    }
    if (trouble != null && reached > publishedEnd) {
      LOG.info("{} is publishing again.", name);
      loggedCauses.clear();
      trouble = null;
    }
    mustRecover = false;
    queue.removeBelow(reached);
    publishedEnd = reached;
  }

  /** Of "Cannot do this: cause", only the cause counts, since one outage fails every step. */
  private boolean isNews(String reason) {
    return loggedCauses.size() < MOST_LOGGED_CAUSES
        && loggedCauses.add(reason.substring(reason.indexOf(':') + 1));
  }

  /** Returns false if there is no message left to blame. */
  private boolean closeInOnTooLarge(TenonException refusal) {
    if (attemptEnd > publishedEnd + 1) {
      suspectEnd = attemptEnd;
      return true;
    }
    List<Topics.Outgoing> messages = messagesOf(publishedEnd);
    if (messages.isEmpty()) {
      return false;
    }
    Topics.Outgoing largest =
        Collections.max(messages, Comparator.comparingLong(Topics.Outgoing::byteCount));
    messages.remove(largest);
    OutboxBatch rest = new OutboxBatch();
    rest.begin(markOf(publishedEnd));
    messages.forEach(rest::add);
    queue.replace(publishedEnd, rest.bytes());
    removals++;
    deadLetters.accept(
        new Rejection(
            Origin.NONE,
            OutboxBatch.asValue(largest.key()),
            OutboxBatch.asValue(largest.value()),
            requireNonNull(refusal.getMessage())));
    return true;
  }

  /** The number after the last batch that turns out to have been published. */
  private long recover(long start, long end) {
    OptionalLong lastMark = publisher.recover();
    for (long number = start; number < end && lastMark.isPresent(); number++) {
      if (markOf(number) == lastMark.getAsLong()) {
        return number + 1;
      }
    }
    return start;
  }

  private long publish(long start, long end) {
    Iterator<Topics.Outgoing> messages =
        new Iterator<>() {
          private long next = start;
          private Iterator<Topics.Outgoing> batch = Collections.emptyIterator();

          @Override
          public boolean hasNext() {
            while (!batch.hasNext() && next < end) {
              batch = messagesOf(next++).iterator();
            }
            return batch.hasNext();
          }

          @Override
          public Topics.Outgoing next() {
            if (!hasNext()) {
              throw new NoSuchElementException();
            }
            return batch.next();
          }
        };
    publisher.publish(markOf(end - 1), messages);
    return end;
  }

  private long markOf(long number) {
    return OutboxBatch.markOf(requireNonNull(queue.get(number)));
  }

  private List<Topics.Outgoing> messagesOf(long number) {
    return OutboxBatch.messagesOf(requireNonNull(queue.get(number)));
  }

  long bytes() {
    return queue.bytes();
  }

  public @Nullable String trouble() {
    return trouble;
  }

  /** Runs {@code then} once no attempt reads the ledger any more. */
  void close(Runnable then) {
    closed = true;
    CompletableFuture<?> last = attempt == null ? CompletableFuture.allOf() : attempt;
    var unused =
        last.whenCompleteAsync(
            (reached, failure) -> {
              then.run();
              publisher.close();
            },
            surroundings.background());
  }
}
