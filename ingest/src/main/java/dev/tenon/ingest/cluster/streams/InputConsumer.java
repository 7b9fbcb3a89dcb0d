package dev.tenon.ingest.cluster.streams;

import dev.tenon.ingest.cluster.partition.DeployedJob;
import dev.tenon.ingest.cluster.partition.JobPartition;
import dev.tenon.ingest.cluster.streams.offsets.OffsetBackup;
import dev.tenon.ingest.cluster.streams.offsets.ResumingConsumer;
import dev.tenon.ingest.cluster.streams.ordering.OrderedSender;
import dev.tenon.rollup.api.JobStatus;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The consumer of one of a job's threads, which adds what Streams lacks: an input's own start,
 * pausing the inputs alone, and stopping at lost records where Streams would skip them.
 */
final class InputConsumer extends ResumingConsumer {
  /** About what the smallest record adds to the state. */
  private static final int ROW_OVERHEAD_BYTES = 32;

  private final LocalTasks tasks;
  private final SchemaWaits schemaWaits;

  /** Paused by this class for the length of one poll, and not by Streams. */
  private final Set<TopicPartition> held = new HashSet<>();

  private final ConsumerGaps gaps;

  private final Map<TopicPartition, JobStatus.PartitionStatus> progress = new ConcurrentHashMap<>();
  private volatile boolean skipsGaps;

  /** Whether its last poll gave records, on which its thread works until the next. */
  private boolean isAtWork;

  InputConsumer(Map<String, Object> properties, LocalTasks tasks, OffsetBackup positions) {
    super(properties, positions);
    this.tasks = tasks;
    schemaWaits = new SchemaWaits(tasks);
    gaps = new ConsumerGaps(this, tasks);
  }

