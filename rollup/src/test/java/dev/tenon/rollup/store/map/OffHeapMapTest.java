package dev.tenon.rollup.store.map;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** It reads Chronicle's memory directly, so this also holds Chronicle to that layout. */
class OffHeapMapTest {
  private static final int KEYS = 6_000;
  private static final int CHANGES = 30_000;

  @ParameterizedTest
  @CsvSource({
    "1, 20000, 40, false",
    "2, 20000, 600, false",
    // Far too small, so that segments chain further tiers.
    "3, 100, 40, false",
    "4, 100, 600, true"
  })
  void holdsWhatAMapOfObjectsHolds(
      long seed, int capacity, int meanBytes, boolean inFile, @TempDir Path folder)
      throws IOException {
    MapSize load = new MapSize(capacity, (long) capacity * meanBytes);
    FixedMap map = new OffHeapMap(load, inFile ? folder.resolve("map") : null);
    FixedMap model = new HeapMap(load);
    Random random = new Random(seed);
    List<HashedKey> keys =
        Stream.generate(() -> HashedKey.of(bytes(random, 12))).distinct().limit(KEYS).toList();
    try {
      for (int change = 0; change < CHANGES; change++) {
        HashedKey key = keys.get(random.nextInt(KEYS));
        if (random.nextInt(300) == 0) {
          map.trim(random.nextInt(map.segments()));
        }
        map.prefetch(new long[] {key.hash()}, meanBytes);
        assertThat(describe(map.find(key))).isEqualTo(describe(model.find(key)));
        boolean removes = model.find(key) != null && random.nextInt(4) == 0;
        byte[] value = bytes(random, meanBytes);
        int spareBytes = random.nextInt(2) * random.nextInt(meanBytes);
        long tag = random.nextLong(1L << 48);
        for (FixedMap each : List.of(map, model)) {
          if (removes) {
            each.remove(key);
          } else {
            each.put(key, each.find(key), new EntryValue(tag, value, 0, value.length, spareBytes));
          }
        }
      }
      assertThat(contents(map)).isEqualTo(contents(model));
    } finally {
      map.close();
    }
  }

  /** Mostly near {@code mean} bytes, and now and then as many as an entry may have. */
  private static byte[] bytes(Random random, int mean) {
    int most = random.nextInt(300) == 0 ? EntryTable.PIECE_BYTES : 2 * mean;
    byte[] bytes = new byte[random.nextInt(8) == 0 ? most : 1 + random.nextInt(most)];
    random.nextBytes(bytes);
    return bytes;
  }

  private static List<String> contents(FixedMap map) {
    List<String> entries = new ArrayList<>();
    for (int segment = 0; segment < map.segments(); segment++) {
      map.forEach(segment, entry -> entries.add(describe(entry)));
    }
    entries.sort(null);
    return entries;
  }

  private static String describe(@Nullable EntryView entry) {
    return entry == null
        ? "none"
        : String.join(
            " ",
            HexFormat.of().formatHex(entry.key()),
            Long.toString(entry.tag()),
            Integer.toString(entry.valueLength()),
            Integer.toString(Arrays.hashCode(entry.value())));
  }
}
