package dev.tenon.ingest.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ingest.source.memory.MemoryBroker;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.store.Backing;
import dev.tenon.rollup.store.Parallel;
import dev.tenon.rollup.store.Store;
import dev.tenon.rollup.store.disk.FolderDisk;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CleanStopTest {
  private static final int ENTRY_BYTES = 1 << 20;

  @TempDir Path folder;

  /** The logs stay under twice the state, so nothing but the stop takes a snapshot. */
  @Test
  void leavesTheNextStartNoLogToReplay() {
    try (Store store = open()) {
      write(store, 48, 1);
      assertThat(store.hasMuchToReplay()).isFalse();
      write(store, 40, 2);
      assertThat(store.hasMuchToReplay()).isTrue();

      var broker = new MemoryBroker(InstantSource.system());
      Node.start(store, broker, NodeOptions.defaults(), new SimpleMeterRegistry()).close();
    }
    try (Store store = open()) {
      assertThat(store.logBytes()).isLessThan(ENTRY_BYTES);
      assertThat(store.space(1).shard(0).get(new byte[] {0, 39})).isEqualTo(filled(2));
      assertThat(store.space(1).shard(0).get(new byte[] {0, 40})).isEqualTo(filled(1));
    }
  }

  private Store open() {
    return Store.open(new FolderDisk(folder), Backing.MEMORY);
  }

  private static void write(Store store, int entries, int version) {
    ByteWriter value = new ByteWriter();
    value.writeBytes(filled(version));
    for (byte number = 0; number < entries; number++) {
      store.space(1).shard(0).put(new byte[] {0, number}, value);
    }
    store.cut(Parallel.SERIAL);
    store.sync();
  }

  private static byte[] filled(int version) {
    byte[] value = new byte[ENTRY_BYTES];
    Arrays.fill(value, (byte) version);
    return value;
  }
}