  @Override
  public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
    DeployedJob deployed = tasks.deployed();
    if (isAtWork) {
      deployed.crashes().endWork(deployed.job().id());
      isAtWork = false;
    }
    ConsumerRecords<byte[], byte[]> records = fetch(timeout);
    if (!records.isEmpty()) {
      deployed.crashes().beginWork(deployed.job().id());
      isAtWork = true;
      deployed.throttle().noteTaken(inputBytesOf(records));
    }
    return records;
  }

  private long inputBytesOf(ConsumerRecords<byte[], byte[]> records) {
    long bytes = 0;
    for (TopicPartition partition : records.partitions()) {
      if (isInput(partition)) {
        for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
          bytes += ROW_OVERHEAD_BYTES + record.serializedKeySize() + record.serializedValueSize();
        }
      }
    }
    return bytes;
  }

  private boolean isOfHeldPartition(TopicPartition repartition) {
    JobPartition partition = tasks.partition(repartition.partition());
    return partition != null && partition.isHeld();
  }

  private ConsumerRecords<byte[], byte[]> fetch(Duration timeout) {
    List<TopicPartition> inputs = assignment().stream().filter(this::isInput).toList();
    gaps.partitions().retainAll(inputs);
    progress.keySet().retainAll(inputs);
    if (skipsGaps) {
      return skipGapsNow();
    }
    held.addAll(gaps.review(inputs));
    held.addAll(tasks.isReading() ? gaps.partitions() : inputs);
    held.addAll(tasks.orderedSenders().review(this::knownPosition));
    held.addAll(schemaWaits.among(inputs));
    held.retainAll(inputs);
    assignment().stream().filter(it -> !isInput(it) && isOfHeldPartition(it)).forEach(held::add);
    held.removeAll(paused());
    super.pause(held);
    try {
      inputs.forEach(this::noteProgress);
      Poll poll = new Poll(this, super.poll(timeout));
      gaps.check(poll);
      putBackUnready(poll);
      return poll.remaining();
    } catch (OffsetOutOfRangeException lost) {
      if (!lost.partitions().stream().allMatch(this::isInput)) {
        throw new TenonException(
            ErrorCode.DATA_DAMAGED,
            "Records are missing from " + lost.partitions() + ". Drop the job and create it again.",
            lost);
      }
      gaps.noteRefusals(lost);
      return ConsumerRecords.empty();
    } finally {
      held.retainAll(assignment());
      super.resume(held);
      held.clear();
    }
  }

  /**
   * Puts back what waits for its schemas, and what was written after a PAUSE or a TERMINATE, which
   * may end a poll that began before it.
   */
  private void putBackUnready(Poll poll) {
    putBackInputs(
        poll, input -> !tasks.isReading() || !schemaWaits.admits(input, poll.records(input)));
    if (!tasks.orderedSenders().admit(poll.remaining())) {
      putBackInputs(poll, input -> true);
    }
  }

  private void putBackInputs(Poll poll, Predicate<TopicPartition> which) {
    for (TopicPartition partition : poll.partitions()) {
      if (isInput(partition) && which.test(partition)) {
        poll.putBack(partition, poll.records(partition).get(0).offset());
      }
    }
  }

  @Override
  public void pause(Collection<TopicPartition> partitions) {
    held.removeAll(partitions);
    super.pause(partitions);
  }

  @Override
  protected long firstOffset(TopicPartition partition) {
    return tasks.offsets().first(tasks.deployed().job(), partition);
  }

  /** Streams calls this when a task starts, which it also does after an aborted transaction. */
  @Override
  public Map<TopicPartition, OffsetAndMetadata> committed(Set<TopicPartition> partitions) {
    tasks.orderedSenders().onThisThread().forEach(OrderedSender::forgetReached);
    Map<TopicPartition, OffsetAndMetadata> committed = super.committed(partitions);
    gaps.noteCommitted(committed);
    return committed;
  }

  private OptionalLong knownPosition(TopicPartition partition) {
    try {
      return assignment().contains(partition)
          ? OptionalLong.of(position(partition, Duration.ZERO))
          : OptionalLong.empty();
    } catch (TimeoutException | InvalidOffsetException unsettled) {
      return OptionalLong.empty();
    }
  }

  private boolean isInput(TopicPartition partition) {
    return tasks.topics().containsKey(partition.topic());
  }

  /**
   * Commits the positions after the gaps itself, since no record may follow that would. The empty
   * poll tells Streams of them, so that it does not commit the old ones.
   */
  private ConsumerRecords<byte[], byte[]> skipGapsNow() {
    Map<TopicPartition, OffsetAndMetadata> resumed =
        gaps.skip(inGroup(Set.copyOf(gaps.partitions())));
    try {
      commitSync(resumed);
    } catch (RebalanceInProgressException | CommitFailedException moving) {
      // Whoever gets the partition finds the gap again, unless a record has been merged by then.
    }
    resumed.forEach(this::seek);
    gaps.partitions().clear();
    skipsGaps = false;
    return new ConsumerRecords<>(Map.of(), resumed);
  }

  private void noteProgress(TopicPartition partition) {
    OptionalLong lag = currentLag(partition);
    try {
      if (lag.isPresent()) {
        long position = position(partition, Duration.ZERO);
        progress.put(
            partition,
            new JobStatus.PartitionStatus(
                partition.partition(), 0, position, position + Math.max(0, lag.getAsLong())));
      }
    } catch (TimeoutException | InvalidOffsetException unsettled) {
      // The last figures stand until the next poll.
    }
  }

  /** From any thread, as are the methods below. */
  Stream<JobStatus.PartitionStatus> progressIn(String topic) {
    return progress.entrySet().stream()
        .filter(it -> it.getKey().topic().equals(topic))
        .map(Map.Entry::getValue);
  }

  @Nullable String gapIn(String topic) {
    return gaps.describe(topic);
  }

  /** Asks the next poll to skip the gaps, and returns whether there are any. */
  boolean skipGaps() {
    boolean any = !gaps.partitions().isEmpty();
    skipsGaps = any;
    return any;
  }
}
