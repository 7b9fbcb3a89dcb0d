package dev.tenon.rollup.thread;

import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Waits for the engine, whose futures all end, at the latest when it does. */
public final class Futures {
  private Futures() {}

  /** Completes {@code to} as {@code from} completes. */
  public static <T> void relay(CompletableFuture<T> from, CompletableFuture<T> to) {
    var unused =
        from.whenComplete(
            (value, failure) -> {
              if (failure == null) {
                to.complete(value);
              } else {
                to.completeExceptionally(Failures.unwrap(failure));
              }
            });
  }

  /** The result, or the {@link TenonException} that the future failed with. */
  public static <T> T join(CompletableFuture<T> future) {
    try {
      return future.get();
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new TenonException(
          ErrorCode.SHUTTING_DOWN, "The statement was interrupted.", interrupted);
    } catch (ExecutionException failed) {
      if (failed.getCause() instanceof TenonException expected) {
        throw expected;
      }
      throw new TenonException(
          ErrorCode.INTERNAL_ERROR, "The engine failed: " + failed.getCause(), failed);
    }
  }
}
