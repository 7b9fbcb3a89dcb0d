package dev.tenon.ingest.job.state;

import dev.tenon.rollup.api.DeadLetter;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.Limits;
import dev.tenon.rollup.data.json.Json;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Span;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.TimestampValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.dataflow.Rejection;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.store.Shard;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One job's dead letters, bounded in bytes.
 *
 * <pre>
 * letter: origin | time | reason | key | value      (all but the first as values)
 * </pre>
 */
public final class DeadLetterStore {
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetterStore.class);
  private static final long QUIET_MILLIS = Duration.ofMinutes(1).toMillis();

  private static final int LARGEST_VALUE_PUBLISHED = 128 << 10;

  private final DurableQueue queue;
  private final Consumer<Topics.Outgoing> publisher;
  private final InstantSource clock;
  private long mostBytes;
  private volatile Job job;
  private long quietUntilMillis;

  /**
   * @param metadata the shard that holds the job's {@link JobMetadata}
   */
  public DeadLetterStore(
      Job job,
      Shard metadata,
      Consumer<Topics.Outgoing> publisher,
      InstantSource clock,
      long mostBytes) {
    this.job = job;
    this.queue = new DurableQueue(new JobMetadata(metadata), JobMetadata.Section.DEAD_LETTERS);
    this.publisher = publisher;
    this.clock = clock;
    this.mostBytes = mostBytes;
  }

  /** For when the job's options have changed. */
  public void redefine(Job newJob) {
    job = newJob;
  }

  /** Drops the oldest letters until the rest fit, now and from now on. */
  public void limitTo(long bytes) {
    mostBytes = bytes;
    queue.trimTo(bytes);
  }

  public boolean isEmpty() {
    return queue.isEmpty();
  }

  /** Keeps the letter, and publishes it if the job has a topic for them. */
  public void add(Rejection rejection) {
    add(rejection, job.deadLetterTopic());
  }

  /** For a record that a topic has refused, which may be the dead letters' own topic. */
  public void addUnpublished(Rejection rejection) {
    add(rejection, null);
  }

  private void add(Rejection rejection, @Nullable String topic) {
    long nowMillis = clock.millis();
    ByteWriter out = new ByteWriter();
    rejection.origin().writeTo(out);
    TimestampValue.ofMillis(nowMillis).writeTo(out);
    TextValue.of(rejection.reason()).writeTo(out);
    shown(rejection.key()).writeTo(out);
    shown(rejection.raw()).writeTo(out);
    queue.add(out);
    queue.trimTo(mostBytes);
    if (topic != null) {
      byte[] letter = Json.toBytes(forTopic(read(out.array())).toDocument());
      publisher.accept(new Topics.Outgoing(topic, null, letter));
    }
    if (nowMillis >= quietUntilMillis) {
      quietUntilMillis = nowMillis + QUIET_MILLIS;
      LOG.warn(
          "{} set aside a record of {} ({} so far). See: SELECT * FROM system.dead_letters",
          job.name(),
          job.inputs().get(rejection.origin().input()).source(),
          count());
    }
  }

  /** A raw key or value as it is kept: text if it is UTF-8, and cut at the limit for a record. */
  private static Value shown(Value raw) {
    if (raw instanceof Span bytes
        && (raw instanceof BytesValue || bytes.byteCount() > Limits.RECORD_BYTES)) {
      int end = bytes.start() + Math.min(bytes.byteCount(), Limits.RECORD_BYTES);
      return TextValue.orBytes(Arrays.copyOfRange(bytes.array(), bytes.start(), end));
    }
    return raw;
  }

  /** Leaves out a large record, since the topic might refuse the whole letter for its size. */
  private static DeadLetter forTopic(DeadLetter letter) {
    if (Encoding.estimateBytes(letter.value()) + Encoding.estimateBytes(letter.key())
        <= LARGEST_VALUE_PUBLISHED) {
      return letter;
    }
    String reason = letter.reason() + " The record is too large to repeat here.";
    return new DeadLetter(
        letter.source(),
        letter.target(),
        letter.origin(),
        letter.time(),
        reason,
        Missing.NULL,
        Missing.NULL);
  }

  private DeadLetter read(byte[] stored) {
    ByteReader in = new ByteReader(stored);
    Origin origin = Origin.read(in);
    return new DeadLetter(
        job.inputs().get(origin.input()).source(),
        job.name(),
        origin,
        (TimestampValue) Encoding.read(in),
        Encoding.read(in).toString(),
        Encoding.read(in),
        Encoding.read(in));
  }

  /** The numbers of the letters that may exist now, oldest first. */
  public LongStream numbers() {
    return LongStream.range(queue.head(), queue.tail());
  }

  public @Nullable DeadLetter get(long number) {
    byte[] stored = queue.get(number);
    return stored == null ? null : read(stored);
  }

  public boolean delete(long number) {
    return queue.remove(number);
  }

  public long count() {
    return queue.tail() - 1;
  }

  public long dropped() {
    return queue.dropped();
  }
}
