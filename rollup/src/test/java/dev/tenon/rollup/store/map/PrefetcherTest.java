package dev.tenon.rollup.store.map;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import net.openhft.chronicle.map.ChronicleMap;
import org.junit.jupiter.api.Test;

/** The prefetcher depends on Chronicle's layout, and would only get slower if that changed. */
class PrefetcherTest {
  @Test
  void findsTheKeysThatChronicleHoldsAndNoOthers() {
    try (ChronicleMap<byte[], byte[]> map =
        ChronicleMap.of(byte[].class, byte[].class)
            .entries(10_000)
            .averageKeySize(8)
            .averageValueSize(8)
            .actualSegments(4)
            .create()) {
      IntStream.range(0, 1000).forEach(number -> map.put(key(number), key(number)));
      Prefetcher prefetcher = new Prefetcher(map);
      IntPredicate isFound = number -> prefetcher.chunkOf(KeyHash.of(key(number))) >= 0;

      assertThat(IntStream.range(0, 1000).filter(isFound).count()).isEqualTo(1000);
      assertThat(IntStream.range(1000, 2000).filter(isFound).count()).isLessThan(10);
    }
  }

  private static byte[] key(int number) {
    return ("key " + number).getBytes(UTF_8);
  }
}
