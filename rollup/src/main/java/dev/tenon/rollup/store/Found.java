package dev.tenon.rollup.store;

import dev.tenon.rollup.state.StateReader;
import org.jspecify.annotations.Nullable;

/**
 * An entry met in a segment. Large values stay behind, so that a segment's worth is always small.
 */
record Found(byte[] key, byte @Nullable [] smallValue) {
  /** Null if the value was large and has been deleted since. */
  byte @Nullable [] valueFrom(StateReader shard) {
    return smallValue != null ? smallValue : shard.get(key);
  }
}
