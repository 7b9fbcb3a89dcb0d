package dev.tenon.ingest.source.kafka;

import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Where a transaction's records landed, or why they did not. */
final class SendResults {
  /** A record that its topic will never take. */
  record Refusal(String topic, Exception cause) {}

  // The producer's one thread writes these two, before it lets the transaction commit.
  private final Map<TopicPartition, Long> lastOffsets = new HashMap<>();
  private @Nullable RecordMetadata latest;

  private final Map<Integer, Refusal> refusals = new HashMap<>();
  private final Set<Exception> blamed = Collections.newSetFromMap(new IdentityHashMap<>());
  private @Nullable String refusalWording;
  private @Nullable Exception failure;

  /** For the record at this place in the transaction, which the echo has at that one, if at all. */
  Callback of(int place, @Nullable Echo echo, int echoPlace) {
    return (metadata, exception) -> {
      if (exception == null) {
        landed(metadata);
        if (echo != null && echoPlace != Echo.NO_PLACE) {
          echo.land(echoPlace, metadata);
        }
      } else {
        failed(place, metadata.topic(), exception);
      }
    };
  }

  private void landed(RecordMetadata metadata) {
    // Records are acknowledged in long runs of one partition.
    if (latest != null
        && (latest.partition() != metadata.partition()
            || !latest.topic().equals(metadata.topic()))) {
      note(latest);
    }
    latest = metadata;
  }

  /**
   * The first record to get a refusal has earned it. Afterwards the producer fails sound records
   * that it had not sent, with that very exception or with the broker's summary for a whole batch.
   * So a later record is blamed only for an exception of its own, worded like the first.
   */
  private synchronized void failed(int place, String topic, Exception exception) {
    failure = failure == null ? exception : failure;
    if (KafkaErrors.isRefusal(exception)) {
      String wording = String.valueOf(exception.getMessage()).replaceAll("\\d+", "");
      refusalWording = refusalWording == null ? wording : refusalWording;
      if (wording.equals(refusalWording) && blamed.add(exception)) {
        refusals.put(place, new Refusal(topic, exception));
      }
    }
  }

  private void note(RecordMetadata last) {
    lastOffsets.put(new TopicPartition(last.topic(), last.partition()), last.offset());
  }

  /** The first reason that a record did not land. */
  synchronized @Nullable Exception failure() {
    return failure;
  }

  synchronized Map<Integer, Refusal> refusals() {
    return Map.copyOf(refusals);
  }

  /** Only once the transaction has committed. */
  Map<TopicPartition, Long> lastOffsets() {
    if (latest != null) {
      note(latest);
    }
    return lastOffsets;
  }
}
