package dev.tenon.query.command.deployment;

import dev.tenon.rollup.thread.Futures;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets fresh reads share their waits. A round of waiting serves every read that was asked for
 * before it began, so a read that has queued for a thread may not wait at all. Reads that come
 * during a round share the next.
 *
 * @param <K> what a read waits for
 */
final class FreshRounds<K> {
  /** A round that takes longer waits for more than the broker, and the next begins beside it. */
  static final Duration LONGEST_DELAY = Duration.ofMillis(10);

  private static final int MOST_REMEMBERED = 1_024;

  private final Function<K, CompletableFuture<Void>> wait;
  private final LongSupplier nanoClock;
  private final Executor afterDelay;
  private final Map<K, Rounds> byKey = new HashMap<>();

  private record Round(long beganNanos, CompletableFuture<Void> end) {
    boolean serves(long askedNanos) {
      return beganNanos - askedNanos > 0 && !end.isCompletedExceptionally();
    }
  }

  private static final class Rounds {
    @Nullable Round earlier;
    @Nullable Round latest;
    @Nullable CompletableFuture<Void> next;
  }

  /**
   * @param afterDelay runs a task after the {@link #LONGEST_DELAY}
   */
  FreshRounds(
      Function<K, CompletableFuture<Void>> wait, LongSupplier nanoClock, Executor afterDelay) {
    this.wait = wait;
    this.nanoClock = nanoClock;
    this.afterDelay = afterDelay;
  }

  /** Ends as a wait does that began after {@code askedNanos}. Others hold the same future. */
  CompletableFuture<Void> after(K key, long askedNanos) {
    CompletableFuture<Void> next = new CompletableFuture<>();
    Rounds rounds;
    Round latest;
    synchronized (this) {
      if (byKey.size() > MOST_REMEMBERED) {
        byKey.clear();
      }
      rounds = byKey.computeIfAbsent(key, first -> new Rounds());
      latest = rounds.latest;
      if (rounds.earlier != null
          && rounds.earlier.serves(askedNanos)
          && rounds.earlier.end.isDone()) {
        return rounds.earlier.end;
      } else if (latest != null && latest.serves(askedNanos)) {
        return latest.end;
      } else if (rounds.next != null) {
        return rounds.next;
      }
      rounds.next = next;
    }
    Runnable begin = () -> begin(key, rounds, next);
    if (latest == null || latest.end.isDone()) {
      begin.run();
    } else {
      var unused = latest.end.whenComplete((nothing, failure) -> begin.run());
      afterDelay.execute(begin);
    }
    return next;
  }

  /** Does nothing if that round has begun. */
  @SuppressWarnings("ReferenceEquality")
  private void begin(K key, Rounds rounds, CompletableFuture<Void> round) {
    synchronized (this) {
      if (round != rounds.next) {
        return;
      }
      rounds.next = null;
      rounds.earlier = rounds.latest;
      rounds.latest = new Round(nanoClock.getAsLong(), round);
    }
    Futures.relay(CompletableFuture.completedFuture(key).thenCompose(wait), round);
  }
}
