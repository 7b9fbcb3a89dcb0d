package dev.tenon.ingest.job.input;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.format.schema.SchemaSource;
import dev.tenon.ingest.job.context.RuntimeContext;
import dev.tenon.ingest.job.state.JobMetadata;
import dev.tenon.ingest.source.Bookmark;
import dev.tenon.ingest.source.Delivery;
import dev.tenon.ingest.source.Message;
import dev.tenon.ingest.source.Reader;
import dev.tenon.ingest.source.Subscription;
import dev.tenon.rollup.api.JobStatus;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.dataflow.Rejection;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Start;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A topic, or another source of records, that a job reads. Other threads may ask how far it is.
 *
 * <pre>
 * topic id, as a value | varint generation | for each partition: varints partition, first, next
 * and, unless it is a topic's: its bookmark as a value, or null | varint the bookmark's offset
 * </pre>
 *
 * <p>A topic's bookmarks are an entry of their own: for each, a varint partition and the bookmark.
 * So are the messages that are merged in part: varints partition, offset and index of the next
 * document.
 */
public final class TopicInput implements RunningInput {
  private static final Logger LOG = LoggerFactory.getLogger(TopicInput.class);

  private final int number;
  private final Input.Records input;
  private final String jobName;
  private final boolean canResume;
  private final JobMetadata metadata;
  private final InputDecoder decoder;
  private final RuntimeContext runtime;
  private final Supplier<@Nullable Reader> reader;
  private final Map<Integer, Bookmark> bookmarks = new HashMap<>();
  private final Map<Integer, Progress> partitions = new TreeMap<>();
  private final Map<Integer, Within> unfinished = new TreeMap<>();
  private final LongAdder decodedBytes = new LongAdder();
  private @Nullable String topicId;
  private int generation;
  private Delivery.@Nullable Gap gap;
  private boolean moved;
  private long records;
  private long earlierRecords;
  private long oldestMillis = Long.MAX_VALUE;

  private final NewestRecord newest = new NewestRecord();

  /**
   * @param timestampMillis of the last record merged, or 0 if there was none in this process
   */
  private record Progress(long first, long next, long timestampMillis) {}

  private record Within(long offset, int index) {}

  TopicInput(
      int number,
      Input.Records input,
      String jobName,
      boolean canResume,
      JobMetadata metadata,
      RuntimeContext runtime,
      SchemaSource schemas,
      Supplier<@Nullable Reader> reader) {
    this.number = number;
    this.input = input;
    this.jobName = jobName;
    this.canResume = canResume;
    this.metadata = metadata;
    decoder = new InputDecoder(input, schemas, newest, runtime.clock());
    this.runtime = runtime;
    this.reader = reader;
    byte[] newestMillis = metadata.get(JobMetadata.Section.NEWEST_RECORDS, number);
    if (newestMillis != null) {
      newest.note(new ByteReader(newestMillis).readVarint(), runtime.clock());
    }
    byte[] stored = metadata.get(JobMetadata.Section.POSITIONS, number);
    if (stored != null) {
      ByteReader in = new ByteReader(stored);
      topicId = Encoding.read(in).toString();
      generation = in.readCount();
      while (in.hasMore()) {
        int partition = in.readCount();
        partitions.put(partition, new Progress(in.readVarint(), in.readVarint(), 0));
        if (!input.feed().isTopic()) {
          readBookmark(partition, in);
        }
      }
      loadPast();
      loadTopicBookmarks();
      loadUnfinished();
    }
  }

  /** Loads the record count. Where none was stored, it is estimated from the offsets. */
  private void loadPast() {
    byte[] stored = metadata.get(JobMetadata.Section.PASTS, number);
    if (stored != null) {
      ByteReader in = new ByteReader(stored);
      earlierRecords = in.readVarint();
      oldestMillis = in.readVarint();
    } else {
      earlierRecords = partitions.values().stream().mapToLong(it -> it.next - it.first).sum();
      oldestMillis = earlierRecords == 0 ? oldestMillis : 0;
    }
  }

  private void loadTopicBookmarks() {
    byte[] topicBookmarks = metadata.get(JobMetadata.Section.TOPIC_BOOKMARKS, number);
    if (topicBookmarks != null) {
      for (ByteReader in = new ByteReader(topicBookmarks); in.hasMore(); ) {
        readBookmark(in.readCount(), in);
      }
    }
  }

  private void loadUnfinished() {
    byte[] stored = metadata.get(JobMetadata.Section.UNFINISHED_MESSAGES, number);
    for (ByteReader in = new ByteReader(stored == null ? new byte[0] : stored); in.hasMore(); ) {
      unfinished.put(in.readCount(), new Within(in.readVarint(), in.readCount()));
    }
  }

  private void saveUnfinished() {
    ByteWriter out = new ByteWriter();
    unfinished.forEach(
        (partition, at) -> LongStream.of(partition, at.offset, at.index).forEach(out::writeVarint));
    if (unfinished.isEmpty()) {
      metadata.delete(JobMetadata.Section.UNFINISHED_MESSAGES, number);
    } else {
      metadata.put(JobMetadata.Section.UNFINISHED_MESSAGES, number, out);
    }
  }

