package dev.tenon.ingest.broker;

import java.util.List;
import java.util.Map;

/** What a reader hands over. Within a partition, deliveries keep their order. */
public sealed interface Delivery {
  int input();

  /**
   * Committed records of one partition. There are none when only the position is news: where a
   * partition without a position begins, or that transaction markers were passed.
   */
  record Batch(int input, String topicId, int partition, List<Message> messages, long nextOffset)
      implements Delivery {}

  /**
   * The input cannot go on without skipping records, and has stopped.
   *
   * @param description names the topic and what is missing, in a sentence
   * @param topicId the topic that now has the name, which {@code resumeAt} refers to
   * @param resumeAt new positions for the partitions whose own are of no use
   * @param startsAgain whether offsets that were already read will now be other records'
   */
  record Gap(
      int input,
      String description,
      String topicId,
      Map<Integer, Long> resumeAt,
      boolean startsAgain)
      implements Delivery {}
}
