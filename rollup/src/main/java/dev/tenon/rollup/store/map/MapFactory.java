package dev.tenon.rollup.store.map;

import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.thread.Daemons;
import dev.tenon.rollup.thread.Futures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where a map goes once it has outgrown the small heap map that each starts as. */
public final class MapFactory {

  private static final MapSize LARGE = new MapSize(64 << 10, 32 << 20);
  private static final Executor BACKGROUND =
      Executors.newSingleThreadExecutor(Daemons.named("tenon-store-maps"));

  private final boolean isOffHeap;
  private final Function<MapSize, FixedMap> create;
  private final boolean spareCapacityIsFree;
  private final StampedLock visitors = new StampedLock();

  private MapFactory(
      boolean isOffHeap, boolean spareCapacityIsFree, Function<MapSize, FixedMap> create) {
    this.isOffHeap = isOffHeap;
    this.spareCapacityIsFree = spareCapacityIsFree;
    this.create = create;
  }

  public static MapFactory onHeap() {
    return new MapFactory(false, true, HeapMap::new);
  }

  public static MapFactory inMemory() {
    var unused = LayoutCheck.RESULT;
    return new MapFactory(true, !OffHeapMap.HUGE_PAGES, capacity -> offHeap(capacity, null));
  }

  public static MapFactory inFiles(Path scratchFolder) {
    var unused = LayoutCheck.RESULT;
    AtomicLong files = new AtomicLong();
    return new MapFactory(
        true,
        false,
        capacity -> offHeap(capacity, scratchFolder.resolve("map-" + files.incrementAndGet())));
  }

  boolean spareCapacityIsFree() {
    return spareCapacityIsFree;
  }

  /**
   * Making and freeing a map take time by its size, so a large one's are done in the background.
   */
  CompletableFuture<FixedMap> create(MapSize capacity) {
    return isLarge(capacity)
        ? CompletableFuture.supplyAsync(() -> create.apply(capacity), BACKGROUND)
        : CompletableFuture.completedFuture(create.apply(capacity));
  }

  /** Runs work that holds no map's latch, and during which no map that it finds in use is freed. */
  void visit(Runnable work) {
    long stamp = visitors.readLock();
    try {
      work.run();
    } finally {
      visitors.unlockRead(stamp);
    }
  }

  /** Returns once the visits that are under way have ended. */
  void awaitVisitors() {
    visitors.unlockWrite(visitors.writeLock());
  }

  void close(FixedMap map, MapSize capacity) {
    if (isLarge(capacity)) {
      BACKGROUND.execute(map::close);
    } else {
      map.close();
    }
  }

  private boolean isLarge(MapSize capacity) {
    return isOffHeap && capacity.exceeds(LARGE);
  }

  private static FixedMap offHeap(MapSize capacity, @Nullable Path file) {
    Futures.join(LayoutCheck.RESULT);
    try {
      return new OffHeapMap(capacity, file);
    } catch (IOException e) {
      if (file != null) {
        OffHeapMap.delete(file);
      }
      throw new TenonException(
          ErrorCode.STORAGE_UNAVAILABLE,
          "Cannot create the scratch file %s: %s. Free some space on its disk."
              .formatted(file, e.getMessage()),
          e);
    }
  }

  /** Chronicle's first map takes over a second, which no start should have to wait out. */
  private static final class LayoutCheck {
    static final CompletableFuture<Void> RESULT =
        CompletableFuture.runAsync(LayoutCheck::run, BACKGROUND);

    private static void run() {
      try {
        OffHeapMap.checkLayout();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