  private void readBookmark(int partition, ByteReader in) {
    if (Encoding.read(in) instanceof BytesValue place) {
      bookmarks.put(partition, new Bookmark(in.readVarint(), place.toByteArray()));
    }
  }

  @Override
  public synchronized void savePosition() {
    if (moved) {
      ByteWriter out = new ByteWriter();
      TextValue.of(requireNonNull(topicId)).writeTo(out);
      out.writeVarint(generation);
      partitions.forEach(
          (partition, progress) -> {
            LongStream.of(partition, progress.first, progress.next).forEach(out::writeVarint);
            if (!input.feed().isTopic()) {
              write(bookmarks.get(partition), out);
            }
          });
      metadata.put(JobMetadata.Section.POSITIONS, number, out);
      if (input.feed().isTopic()) {
        saveTopicBookmarks();
      }
      saveUnfinished();
      ByteWriter newestMillis = new ByteWriter();
      newestMillis.writeVarint(newest.millis());
      metadata.put(JobMetadata.Section.NEWEST_RECORDS, number, newestMillis);
      ByteWriter past = new ByteWriter();
      LongStream.of(earlierRecords + records, oldestMillis).forEach(past::writeVarint);
      metadata.put(JobMetadata.Section.PASTS, number, past);
      moved = false;
    }
  }

  private void saveTopicBookmarks() {
    ByteWriter out = new ByteWriter();
    bookmarks.forEach(
        (partition, bookmark) -> {
          out.writeVarint(partition);
          write(bookmark, out);
        });
    if (bookmarks.isEmpty()) {
      metadata.delete(JobMetadata.Section.TOPIC_BOOKMARKS, number);
    } else {
      metadata.put(JobMetadata.Section.TOPIC_BOOKMARKS, number, out);
    }
  }

  private static void write(@Nullable Bookmark bookmark, ByteWriter out) {
    if (bookmark == null) {
      Missing.NULL.writeTo(out);
    } else {
      BytesValue.of(bookmark.place()).writeTo(out);
      out.writeVarint(bookmark.offset());
    }
  }

  /**
   * Where the input ends now. A source other than a topic answers once it has delivered to there.
   */
  public CompletableFuture<Topics.Bounds> bounds() {
    if (input.feed().isTopic()) {
      return runtime.broker().bounds(input.feed().topic());
    }
    Reader current = reader.get();
    String stopped = gap();
    return current != null && stopped == null
        ? current.bounds(number)
        : CompletableFuture.failedFuture(
            new TenonException(
                ErrorCode.NOT_FRESH,
                Objects.requireNonNullElse(stopped, jobName + " has stopped.")));
  }

  /** Equal for inputs that may share one answer from {@link #bounds}. */
  public Object boundsKey() {
    return input.feed().isTopic() ? input.feed().topic() : this;
  }

  public Input.Records input() {
    return input;
  }

  public synchronized Subscription subscription(boolean wasIdle) {
    Map<Integer, Long> positions = new HashMap<>();
    partitions.forEach((partition, progress) -> positions.put(partition, progress.next));
    // A recreated topic is read from its start, wherever reading of the old one began.
    Start start = generation == 0 ? input.feed().start().resolved() : new Start.Earliest();
    return new Subscription(
        number,
        input.feed().topic(),
        start,
        topicId,
        positions,
        Map.copyOf(bookmarks),
        input.feed().takesTombstones(),
        wasIdle,
        null);
  }

  /**
   * Passes on the first documents of some messages, less those that {@link #stopWithin} has
   * counted. Several tasks may call this at once.
   *
   * @param messages at least one
   */
  public DecodedSpan decode(
      int partition,
      List<Message> messages,
      int mostDocuments,
      Consumer<Row> rows,
      Consumer<Rejection> unreadable) {
    return decoder.decode(
        firstOrigin(partition, messages.get(0).offset()),
        messages,
        mostDocuments,
        rows,
        unreadable);
  }

  private synchronized Origin firstOrigin(int partition, long offset) {
    Within place = unfinished.get(partition);
    return new Origin(
        number,
        generation,
        partition,
        offset,
        place != null && place.offset == offset ? place.index : 0);
  }

  public synchronized boolean isWithinMessage(int partition) {
    return unfinished.containsKey(partition);
  }

  /** Counts what has been decoded and will be merged. */
  public void count(DecodedSpan span) {
    decodedBytes.add(span.bytes());
  }

  /** The position is at this message, and its documents before that index are merged. */
  public synchronized void stopWithin(int partition, Message message, int index) {
    unfinished.put(partition, new Within(message.offset(), index));
    moved = true;
  }

