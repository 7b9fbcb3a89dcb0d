package dev.tenon.ingest.node.loop;

import dev.tenon.rollup.store.Parallel;
import dev.tenon.rollup.thread.Daemons;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Shares numbered tasks among the calling thread and its helpers. Each thread starts at a place of
 * its own, so that a shard mostly stays in one core's cache from step to step.
 */
public final class StepWorkers implements Parallel, AutoCloseable {
  private final int helpers;
  private final ExecutorService pool;
  private final AtomicInteger helperCount = new AtomicInteger();

  /** A helper's number, from 1. */
  @SuppressWarnings("ThreadLocalUsage") // The threads end with this instance.
  private final ThreadLocal<Integer> helperNumber =
      ThreadLocal.withInitial(helperCount::incrementAndGet);

  public StepWorkers(int threads) {
    helpers = threads - 1;
    pool = Executors.newFixedThreadPool(Math.max(1, helpers), Daemons.named("tenon-worker"));
  }

  @Override
  public void forEach(int count, IntConsumer task) {
    AtomicIntegerArray taken = new AtomicIntegerArray(count);
    Semaphore finished = new Semaphore(0);
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    IntConsumer share =
        place -> {
          int done = 0;
          for (int i = 0; i < count; i++) {
            int index = (place * count / (helpers + 1) + i) % count;
            if (taken.get(index) == 0 && taken.compareAndSet(index, 0, 1)) {
              done++;
              try {
                task.accept(index);
              } catch (RuntimeException | Error thrown) {
                failure.compareAndSet(null, thrown);
              }
            }
          }
          finished.release(done);
        };
    for (int helper = 0; helper < Math.min(helpers, count - 1); helper++) {
      pool.execute(() -> share.accept(helperNumber.get()));
    }
    share.accept(0);
    finished.acquireUninterruptibly(count);
    if (failure.get() instanceof Error error) {
      throw error;
    }
    if (failure.get() instanceof RuntimeException exception) {
      throw exception;
    }
  }

  @Override
  public int threads() {
    return helpers + 1;
  }

  @Override
  public void close() {
    pool.shutdown();
  }
}
