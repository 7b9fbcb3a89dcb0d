package dev.tenon.rollup.store;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.store.log.DataFolder;
import dev.tenon.rollup.store.log.Outline;
import dev.tenon.rollup.store.map.MapFactory;
import dev.tenon.rollup.thread.Daemons;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The filling of a store's maps from its folder. Until that is done nothing changes the state, so a
 * single entry can be read from the files instead. All else waits.
 */
final class Loading {
  /** A smaller state is loaded in moments. */
  private static final long LARGE_BYTES = 32 << 20;

  /** The blocks of small commits mix all shards, and each loader reads those. */
  private static final int MOST_LOADERS = 8;

  private final DataFolder folder;
  private final Spaces spaces;
  private final Executor executor;
  private final long fileBytes;
  private final AtomicBoolean hasBegun = new AtomicBoolean();
  private final AtomicReference<Throwable> failure = new AtomicReference<>();
  private final CompletableFuture<Void> done = new CompletableFuture<>();

  /** Null once the maps are full. */
  private volatile @Nullable Outline outline;

  Loading(DataFolder folder, Outline outline, MapFactory maps, Epoch epoch, Executor executor) {
    this.folder = folder;
    this.outline = outline;
    this.executor = executor;
    fileBytes = outline.bytes();
    spaces = new Spaces(Store.SHARDS, maps, epoch, this);
    outline.spaceIds().forEach(spaces::getOrCreate);
  }

  Spaces spaces() {
    return spaces;
  }

  boolean isLarge() {
    return fileBytes >= LARGE_BYTES;
  }

  boolean isDone() {
    return outline == null;
  }

  CompletableFuture<Void> begin() {
    Outline files = outline;
    if (files != null && !hasBegun.getAndSet(true)) {
      executor.execute(() -> run(files));
    }
    return done;
  }

  /** Begins it if need be, and throws what it fails with. */
  void await() {
    if (isDone()) {
      return;
    }
    try {
      begin().join();
    } catch (CompletionException failed) {
      if (failed.getCause() instanceof Error error) {
        throw error;
      }
      throw failed.getCause() instanceof RuntimeException cause ? cause : failed;
    }
  }

  /**
   * @param fromMap is asked instead of the files if the maps are full
   */
  byte @Nullable [] get(long space, int shard, byte[] key, Supplier<byte @Nullable []> fromMap) {
    Outline files = outline;
    if (files != null && files.canFind() && failure.get() == null) {
      return files.find(space, shard, key);
    }
    await();
    return fromMap.get();
  }

  /** Returns once no loader runs, and none ever will. */
  void cancel() {
    failure.compareAndSet(null, Store.closedFailure());
    if (!hasBegun.getAndSet(true)) {
      done.completeExceptionally(Store.closedFailure());
    }
    done.exceptionally(any -> null).join();
  }

  private void run(Outline files) {
    int loaders =
        isLarge() ? Math.min(MOST_LOADERS, Runtime.getRuntime().availableProcessors()) : 1;
    Executor ownThread = work -> Daemons.thread("tenon-loader", work).start();
    try {
      List<CompletableFuture<Void>> others =
          IntStream.range(1, loaders)
              .mapToObj(
                  place -> CompletableFuture.runAsync(() -> load(files, place, loaders), ownThread))
              .toList();
      load(files, 0, loaders);
      others.forEach(CompletableFuture::join);
      if (failure.get() == null) {
        folder.finishRecovery();
        spaces.shards().forEach(Shard::finishRecovery);
        outline = null;
        done.complete(null);
        return;
      }
    } catch (RuntimeException | Error e) {
      failure.compareAndSet(null, e);
    }
    done.completeExceptionally(requireNonNull(failure.get()));
  }

  private void load(Outline files, int place, int loaders) {
    int shards =
        IntStream.range(0, Store.SHARDS).filter(i -> i % loaders == place).map(i -> 1 << i).sum();
    try {
      files.replay(shards, new Loader(spaces, fileBytes, shards, this::stopIfFailed));
    } catch (RuntimeException | Error e) {
      failure.compareAndSet(null, e);
    }
  }

  private void stopIfFailed() {
    if (failure.get() != null) {
      throw new CancellationException();
    }
  }
}
