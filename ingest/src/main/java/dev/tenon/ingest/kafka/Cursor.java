package dev.tenon.ingest.kafka;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.broker.Delivery;
import dev.tenon.ingest.broker.Message;
import dev.tenon.ingest.broker.Subscription;
import dev.tenon.rollup.plan.Start;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** How far one input has been handed its topic. For the fetcher's thread only. */
final class Cursor {
  private final Subscription subscription;
  private final ReadAhead deliveries;
  private final Map<Integer, Long> positions;
  private @Nullable String topicId;

  Cursor(Subscription subscription, ReadAhead deliveries) {
    this.subscription = subscription;
    this.deliveries = deliveries;
    this.positions = new HashMap<>(subscription.positions());
    this.topicId = subscription.topicId();
  }

  Start start() {
    return subscription.start();
  }

  long position(int partition) {
    return requireNonNull(positions.get(partition));
  }

  /**
   * Gives every partition a position, and checks each against a survey taken since it last moved.
   *
   * @param refused by partition, an offset at which the broker said that its log does not go on
   * @return false if the input cannot go on, and has been told so
   */
  boolean settle(Survey survey, Map<Integer, Long> refused) {
    if (topicId != null && !topicId.equals(survey.topicId())) {
      deliveries.add(replacement(survey));
      deliveries.announce();
      return false;
    }
    topicId = survey.topicId();
    for (int partition = 0; partition < survey.partitionCount(); partition++) {
      if (!positions.containsKey(partition)) {
        handOver(partition, List.of(), survey.resolve(start(), partition));
      }
    }
    Delivery.Gap gap = findGap(survey, refused);
    if (gap != null) {
      deliveries.add(gap);
      deliveries.announce();
    }
    return gap == null;
  }

  /** Takes what is new to it from a fetch, which may have begun further back for another input. */
  void accept(int partition, List<ConsumerRecord<byte[], byte[]>> records, long nextOffset) {
    long position = position(partition);
    if (nextOffset <= position) {
      return;
    }
    int first = 0;
    while (first < records.size() && records.get(first).offset() < position) {
      first++;
    }
    var unseen = first == 0 ? records : List.copyOf(records.subList(first, records.size()));
    handOver(partition, new Messages(unseen), nextOffset);
  }

  private void handOver(int partition, List<Message> messages, long nextOffset) {
    deliveries.add(
        new Delivery.Batch(
            subscription.input(), requireNonNull(topicId), partition, messages, nextOffset));
    positions.put(partition, nextOffset);
    deliveries.announce();
  }

  private Delivery.Gap replacement(Survey survey) {
    Map<Integer, Long> starts =
        IntStream.range(0, survey.partitionCount())
            .boxed()
            .collect(Collectors.toUnmodifiableMap(partition -> partition, survey::start));
    String description =
        "Topic '%s' was deleted and created again, so whatever had not been read from it is gone."
            .formatted(subscription.topic());
    return new Delivery.Gap(subscription.input(), description, survey.topicId(), starts, true);
  }

  private Delivery.@Nullable Gap findGap(Survey survey, Map<Integer, Long> refused) {
    Map<Integer, Long> resumeAt = new HashMap<>();
    var losses =
        new StringJoiner("; ", "Topic '" + subscription.topic() + "' has lost records: ", ".");
    boolean startsAgain = false;
    for (int partition = 0; partition < survey.partitionCount(); partition++) {
      long position = position(partition);
      long start = survey.start(partition);
      long end = survey.end(partition);
      // A log that was cut back may since have grown past the position again.
      long cut = refused.getOrDefault(partition, -1L);
      boolean wasCut = start <= cut && cut <= position;
      if (position < start) {
        resumeAt.put(partition, start);
        losses.add(
            "offsets %d to %d of partition %d were removed before they were read"
                .formatted(position, start - 1, partition));
      } else if (position > end || wasCut) {
        resumeAt.put(partition, wasCut ? Math.min(cut, end) : end);
        startsAgain = true;
        losses.add(
            "partition %d was truncated below offset %d, which had been reached"
                .formatted(partition, position));
      }
    }
    return resumeAt.isEmpty()
        ? null
        : new Delivery.Gap(
            subscription.input(),
            losses.toString(),
            survey.topicId(),
            Map.copyOf(resumeAt),
            startsAgain);
  }
}
