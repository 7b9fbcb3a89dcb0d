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
    for (int probe = 0; key != null && probe < PROBES; probe++) {
      bits.set(bitOf(key, probe));
    }
  }

  boolean mayHave(@Nullable Key key) {
    return key != null && IntStream.range(0, PROBES).allMatch(probe -> bits.get(bitOf(key, probe)));
  }

  private static int bitOf(Key key, int probe) {
    return (int) (key.fingerprint() >>> (probe * BITS_PER_PROBE)) & ((1 << BITS_PER_PROBE) - 1);
  }
}
