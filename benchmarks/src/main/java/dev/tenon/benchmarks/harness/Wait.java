package dev.tenon.benchmarks.harness;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Bounded waiting. */
public final class Wait {
  /** Far beyond anything that a working contender needs. */
  public static final Duration LIMIT = Duration.ofMinutes(15);

  private static final long POLL_MILLIS = 5;

  private Wait() {}

  public static void until(String what, Callable<Boolean> condition) throws Exception {
    long startNanos = System.nanoTime();
    while (!condition.call()) {
      requireTimeLeft(what, startNanos);
      Thread.sleep(POLL_MILLIS);
    }
  }

  public static void requireTimeLeft(String what, long startNanos) {
    if (System.nanoTime() - startNanos > LIMIT.toNanos()) {
      throw new BenchmarkFailure("waited %d minutes for %s".formatted(LIMIT.toMinutes(), what));
    }
  }

  public static double secondsSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e9;
  }
}
