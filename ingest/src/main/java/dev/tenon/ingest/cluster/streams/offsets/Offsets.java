package dev.tenon.ingest.cluster.streams.offsets;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.ingest.source.kafka.KafkaBroker;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Start;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/**
 * Questions about offsets. Each blocks for a bounded time, and throws a {@link TenonException} if
 * Kafka does not answer.
 */
public record Offsets(Admin admin, KafkaBroker broker) {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** The end offsets of committed transactions, which is how far a consumer can read. */
  public Map<TopicPartition, Long> stableEnds(String topic) {
    return byPartition(topic, await(broker.bounds(topic)).ends());
  }

  /**
   * The end offsets including open transactions, and those whose commit marker is still to come.
   */
  public Map<TopicPartition, Long> writtenEnds(Collection<TopicPartition> partitions) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    await(
            admin
                .listOffsets(
                    partitions.stream()
                        .collect(
                            Collectors.toMap(
                                partition -> partition, partition -> OffsetSpec.latest())))
                .all())
        .forEach((partition, found) -> offsets.put(partition, found.offset()));
    return offsets;
  }

  /** The group's committed offsets, for the partitions that have one. */
  public Map<TopicPartition, Long> committed(String group) {
    return committed(group, new ListConsumerGroupOffsetsOptions());
  }

  /** The same, after any transaction that is committing offsets has ended. */
  public Map<TopicPartition, Long> committedOnceStable(String group) {
    return committed(group, new ListConsumerGroupOffsetsOptions().requireStable(true));
  }

  private Map<TopicPartition, Long> committed(
      String group, ListConsumerGroupOffsetsOptions options) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    await(admin.listConsumerGroupOffsets(group, options).partitionsToOffsetAndMetadata())
        .forEach(
            (partition, committed) -> {
              if (committed != null) {
                offsets.put(partition, committed.offset());
              }
            });
    return offsets;
  }

  /** Where an input with that start begins. */
  public long first(Start start, TopicPartition partition) {
    return await(broker.firstOffset(partition.topic(), partition.partition(), start));
  }

  /** Where the earliest of a job's inputs on that topic begins. */
  public long first(Job job, TopicPartition partition) {
    List<Start> starts =
        job.inputs().stream()
            .flatMap(
                input ->
                    input instanceof Input.Records records
                            && records.feed().topic().equals(partition.topic())
                        ? Stream.of(records.feed().start())
                        : Stream.empty())
            .distinct()
            .toList();
    return starts.stream()
        .mapToLong(start -> first(start, partition))
        .min()
        .orElseGet(() -> first(new Start.Earliest(), partition));
  }

  private static Map<TopicPartition, Long> byPartition(String topic, List<Long> offsets) {
    return IntStream.range(0, offsets.size())
        .boxed()
        .collect(Collectors.toMap(partition -> new TopicPartition(topic, partition), offsets::get));
  }

  public static <T> T await(Future<T> answer) {
    return await(answer, PATIENCE);
  }

  public static <T> T await(Future<T> answer, Duration patience) {
    try {
      return answer.get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException failed) {
      Throwable cause = requireNonNullElse(failed.getCause(), failed);
      throw cause instanceof TenonException explained
          ? explained
          : new TenonException(
              ErrorCode.BROKER_UNAVAILABLE,
              "Kafka refused a request: " + cause.getMessage(),
              cause);
    } catch (TimeoutException silent) {
      throw new TenonException(
          ErrorCode.BROKER_UNAVAILABLE,
          "Kafka did not answer within "
              + patience.toSeconds()
              + " s. Check that it is up, and try again.",
          silent);
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
      throw new TenonException(ErrorCode.SHUTTING_DOWN, "Tenon is shutting down.", stopping);
    }
  }
}
