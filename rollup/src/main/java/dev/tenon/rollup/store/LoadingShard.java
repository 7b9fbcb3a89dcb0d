package dev.tenon.rollup.store;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.value.FieldNames;
import dev.tenon.rollup.state.EntryKind;
import dev.tenon.rollup.state.StateReader;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What stands in for a {@link Shard}'s map while the store is {@link Loading}. */
final class LoadingShard {
  private final @Nullable Loading loading;
  private final long spaceId;
  private final int index;

  private volatile @Nullable FieldNames fieldNames;

  /**
   * @param loading null if there are no files to load
   */
  LoadingShard(@Nullable Loading loading, long spaceId, int index) {
    this.loading = loading;
    this.spaceId = spaceId;
    this.index = index;
  }

  boolean isUnderWay() {
    return loading != null && !loading.isDone();
  }

  void await() {
    if (loading != null) {
      loading.await();
    }
  }

  /** As {@link Loading#get}. The caller keeps writers out, since the load may end meanwhile. */
  byte @Nullable [] get(byte[] key, Supplier<byte @Nullable []> fromMap) {
    return requireNonNull(loading).get(spaceId, index, key, fromMap);
  }

  /** The names as they are in the files, which are read once. */
  FieldNames fieldNames(StateReader shard) {
    FieldNames names = fieldNames;
    if (names == null) {
      names = FieldNames.read(shard.get(EntryKind.FIELD_NAMES.key()));
      fieldNames = names;
    }
    return names;
  }

  /**
   * The write lock, except during the load. A loader has the map to itself, and must not wait for
   * readers, since they may be waiting for it.
   */
  Lock exclusionOf(ReentrantReadWriteLock access) {
    return new Exclusion(access);
  }

  private final class Exclusion extends ReentrantReadWriteLock.WriteLock {
    private static final long serialVersionUID = 1;

    Exclusion(ReentrantReadWriteLock access) {
      super(access);
    }

    @Override
    public void lock() {
      if (!isUnderWay()) {
        super.lock();
      }
    }

    @Override
    public void unlock() {
      if (!isUnderWay()) {
        super.unlock();
      }
    }
  }
}
