package dev.tenon.ingest.node.ordering;

import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.thread.Failures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Bounds on waiting for futures. */
public final class Waits {
  private Waits() {}

  /** Fails {@code future} with NOT_FRESH unless it completes in time. */
  public static <T> CompletableFuture<T> within(
      Duration patience, CompletableFuture<T> future, Supplier<String> waitingFor) {
    return future
        .orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionallyCompose(
            failure ->
                CompletableFuture.failedFuture(
                    Failures.unwrap(failure) instanceof TimeoutException
                        ? new TenonException(
                            ErrorCode.NOT_FRESH,
                            "Gave up after " + patience.toSeconds() + " s. " + waitingFor.get())
                        : Failures.unwrap(failure)));
  }
}
