package dev.tenon.rollup.plan;

import java.util.Map;

/** Where a new reader of a topic begins. */
public sealed interface Start {
  record Earliest() implements Start {}

  /** In each partition, at the first record that is not older. */
  record Time(long epochMillis) implements Start {}

  /**
   * At these offsets, by partition: "latest" as it was when the statement ran. Other partitions,
   * and a topic of another id, start at their earliest record.
   */
  record Offsets(String topicId, Map<Integer, Long> offsets) implements Start {}
}
