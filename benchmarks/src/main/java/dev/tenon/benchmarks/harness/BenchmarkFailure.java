package dev.tenon.benchmarks.harness;

/** A run whose figures would mean nothing: wrong rows, a dead process, a wait that ran out. */
public final class BenchmarkFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  public BenchmarkFailure(String message) {
    super(message);
  }

  public static void requireSame(String what, Object expected, Object actual) {
    if (!expected.equals(actual)) {
      throw new BenchmarkFailure("%s: expected %s, but got %s".formatted(what, expected, actual));
    }
  }
}
