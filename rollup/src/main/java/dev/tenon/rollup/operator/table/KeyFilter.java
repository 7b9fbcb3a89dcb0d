package dev.tenon.rollup.operator.table;

import dev.tenon.rollup.data.value.Key;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter of at most 128 KiB. With 10,000 keys it is wrong about one other key in 40,000.
 * Null stands for no key.
 */
final class KeyFilter {
  private static final int BITS_PER_PROBE = 20;
  private static final int PROBES = 3;

  private final BitSet bits = new BitSet(0);

  void add(@Nullable Key key) {
    if (key != null) {
      bitsOf(key).forEach(bits::set);
    }
  }

  boolean mayHave(@Nullable Key key) {
    return key != null && bitsOf(key).allMatch(bits::get);
  }

  private static IntStream bitsOf(Key key) {
    long hash = key.fingerprint();
    return IntStream.range(0, PROBES)
        .map(probe -> (int) (hash >>> (probe * BITS_PER_PROBE)) & ((1 << BITS_PER_PROBE) - 1));
  }
}
