package dev.tenon.ingest.job;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.ingest.broker.Publisher;
import dev.tenon.rollup.bytes.ByteReader;
import dev.tenon.rollup.bytes.ByteWriter;
import dev.tenon.rollup.engine.Topics;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.value.BytesValue;
import dev.tenon.rollup.value.Encoding;
import dev.tenon.rollup.value.Missing;
import dev.tenon.rollup.value.TextValue;
import dev.tenon.rollup.value.Value;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Messages on their way to topics, exactly once. They are committed with the rows that they tell
 * of, published only after that, and removed only after that. Each batch has a random mark, which
 * the publisher records in the same transaction: after a crash or a failure, that says which
 * batches went out. A count would not do, since a restored backup counts the same numbers again.
 *
 * <pre>
 * batch:  i64 mark | message...
 * message: topic | key | value       (as values; null where there is none)
 * </pre>
 */
public final class Outbox {
  private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
  private static final SecureRandom MARKS = new SecureRandom();
  private static final int BATCH_BYTES = 256 << 10;
  private static final int BATCHES_PER_TRANSACTION = 256;
  private static final long RETRY_MILLIS = 1000;

  private final String name;
  private final DurableQueue queue;
  private final Surroundings surroundings;
  private final Publisher publisher;

  // Batches below these numbers are durable, and published.
  private long durableEnd;
  private long publishedEnd;

  private @Nullable CompletableFuture<Long> attempt;
  private boolean mustRecover = true;
  private boolean closed;
  private long retryAtMillis;
  private volatile @Nullable String trouble;

  Outbox(Job job, Ledger ledger, Surroundings surroundings) {
    this.name = job.name();
    this.surroundings = surroundings;
    queue = new DurableQueue(ledger, Ledger.Section.OUTBOX);
    publisher = surroundings.broker().publisher("tenon-" + surroundings.nodeId() + "-" + job.id());
    publishedEnd = queue.head();
    durableEnd = queue.tail();
  }

  /** Gathers messages into batches. Several tasks may each use one at the same time. */
  final class Batcher {
    private final ByteWriter batch = new ByteWriter();

    void add(Topics.Outgoing message) {
      if (batch.size() == 0) {
        batch.writeLong(MARKS.nextLong());
      }
      TextValue.of(message.topic()).writeTo(batch);
      asValue(message.key()).writeTo(batch);
      asValue(message.value()).writeTo(batch);
      if (batch.size() >= BATCH_BYTES) {
        flush();
      }
    }

    void flush() {
      if (batch.size() > 0) {
        queue.add(batch);
        batch.truncate(0);
      }
    }
  }

  void add(Topics.Outgoing message) {
    Batcher batcher = new Batcher();
    batcher.add(message);
    batcher.flush();
  }

  private static Value asValue(byte @Nullable [] bytes) {
    return bytes == null ? Missing.NULL : BytesValue.of(bytes);
  }

  private static byte @Nullable [] asBytes(Value value) {
    return value instanceof BytesValue bytes ? bytes.toByteArray() : null;
  }

  /** The number after the last batch added. */
  long end() {
    return queue.tail();
  }

  void becameDurable(long end) {
    durableEnd = Math.max(durableEnd, end);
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
        && surroundings.clock().millis() >= retryAtMillis) {
      long start = publishedEnd;
      long end = durableEnd;
      boolean recovering = mustRecover;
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
      String reason = requireNonNullElse(failure.getCause(), failure).getMessage();
      if (trouble == null) {
        LOG.warn("{} cannot publish, and will keep trying. {}", name, reason);
      }
      trouble = "It cannot publish. " + reason;
      mustRecover = true;
      retryAtMillis = surroundings.clock().millis() + RETRY_MILLIS;
      return;
    }
    if (trouble != null && reached > publishedEnd) {
      LOG.info("{} is publishing again.", name);
      trouble = null;
    }
    mustRecover = false;
    for (; publishedEnd < reached; publishedEnd++) {
      queue.remove(publishedEnd);
    }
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

  private long publish(long start, long durable) {
    long end = Math.min(durable, start + BATCHES_PER_TRANSACTION);
    Iterator<Topics.Outgoing> messages =
        LongStream.range(start, end)
            .boxed()
            .flatMap(number -> messagesOf(number).stream())
            .iterator();
    publisher.publish(markOf(end - 1), messages);
    return end;
  }

  private long markOf(long number) {
    return ByteReader.longAt(requireNonNull(queue.get(number)), 0);
  }

  private List<Topics.Outgoing> messagesOf(long number) {
    ByteReader in = new ByteReader(requireNonNull(queue.get(number)));
    in.skip(Long.BYTES);
    List<Topics.Outgoing> messages = new ArrayList<>();
    while (in.hasMore()) {
      String topic = Encoding.read(in).toString();
      messages.add(
          new Topics.Outgoing(topic, asBytes(Encoding.read(in)), asBytes(Encoding.read(in))));
    }
    return messages;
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
