package dev.tenon.rollup.store.map;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.openhft.chronicle.map.ChronicleMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Chronicle must be able to read a map that the layout writes, and to take it over. */
class ChronicleLayoutTest {
  private static final int CHUNK_BYTES = 16;
  private static final int KEYS = 1_000;

  @BeforeAll
  static void keepChronicleQuiet() throws ClassNotFoundException {
    Class.forName(OffHeapMap.class.getName());
  }

  /** The later cases run out of chunks, and of places in the hash table. */
  @ParameterizedTest
  @CsvSource({"1, 1000, 20000", "2, 1000, 1500", "3, 100, 20000"})
  void chronicleReadsAndTakesOverWhatWasPlaced(long seed, int entries, int chunks) {
    Random random = new Random(seed);
    Map<Integer, byte[]> expected = new HashMap<>();
    int placed = 0;
    try (ChronicleMap<byte[], byte[]> map = create(entries, chunks)) {
      ChronicleLayout layout = new ChronicleLayout(map);
      layout.claimPages();
      for (int change = 0; change < 20_000; change++) {
        if (change % 500 == 499) {
          layout.trim(random.nextInt(map.segments()));
        }
        int number = random.nextInt(KEYS);
        HashedKey key = HashedKey.of(keyOf(number));
        byte[] value = new byte[random.nextInt(random.nextInt(20) == 0 ? 1_200 : 100)];
        random.nextBytes(value);
        int roomBytes = ChronicleEntry.roomFor(key.bytes().length, value.length, CHUNK_BYTES);
        EntryValue content = new EntryValue(0, value);
        if (random.nextInt(8) == 0) {
          if (expected.remove(number) != null && !layout.remove(key)) {
            assertThat(map.remove(key.bytes())).isNotNull();
          }
          assertThat(map.get(key.bytes())).isNull();
          continue;
        }
        if (layout.place(key, layout.find(key), roomBytes, content)) {
          placed++;
        } else {
          map.put(key.bytes(), room(value, roomBytes));
        }
        expected.put(number, value);
        assertThat(valueIn(map.get(key.bytes()))).isEqualTo(value);
      }
      assertThat(placed).isGreaterThan(100);
      assertThat(map.size()).isEqualTo(expected.size());
      assertThat(map.keySet().stream().count()).isEqualTo(expected.size());
      expected.forEach(
          (number, value) -> {
            assertThat(valueIn(map.get(keyOf(number)))).isEqualTo(value);
            assertThat(layout.find(HashedKey.of(keyOf(number))).value()).isEqualTo(value);
          });
      map.clear();
      IntStream.range(0, map.segments())
          .forEach(segment -> layout.forEach(segment, left -> assertThat(left).isNull()));
    }
  }

  @Test
  void rowsThatAllGrowLeaveFewHoles() {
    try (ChronicleMap<byte[], byte[]> map = create(KEYS, 200_000)) {
      ChronicleLayout layout = new ChronicleLayout(map);
      layout.claimPages();
      long emptyBytes = layout.residentBytes();
      for (int size = 100; size <= 1_000; size += 100) {
        for (int number = 0; number < KEYS; number++) {
          HashedKey key = HashedKey.of(Integer.toString(number).getBytes(UTF_8));
          int roomBytes = ChronicleEntry.roomFor(key.bytes().length, size, CHUNK_BYTES);
          EntryValue content = new EntryValue(0, new byte[size]);
          assertThat(layout.place(key, layout.find(key), roomBytes, content)).isTrue();
        }
      }

      assertThat(layout.residentBytes() - emptyBytes).isBetween(1_000L * KEYS, 1_200L * KEYS);
    }
  }

  private static ChronicleMap<byte[], byte[]> create(int entries, int chunks) {
    return ChronicleMap.of(byte[].class, byte[].class)
        .entries(2L * entries)
        .actualSegments(2)
        .entriesPerSegment(entries)
        .actualChunkSize(CHUNK_BYTES)
        .actualChunksPerSegmentTier(chunks)
        .maxBloatFactor(100)
        .checksumEntries(false)
        .create();
  }

  private static byte[] keyOf(int number) {
    return ("k".repeat(number % 200) + number).getBytes(UTF_8);
  }

  private static byte[] room(byte[] value, int roomBytes) {
    ByteWriter out = new ByteWriter();
    out.writeLong(value.length);
    out.writeBytes(value);
    return Arrays.copyOf(out.array(), roomBytes);
  }

  private static byte[] valueIn(byte[] room) {
    return Arrays.copyOfRange(room, Long.BYTES, Long.BYTES + (int) ByteReader.longAt(room, 0));
  }
}
