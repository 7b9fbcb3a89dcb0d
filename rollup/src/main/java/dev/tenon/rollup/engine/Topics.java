package dev.tenon.rollup.engine;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The broker, as statements and writers need it. No method blocks, and every wait is bounded. */
public interface Topics {
  /** Creates the topic unless it exists. */
  CompletableFuture<Void> ensure(String topic, int partitions, boolean compacted);

  /** Completes when the broker has them all. They keep their order where their keys are equal. */
  CompletableFuture<Void> write(List<Outgoing> records);

  CompletableFuture<Bounds> bounds(String topic);

  /** A null value is a tombstone. */
  record Outgoing(String topic, byte @Nullable [] key, byte @Nullable [] value) {}

  /**
   * What a topic holds, by partition.
   *
   * @param topicId changes when a topic is deleted and made again
   * @param ends the offsets after the last committed records
   */
  record Bounds(String topicId, List<Long> starts, List<Long> ends) {}
}
