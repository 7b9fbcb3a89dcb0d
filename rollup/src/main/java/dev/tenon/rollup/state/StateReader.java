package dev.tenon.rollup.state;

import org.jspecify.annotations.Nullable;

/** Read access to one shard of one operator's entries. */
public interface StateReader {
  /** The entry's value, in an array that the caller may keep but not change. */
  byte @Nullable [] get(byte[] key);
}
