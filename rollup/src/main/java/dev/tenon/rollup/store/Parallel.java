package dev.tenon.rollup.store;

import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs numbered tasks on whatever threads the caller has. */
public interface Parallel {
  Parallel SERIAL = (count, task) -> IntStream.range(0, count).forEach(task);

  /** Returns only when no task is still running, and then rethrows the first failure. */
  void forEach(int count, IntConsumer task);

  /** How many tasks may run at once. */
  default int threads() {
    return 1;
  }
}
