package dev.tenon.rollup.engine;

import org.jspecify.annotations.Nullable;

/** Elements that are fetched as they are asked for. For one thread at a time. */
public interface Cursor<E> extends AutoCloseable {
  /** The next element, or null after the last. */
  @Nullable E next();

  @Override
  default void close() {}
}
