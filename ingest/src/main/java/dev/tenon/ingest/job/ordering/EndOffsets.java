package dev.tenon.ingest.job.ordering;

import dev.tenon.ingest.job.context.RuntimeContext;
import dev.tenon.ingest.job.input.TopicInput;
import dev.tenon.rollup.api.Topics;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The end offsets of a query's topics, asked for after some delivery. Whatever was written before
 * that delivery's records lies below them, so a query that has read up to them has missed nothing
 * older.
 */
public final class EndOffsets {
  private static final long RETRY_MILLIS = 500;

  /**
   * While a query works through a backlog, it checks its other topics this often for new records.
   */
  private static final long RECENT_MILLIS = 250;

  private final RuntimeContext runtime;
  private Map<String, Topics.Bounds> bounds = Map.of();
  private long coveredDeliveries;
  private @Nullable Request request;
  private long askAtMillis;
  private long answeredAtMillis;

  private record Request(Map<String, CompletableFuture<Topics.Bounds>> answers, long deliveries) {}

  public EndOffsets(RuntimeContext runtime) {
    this.runtime = runtime;
  }

  /** Null until the broker has answered. */
  public Topics.@Nullable Bounds of(TopicInput input) {
    return bounds.get(input.input().feed().topic());
  }

  public boolean covers(long deliveryNumber) {
    return deliveryNumber <= coveredDeliveries;
  }

  /** Whether it is time to ask again, for an answer to come while this one {@link #isRecent}. */
  boolean isAging(long nowMillis) {
    return Math.abs(nowMillis - answeredAtMillis) >= RECENT_MILLIS * 3 / 4;
  }

  boolean isRecent(long nowMillis) {
    return Math.abs(nowMillis - answeredAtMillis) < RECENT_MILLIS;
  }

  /** Asks for ends that cover the deliveries so far, and returns whether new ones have come. */
  public boolean renew(Collection<TopicInput> inputs, long deliveries) {
    if (request == null && runtime.clock().millis() >= askAtMillis) {
      Map<String, CompletableFuture<Topics.Bounds>> answers = new HashMap<>();
      inputs.forEach(
          it -> answers.computeIfAbsent(it.input().feed().topic(), topic -> it.bounds()));
      request = new Request(answers, deliveries);
      var unused =
          CompletableFuture.allOf(answers.values().toArray(CompletableFuture<?>[]::new))
              .whenComplete((all, failure) -> runtime.wake().run());
    }
    Request asked = request;
    if (asked == null || !asked.answers.values().stream().allMatch(CompletableFuture::isDone)) {
      return false;
    }
    request = null;
    if (asked.answers.values().stream().anyMatch(CompletableFuture::isCompletedExceptionally)) {
      // The reader gets the same error, and reports it.
      askAtMillis = runtime.clock().millis() + RETRY_MILLIS;
      return false;
    }
    bounds = new HashMap<>();
    asked.answers.forEach((topic, answer) -> bounds.put(topic, answer.join()));
    coveredDeliveries = asked.deliveries;
    answeredAtMillis = runtime.clock().millis();
    return true;
  }
}
