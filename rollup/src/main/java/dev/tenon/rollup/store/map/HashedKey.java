package dev.tenon.rollup.store.map;

import java.util.Arrays;
import net.openhft.chronicle.algo.hashing.LongHashFunction;
import org.jspecify.annotations.Nullable;

/**
 * A key with its hash. Keys order by their bit-reversed hash: a map picks a segment by the low
 * bits, so however many segments it has, each holds one unbroken run of this order.
 */
public record HashedKey(byte[] bytes, long hash) implements Comparable<HashedKey> {
  public static HashedKey of(byte[] bytes) {
    return new HashedKey(bytes, hashOf(bytes));
  }

  /** XXH64 with a seed of zero. It places stored rows in shards, so it may never change. */
  public static long hashOf(byte[] key) {
    return LongHashFunction.xx_r39().hashBytes(key);
  }

  public static long hashOf(byte[] array, int keyAt, int keyBytes) {
    return LongHashFunction.xx_r39().hashBytes(array, keyAt, keyBytes);
  }

  /** Comes before every key at this {@link #position}, and after all at lower ones. */
  public static HashedKey firstAt(long position) {
    return new HashedKey(new byte[0], Long.reverse(position));
  }

  /** Where the key falls in scan order, as an unsigned fraction of 2^64. */
  public long position() {
    return Long.reverse(hash);
  }

  @Override
  public int compareTo(HashedKey other) {
    int order = Long.compareUnsigned(position(), other.position());
    return order != 0 ? order : Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof HashedKey key && hash == key.hash && Arrays.equals(bytes, key.bytes);
  }

  /** The middle bits: the keys of one segment share the low ones, and of one shard the high. */
  @Override
  public int hashCode() {
    return (int) (hash >>> 24);
  }
}
