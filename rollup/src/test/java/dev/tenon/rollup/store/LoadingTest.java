package dev.tenon.rollup.store;

import static dev.tenon.rollup.store.Entries.bytes;
import static dev.tenon.rollup.store.Entries.commit;
import static dev.tenon.rollup.store.Entries.get;
import static dev.tenon.rollup.store.Entries.put;
import static dev.tenon.rollup.store.Entries.settle;
import static dev.tenon.rollup.store.Entries.shardOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.store.disk.FolderDisk;
import dev.tenon.rollup.store.disk.SimulatedDisk;
import dev.tenon.rollup.store.log.DataFolder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A store between its opening and the end of its load. */
class LoadingTest {
  private static final String LOG = "000000000002.log";
  private static final String SNAPSHOT = "000000000002.snapshot";

  private final SimulatedDisk disk = new SimulatedDisk(1);

  /** It indexes every block. */
  private static Store open(SimulatedDisk disk) {
    return Store.openUnloaded(new DataFolder(disk, 1), Backing.HEAP, Runnable::run, Long.MAX_VALUE);
  }

  private static void fill(SimulatedDisk disk, String last) {
    try (Store store = open(disk)) {
      List.of("kept", "changed", "deleted").forEach(key -> put(store, key, "old"));
      store.requestCompaction();
      settle(store);
      put(store, "changed", last);
      commit(store);
      shardOf(store, "deleted").delete(bytes("deleted"));
      commit(store);
    }
  }

  private static void assertAnswers(Store store) {
    assertThat(get(store, "kept")).isEqualTo("old");
    assertThat(get(store, "changed")).isEqualTo("new");
    assertThat(get(store, "deleted")).isNull();
    assertThat(get(store, "never written")).isNull();
  }

  private void assertAnswersBeforeAndAfterTheLoad(Map<String, byte[]> files) {
    SimulatedDisk copy = new SimulatedDisk(2);
    files.forEach(copy::plant);
    try (Store store = open(copy)) {
      assertAnswers(store);
      assertThat(store.isLoaded()).isFalse();
      assertAnswers(store.loaded());
    }
  }

  @Test
  void getsAreAnsweredFromTheFilesAndAWriteWaitsForTheLoad() {
    fill(disk, "new");
    try (Store store = open(disk)) {
      assertAnswers(store);
      assertThat(store.isLoaded()).isFalse();
      put(store, "later", "1");
      assertThat(store.isLoaded()).isTrue();
      assertAnswers(store);
    }
  }

  @Test
  void anOpeningReadsNoMoreForManyIndexedBlocksThanForFew() {
    long[] operations = new long[2];
    for (int i = 0; i < operations.length; i++) {
      SimulatedDisk own = new SimulatedDisk(i);
      int blocks = i == 0 ? 17 : 49;
      try (Store store = Store.open(own, Backing.HEAP)) {
        IntStream.range(0, blocks).forEach(n -> put(store, "k" + n, "x".repeat(256 << 10)));
        commit(store);
      }
      long before = own.operations();
      open(own).close();
      operations[i] = own.operations() - before;
    }
    // Each of the two further blocks of the index takes two reads.
    assertThat(operations[1]).isEqualTo(operations[0] + 4);
  }

