package dev.tenon.ingest.source.kafka;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.source.Message;
import dev.tenon.rollup.api.Topics.Outgoing;
import dev.tenon.rollup.plan.Feed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * What one transaction of a query leaves in its table's topic: the last record of each key, at its
 * offset. The table takes that from memory in place of fetching every update, and ends with the
 * same rows. A partition has no echo if another writer came between these records, or if the table
 * would refuse a key's last record, and so needs the one before.
 */
final class Echo {
  /** Of a record that it does not want. */
  static final int NO_PLACE = -1;

  // What is known of each record that has landed.
  private static final int PARTITION = 0;
  private static final int OFFSET = 1;
  private static final int TIMESTAMP_MILLIS = 2;
  private static final int WIDTH = 3;

  /** Memory is taken in pieces, so that most records do not touch what publishers share. */
  private static final int PIECE_BYTES = 64 << 10;

  private final Feed table;
  private final Predicate<Message> replacesRow;
  private final String topicId;
  private final Semaphore freeBytes;
  private int takenBytes;

  /** Null once it is released. */
  private @Nullable LatestRecords latest = new LatestRecords();

  private int sent;

  // The producer's one thread writes these two, before it lets the transaction commit.
  private long[] landings = new long[0];
  private final List<@Nullable Stretch> partitions = new ArrayList<>();

  /** Where a publisher's earlier transactions ended. */
  static final class History {
    private record Last(String topicId, long offset) {}

    private final Map<TopicPartition, Last> lasts = new HashMap<>();

    /**
     * @param topicIds as they were before the records were sent
     */
    void note(Map<TopicPartition, Long> lastOffsets, Map<String, String> topicIds) {
      lastOffsets.forEach(
          (partition, offset) ->
              lasts.put(
                  partition, new Last(requireNonNull(topicIds.get(partition.topic())), offset)));
    }

    /** A single offset after a transaction's last record can only hold its marker. */
    private boolean hasMarkerAt(TopicPartition partition, String topicId, long offset) {
      return new Last(topicId, offset - 1).equals(lasts.get(partition));
    }
  }

  /** The records in one partition. */
  private static final class Stretch {
    final List<ConsumerRecord<byte[], byte[]>> kept = new ArrayList<>();
    final long first;
    long next;
    boolean isUnbroken = true;

    Stretch(long first) {
      this.first = first;
      next = first;
    }
  }

  /**
   * @param freeBytes of heap, for all echoes. If the records need more, there is no echo
   */
  Echo(Feed table, Predicate<Message> replacesRow, String topicId, Semaphore freeBytes) {
    this.table = table;
    this.replacesRow = replacesRow;
    this.topicId = topicId;
    this.freeBytes = freeBytes;
  }

  Feed table() {
    return table;
  }

  String topicId() {
    return topicId;
  }

  /** Takes the transaction's next record, and returns the place to {@link #land} it at. */
  int add(Outgoing record) {
    if (latest == null || !record.topic().equals(table.topic())) {
      return NO_PLACE;
    }
    int place = sent++;
    latest.add(record);
    if (!reserve(latest.heapBytes() + 2L * WIDTH * Long.BYTES * sent)) {
      release();
    }
    return place;
  }

  private boolean reserve(long bytes) {
    if (bytes > takenBytes) {
      int more = (int) Math.min(Integer.MAX_VALUE, bytes - takenBytes + PIECE_BYTES);
      if (!freeBytes.tryAcquire(more)) {
        return false;
      }
      takenBytes += more;
    }
    return true;
  }

  /** Forgets its records, and leaves their memory to other echoes. */
  void release() {
    latest = null;
    freeBytes.release(takenBytes);
    takenBytes = 0;
  }

  void land(int place, RecordMetadata at) {
    if (place * WIDTH >= landings.length) {
      landings = Arrays.copyOf(landings, 2 * (place + 1) * WIDTH);
    }
    landings[place * WIDTH + PARTITION] = at.partition();
    landings[place * WIDTH + OFFSET] = at.offset();
    landings[place * WIDTH + TIMESTAMP_MILLIS] = at.timestamp();
    while (partitions.size() <= at.partition()) {
      partitions.add(null);
    }
    Stretch stretch = partitions.get(at.partition());
    if (stretch == null) {
      stretch = new Stretch(at.offset());
      partitions.set(at.partition(), stretch);
    }
    // A batch that the broker already had may be acknowledged without its offsets.
    stretch.isUnbroken &= at.hasOffset() && at.offset() == stretch.next;
    stretch.next++;
  }

  /** Call it once, when the transaction has committed. */
  List<Fetch> toFetches(History history) {
    if (latest == null) {
      return List.of();
    }
    latest.forEach(this::keep);
    List<Fetch> fetches = new ArrayList<>();
    for (int number = 0; number < partitions.size(); number++) {
      Stretch stretch = partitions.get(number);
      if (stretch == null || !stretch.isUnbroken) {
        continue;
      }
      FetchedMessages messages = new FetchedMessages(stretch.kept);
      if (messages.stream().allMatch(this::supersedesEarlier)) {
        TopicPartition partition = new TopicPartition(table.topic(), number);
        boolean followsMarker = history.hasMarkerAt(partition, topicId, stretch.first - 1);
        fetches.add(
            new Fetch(
                partition,
                topicId,
                new OffsetAndMetadata(followsMarker ? stretch.first - 1 : stretch.first),
                stretch.kept,
                messages,
                new OffsetAndMetadata(stretch.next),
                stretch.next));
      }
    }
    return fetches;
  }

  private boolean supersedesEarlier(Message message) {
    return message.key() == null || replacesRow.test(message);
  }

  private void keep(Outgoing record, int place) {
    int partition = (int) landings[place * WIDTH + PARTITION];
    requireNonNull(partitions.get(partition))
        .kept
        .add(
            new ConsumerRecord<>(
                record.topic(),
                partition,
                landings[place * WIDTH + OFFSET],
                landings[place * WIDTH + TIMESTAMP_MILLIS],
                TimestampType.CREATE_TIME,
                ConsumerRecord.NULL_SIZE,
                ConsumerRecord.NULL_SIZE,
                record.key(),
                record.value(),
                Producers.toRecord(record).headers(),
                Optional.empty()));
  }
}
