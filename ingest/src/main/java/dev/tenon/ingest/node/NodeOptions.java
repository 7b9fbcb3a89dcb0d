package dev.tenon.ingest.node;

import dev.tenon.ingest.changes.SubscriptionLimits;
import java.time.InstantSource;

/**
 * @param maxStateBytes reading pauses while the state takes more memory than this
 * @param deadLetterBytes kept for each table or collection; beyond it the oldest go
 */
public record NodeOptions(
    int threads,
    long maxStateBytes,
    long deadLetterBytes,
    InstantSource clock,
    SubscriptionLimits subscriptions) {

  public NodeOptions(int threads, long maxStateBytes, long deadLetterBytes, InstantSource clock) {
    this(threads, maxStateBytes, deadLetterBytes, clock, SubscriptionLimits.defaults());
  }

  public static NodeOptions defaults() {
    return new NodeOptions(
        Runtime.getRuntime().availableProcessors(),
        Long.MAX_VALUE,
        64 << 20,
        InstantSource.system());
  }
}