  @ParameterizedTest
  @ValueSource(strings = {LOG, SNAPSHOT})
  void damageThatAnIndexPassesOverIsFoundBeforeAnythingIsWrittenOrAnsweredWrongly(String file) {
    fill(disk, "new");
    byte[] sound = disk.contents().get(file);
    for (int at = 56; at < sound.length; at++) {
      byte[] damaged = sound.clone();
      damaged[at] ^= 0x10;
      disk.plant(file, damaged);
      Map<String, byte[]> before = disk.contents();
      assertThatThrownBy(
              () -> {
                try (Store store = open(disk)) {
                  assertAnswers(store);
                  store.loaded();
                }
              })
          .isInstanceOfSatisfying(
              TenonException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.DATA_DAMAGED))
          .hasMessageContaining(file);
      assertThat(disk.contents()).containsExactlyEntriesOf(before);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {LOG + ".index", SNAPSHOT + ".index"})
  void anIndexThatIsDamagedCutShortOrOfAnotherFileChangesNoAnswer(String index) {
    fill(disk, "new");
    Map<String, byte[]> files = disk.contents();
    byte[] sound = files.get(index);
    for (int at = 0; at < sound.length; at++) {
      byte[] damaged = sound.clone();
      damaged[at] ^= 0x10;
      for (byte[] unsound : List.of(damaged, Arrays.copyOf(sound, at))) {
        files.put(index, unsound);
        assertAnswersBeforeAndAfterTheLoad(files);
      }
    }
    SimulatedDisk other = new SimulatedDisk(3);
    fill(other, "odd");
    files.put(index, other.contents().get(index));
    assertAnswersBeforeAndAfterTheLoad(files);
  }

  /** Large values put each commit in a span of its own, and small ones put all in one. */
  @ParameterizedTest
  @ValueSource(ints = {1, 300_000})
  void onlyWhatFollowsADropCountsAndATornCommitDoesNot(int valueBytes) {
    String value = "x".repeat(valueBytes);
    Store first = open(disk);
    put(first, "dropped", value);
    commit(first);
    first.drop(1);
    commit(first);
    put(first, "kept", value);
    commit(first);
    put(first, "torn", value);
    first.space(2).shard(0).put(bytes("torn"), Entries.writerOf(bytes(value)));
    assertThat(first.copyAhead(Quota.UNLIMITED.open(), Parallel.SERIAL, Runnable::run)).isTrue();
    disk.killProcess();
    try (Store second = open(disk)) {
      second.space(2).shard(0).put(bytes("later"), Entries.writerOf(bytes("1")));
      commit(second);
    }
    try (Store store = open(disk)) {
      for (boolean isLoaded : List.of(false, true)) {
        assertThat((isLoaded ? store.loaded() : store).isLoaded()).isEqualTo(isLoaded);
        assertThat(get(store, "dropped")).isNull();
        assertThat(get(store, "kept")).isEqualTo(value);
        assertThat(get(store, "torn")).isNull();
        assertThat(store.space(2).shard(0).get(bytes("torn"))).isNull();
        assertThat(store.space(2).shard(0).get(bytes("later"))).isEqualTo(bytes("1"));
      }
    }
  }

  @Test
  void compactionRemovesTheIndexesOfTheFilesThatItReplaces() {
    fill(disk, "new");
    assertThat(disk.contents().keySet()).noneMatch(name -> name.startsWith("000000000001"));
  }

  @Test
  void aLargeStateIsReadWhileItLoadsAndCanBeClosedMeanwhile(@TempDir Path folder) {
    List<String> keys = IntStream.range(1_000_000, 1_060_000).mapToObj(n -> "key" + n).toList();
    try (Store store = Store.open(new FolderDisk(folder), Backing.HEAP)) {
      keys.forEach(key -> put(store, key, key.repeat(60)));
      commit(store);
    }
    try (Store store = Store.openEarly(new FolderDisk(folder), Backing.MEMORY)) {
      var unused = store.load();
    }
    try (Store store = Store.openEarly(new FolderDisk(folder), Backing.MEMORY)) {
      assertThat(get(store, keys.get(0))).isEqualTo(keys.get(0).repeat(60));
      assertThat(store.isLoaded()).isFalse();
      // A scan within a read holds the shard's lock while it waits for the loader.
      Shard shard = shardOf(store, keys.get(0));
      var scan = CompletableFuture.supplyAsync(() -> shard.read(state -> shard.scan(null, 1)));
      assertThat(keys).allMatch(key -> key.repeat(60).equals(get(store, key)));
      assertThat(scan.join()).isNotEmpty();
      assertThat(store.space(1).entries()).isEqualTo(keys.size());
    }
  }
}