  public synchronized void advance(Delivery.Batch batch) {
    List<Message> messages = batch.messages();
    long start = messages.isEmpty() ? batch.nextOffset() : messages.get(0).offset();
    Progress before = partitions.getOrDefault(batch.partition(), new Progress(start, start, 0));
    long timestampMillis =
        messages.isEmpty()
            ? before.timestampMillis
            : messages.get(messages.size() - 1).timestampMillis();
    partitions.put(
        batch.partition(), new Progress(before.first, batch.nextOffset(), timestampMillis));
    if (batch.bookmark() != null) {
      bookmarks.put(batch.partition(), new Bookmark(batch.nextOffset(), batch.bookmark()));
    }
    Within place = unfinished.get(batch.partition());
    if (place != null && place.offset < batch.nextOffset()) {
      unfinished.remove(batch.partition());
    }
    topicId = batch.topicId();
    records += messages.size();
    if (!messages.isEmpty()) {
      oldestMillis = Math.min(oldestMillis, Math.max(0, messages.get(0).timestampMillis()));
    }
    moved = true;
  }

  public synchronized void stopAt(Delivery.Gap found) {
    gap = found;
    LOG.error("{}", gap());
  }

  /** Why this input has stopped and what to do about it, if it has. */
  public synchronized @Nullable String gap() {
    return gap == null
        ? null
        : String.format(
            "%s has stopped reading %s. %s To go on without those records, run%s",
            jobName,
            input.source(),
            gap.description(),
            canResume ? ": RESUME " + jobName + ";" : " it again.");
  }

  /** Moves past the gap, and returns whether there was one. */
  synchronized boolean skipGap() {
    if (gap == null) {
      return false;
    }
    if (gap.startsAgain()) {
      generation++;
    }
    if (!isIn(gap.topicId())) {
      partitions.clear();
      bookmarks.clear();
      unfinished.clear();
    }
    unfinished.keySet().removeAll(gap.resumeAt().keySet());
    bookmarks.keySet().removeAll(gap.resumeAt().keySet());
    gap.resumeAt().forEach(this::resumeAt);
    gap.bookmarks()
        .forEach(
            (partition, place) -> {
              Progress progress = partitions.get(partition);
              if (progress != null) {
                bookmarks.put(partition, new Bookmark(progress.next, place));
              }
            });
    topicId = gap.topicId();
    gap = null;
    moved = true;
    return true;
  }

  /** Keeps the first offset, since the rows still hold what was merged before the gap. */
  private void resumeAt(int partition, long next) {
    Progress before = partitions.get(partition);
    long first =
        before == null || before.first == before.next ? next : Math.min(before.first, next);
    partitions.put(partition, new Progress(first, next, 0));
  }

  private boolean isIn(String otherTopicId) {
    return topicId != null && Topics.Bounds.isSameTopic(topicId, otherTopicId);
  }

  /** Whether the reader has yet to learn of this topic, or of some of its partitions. */
  public synchronized boolean isUnawareOf(Topics.Bounds bounds) {
    return !isIn(bounds.topicId()) || partitions.size() < bounds.ends().size();
  }

  /** How many offsets remain to be merged before {@code bounds}' ends. */
  public synchronized long remainingTo(Topics.Bounds bounds) {
    boolean sameTopic = isIn(bounds.topicId());
    long remaining = 0;
    for (int partition = 0; partition < bounds.ends().size(); partition++) {
      Progress progress = sameTopic ? partitions.get(partition) : null;
      long position = progress != null ? progress.next : bounds.starts().get(partition);
      remaining += Math.max(0, bounds.ends().get(partition) - position);
    }
    // A recreated topic never counts as caught up, even if empty: the reader will report a
    // gap.
    return sameTopic || topicId == null ? remaining : Math.max(1, remaining);
  }

  @Override
  public long recordsToCome() {
    return status(0).lagRecords();
  }

  @Override
  public JobStatus.InputStatus status(long rowsWith) {
    Reader current = reader.get();
    Map<Integer, Long> knownEnds = current == null ? Map.of() : current.ends(number);
    long lagMillis = current == null ? 0 : current.lagMillis(number);
    synchronized (this) {
      List<JobStatus.PartitionStatus> all = new ArrayList<>();

      for (Map.Entry<Integer, Progress> partition : partitions.entrySet()) {
        Progress progress = partition.getValue();
        long end = Math.max(progress.next, knownEnds.getOrDefault(partition.getKey(), 0L));
        all.add(
            new JobStatus.PartitionStatus(partition.getKey(), progress.first, progress.next, end));
        if (end > progress.next && progress.timestampMillis > 0) {
          lagMillis = Math.max(lagMillis, runtime.clock().millis() - progress.timestampMillis);
        }
      }
      Long ageMillis = newest.ageMillis(runtime.clock());
      return new JobStatus.InputStatus(
          input,
          records,
          decodedBytes.sum(),
          rowsWith,
          false,
          lagMillis / 1000.0,
          ageMillis == null ? null : ageMillis / 1000.0,
          gap(),
          all,
          new JobStatus.Past(topicId, generation > 0, earlierRecords + records, oldestMillis));
    }
  }
}
