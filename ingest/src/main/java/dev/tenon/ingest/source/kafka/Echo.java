package dev.tenon.ingest.source.kafka;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.api.Topics.Outgoing;
import dev.tenon.rollup.plan.Feed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * What one transaction of a query leaves in its table's topic: the last record of each key, at its
 * offset. The table takes that from memory in place of fetching every update, and ends with the
 * same rows. A partition in which another writer came between these records has no echo.
 */
final class Echo {
  // What is known of each record that has landed.
  private static final int PARTITION = 0;
  private static final int OFFSET = 1;
  private static final int TIMESTAMP_MILLIS = 2;
  private static final int WIDTH = 3;

  /** Memory is taken in pieces, so that most records do not touch what publishers share. */
  private static final int PIECE_BYTES = 64 << 10;

  private final Feed table;
  private final String topicId;
  private final Semaphore freeBytes;
  private int takenBytes;

  /** Null once it is released. */
  private @Nullable LatestRecords latest = new LatestRecords();

  private int sent;

  // The producer's one thread writes these two, before it lets the transaction commit.
  private long[] landings = new long[0];
  private final List<@Nullable Stretch> partitions = new ArrayList<>();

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
  Echo(Feed table, String topicId, Semaphore freeBytes) {
    this.table = table;
    this.topicId = topicId;
    this.freeBytes = freeBytes;
  }

  Feed table() {
    return table;
  }

  /** Takes the transaction's next record, and returns the callback to send it with. */
  Callback add(Outgoing record, Callback receipt) {
    if (latest == null || !record.topic().equals(table.topic())) {
      return receipt;
    }
    int place = sent++;
    latest.add(record);
    if (!reserve(latest.heapBytes() + 2L * WIDTH * Long.BYTES * sent)) {
      release();
    }
    return (metadata, failure) -> {
      receipt.onCompletion(metadata, failure);
      if (failure == null) {
        land(place, metadata);
      }
    };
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

  private void land(int place, RecordMetadata at) {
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

  /**
   * Call it once, when the transaction has committed.
   *
   * @param earlierLasts the last offsets of the publisher's earlier transactions. A single offset
   *     between that and this one's first can only hold the earlier one's marker
   */
  List<Fetch> toFetches(Map<TopicPartition, Long> earlierLasts) {
    if (latest == null) {
      return List.of();
    }
    latest.forEach(this::keep);
    List<Fetch> fetches = new ArrayList<>();
    for (int number = 0; number < partitions.size(); number++) {
      Stretch stretch = partitions.get(number);
      if (stretch != null && stretch.isUnbroken) {
        TopicPartition partition = new TopicPartition(table.topic(), number);
        Long earlier = earlierLasts.get(partition);
        boolean followsMarker = earlier != null && earlier + 2 == stretch.first;
        fetches.add(
            new Fetch(
                partition,
                topicId,
                new OffsetAndMetadata(followsMarker ? stretch.first - 1 : stretch.first),
                stretch.kept,
                new FetchedMessages(stretch.kept),
                new OffsetAndMetadata(stretch.next),
                stretch.next));
      }
    }
    return fetches;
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
