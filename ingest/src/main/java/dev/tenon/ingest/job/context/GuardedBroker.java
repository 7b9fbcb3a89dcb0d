package dev.tenon.ingest.job.context;

import dev.tenon.ingest.source.Broker;
import dev.tenon.ingest.source.Delivery;
import dev.tenon.ingest.source.Publisher;
import dev.tenon.ingest.source.Reader;
import dev.tenon.ingest.source.Subscription;
import dev.tenon.rollup.api.Topics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The broker as statements and their jobs see it, which refuses Tenon's own topics. */
public record GuardedBroker(Broker broker) implements Broker {
  private static <T> CompletableFuture<T> checked(
      Stream<String> topics, Supplier<CompletableFuture<T>> request) {
    return CompletableFuture.runAsync(() -> topics.forEach(Topics::checkOpen), Runnable::run)
        .thenCompose(allowed -> request.get());
  }

  @Override
  public Reader read(@Nullable String group, List<Subscription> inputs, Runnable onDelivery) {
    for (Subscription input : inputs) {
      if (Topics.isTenonsOwn(input.topic())) {
        return new Refusal(input);
      }
    }
    return broker.read(group, inputs, onDelivery);
  }

  @Override
  public CompletableFuture<Void> ensure(
      String topic, int partitions, boolean compacted, Demands demands) {
    return checked(Stream.of(topic), () -> broker.ensure(topic, partitions, compacted, demands));
  }

  @Override
  public CompletableFuture<Void> delete(String topic) {
    return checked(Stream.of(topic), () -> broker.delete(topic));
  }

  @Override
  public CompletableFuture<Void> write(List<Outgoing> records) {
    return checked(records.stream().map(Outgoing::topic), () -> broker.write(records));
  }

  @Override
  public CompletableFuture<Bounds> bounds(String topic) {
    return checked(Stream.of(topic), () -> broker.bounds(topic));
  }

  @Override
  public CompletableFuture<Map<String, Bounds>> boundsAgain(Set<String> topics) {
    return topics.stream().anyMatch(Topics::isTenonsOwn)
        ? Broker.super.boundsAgain(topics)
        : broker.boundsAgain(topics);
  }

  @Override
  public CompletableFuture<List<Summary>> list() {
    return broker.list();
  }

  @Override
  public CompletableFuture<String> clusterId() {
    return broker.clusterId();
  }

  @Override
  public Publisher publisher(String id) {
    return broker.publisher(id);
  }

  @Override
  public void close() {
    broker.close();
  }

  /** Reports a gap. A stored definition may name such a topic, and only its own job must stop. */
  private static final class Refusal implements Reader {
    private final Delivery.Gap gap;
    private boolean isTold;

    Refusal(Subscription input) {
      gap =
          new Delivery.Gap(
              input.input(),
              "The topic '%s' is Tenon's own, and stays closed. Drop what reads it."
                  .formatted(input.topic()),
              Objects.requireNonNullElse(input.topicId(), ""),
              Map.of(),
              false);
    }

    @Override
    public @Nullable Delivery poll() {
      Delivery next = isTold ? null : gap;
      isTold = true;
      return next;
    }

    @Override
    public Map<Integer, Long> ends(int input) {
      return Map.of();
    }

    @Override
    public String trouble() {
      return gap.description();
    }

    @Override
    public void refresh() {}

    @Override
    public void acknowledge(int input, Map<Integer, Long> positions) {}

    @Override
    public void close() {}
  }
}
