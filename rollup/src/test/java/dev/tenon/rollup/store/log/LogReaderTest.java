package dev.tenon.rollup.store.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.store.Backing;
import dev.tenon.rollup.store.Store;
import dev.tenon.rollup.store.disk.SimulatedDisk;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LogReaderTest {
  private static final byte[] RECORDS =
      HexFormat.of()
          .parseHex(
              "01 0700000000000000 1f 0100000000000000 0d00000000000000 02 01000000 61 01000000 62"
                  .concat("03 01000000 63 04 0800000000000000")
                  .replace(" ", ""));

  @Test
  void recordsAreLaidOutAsDrawn() throws IOException {
    SimulatedDisk disk = new SimulatedDisk(0);
    disk.plant("000000000001.log", LogReaderFuzzer.logOf(RECORDS));
    try (Store store = Store.open(disk, Backing.HEAP)) {
      assertThat(store.space(7).shard(31).get(new byte[] {'a'})).containsExactly('b');
    }
  }

  @Test
  void garbledRecordsWithSoundChecksumsAreReadOrRefusedWithACode() throws IOException {
    Set<Boolean> outcomes = new HashSet<>();
    for (int seed = 0; seed < 2_000; seed++) {
      Random random = new Random(seed);
      byte[] records =
          Arrays.copyOf(RECORDS, RECORDS.length - random.nextInt(2) * random.nextInt(30));
      for (int i = random.nextInt(4); i >= 0; i--) {
        records[random.nextInt(records.length)] = (byte) random.nextInt();
      }
      try {
        outcomes.add(LogReaderFuzzer.open(LogReaderFuzzer.logOf(records)));
      } catch (RuntimeException | OutOfMemoryError e) {
        throw new AssertionError("seed " + seed, e);
      }
    }
    assertThat(outcomes).containsExactlyInAnyOrder(true, false);
  }
}
