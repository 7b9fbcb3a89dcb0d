package dev.tenon.rollup.store;

import static dev.tenon.rollup.store.Entries.bytes;
import static dev.tenon.rollup.store.Entries.commit;
import static dev.tenon.rollup.store.Entries.settle;
import static dev.tenon.rollup.store.Entries.writerOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.store.disk.FolderDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ShardTest {
  @TempDir Path folder;

  private final Random random = new Random(7);

  private Store open(Backing backing) {
    return Store.open(new FolderDisk(folder), backing);
  }

  private byte[] randomBytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  @Test
  void keysHashAsTheyDidWhenRowsWereStored() {
    long digest = 0;
    for (int length = 0; length < 200; length++) {
      byte[] key = new byte[length];
      new Random(length).nextBytes(key);
      digest = 31 * digest + Store.hash(key);
    }
    assertThat(digest).isEqualTo(0xA6B724FC3B2A5921L);
    assertThat(Store.hash(new byte[0])).isEqualTo(0xEF46DB3751D8E999L);
    assertThat(Store.shardOf(0xEF46DB3751D8E999L)).isEqualTo(0b11101);
  }

  @ParameterizedTest
  @EnumSource
  void keysAndValuesOfEverySizeSurviveRewritingAndARestart(Backing backing) {
    int[] sizes = {0, 1, 300, 16_383, 16_384, 16_385, 32_768, 1 << 20};
    Map<ByteBuffer, byte[]> expected = new HashMap<>();
    List<byte[]> keys =
        IntStream.of(0, 1, 7, 8, 9, 8_700, 16_384).mapToObj(this::randomBytes).toList();
    try (Store store = open(backing)) {
      Shard shard = store.space(1).shard(0);
      for (int i = 0; i < 300; i++) {
        byte[] key = keys.get(random.nextInt(keys.size()));
        byte[] value = randomBytes(sizes[random.nextInt(sizes.length)]);
        shard.put(key, writerOf(value));
        assertThat(Arrays.equals(shard.get(key), value)).isTrue();
        expected.put(ByteBuffer.wrap(key), value);
      }
      commit(store);
    }
    try (Store store = open(backing)) {
      Shard shard = store.space(1).shard(0);
      assertThat(shard.scan(null, 100))
          .hasSize(keys.size())
          .allMatch(
              entry -> Arrays.equals(entry.value(), expected.get(ByteBuffer.wrap(entry.key()))));
      keys.forEach(shard::delete);
      assertThat(store.space(1).bytes()).isZero();
    }
  }

  @Test
  void aScanOfLargeEntriesHoldsAFewAtATimeAndMissesNone() {
    try (Store store = open(Backing.HEAP)) {
      Shard shard = store.space(1).shard(0);
      IntStream.range(0, 30).forEach(i -> shard.put(bytes("k" + i), writerOf(new byte[1 << 20])));
      int seen = 0;
      for (List<Shard.Entry> page = shard.scan(null, 1_000);
          !page.isEmpty();
          page = shard.scan(page.get(page.size() - 1).key(), 1_000)) {
        assertThat(page.size()).isLessThanOrEqualTo(4);
        seen += page.size();
      }
      assertThat(seen).isEqualTo(30);
    }
  }

  @Test
  void theLargestValueIsKeptAndALargerOneRefused() {
    ByteWriter value = writerOf(randomBytes(64 << 20));
    int checksum = Arrays.hashCode(value.array());
    try (Store store = open(Backing.MEMORY)) {
      Shard shard = store.space(1).shard(0);
      shard.put(bytes("k"), value);
      value.writeByte(0);
      assertThatThrownBy(() -> shard.put(bytes("k"), value)).hasMessageContaining("over the limit");
      commit(store);
    }
    try (Store store = open(Backing.MEMORY)) {
      assertThat(Arrays.hashCode(store.space(1).shard(0).get(bytes("k")))).isEqualTo(checksum);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aScanKeepsItsOrderAcrossGrowthAndARestartOnAnotherBacking(Backing backing) {
    List<byte[]> keys = IntStream.range(0, 500).mapToObj(i -> bytes("old" + i)).toList();
    List<byte[]> seen = new ArrayList<>();
    try (Store store = open(backing)) {
      Shard shard = store.space(1).shard(3);
      keys.forEach(key -> shard.put(key, writerOf(key)));
      shard.scan(null, 100).subList(0, 100).forEach(entry -> seen.add(entry.key()));
      shard.write(
          () ->
              IntStream.range(0, 20_000)
                  .forEach(i -> shard.put(bytes("new" + i), writerOf(new byte[9]))));
      shard.delete(seen.get(99));
      shard.scan(seen.get(99), 5_000).forEach(entry -> seen.add(entry.key()));
      commit(store);
    }
    try (Store store = open(backing == Backing.MEMORY ? Backing.HEAP : Backing.MEMORY)) {
      List<Shard.Entry> page;
      do {
        page = store.space(1).shard(3).scan(seen.get(seen.size() - 1), 1);
        page.forEach(entry -> seen.add(entry.key()));
      } while (!page.isEmpty());
    }
    assertThat(seen)
        .isSortedAccordingTo(Comparator.comparing(Store::scanPosition, Long::compareUnsigned));
    assertThat(
            seen.stream().map(key -> new String(key, UTF_8)).filter(key -> key.startsWith("old")))
        .hasSize(keys.size())
        .doesNotHaveDuplicates();
  }

  @Test
  void scansAndReadsNestInsideReadsAndWrites() {
    try (Store store = open(Backing.MEMORY)) {
      Shard shard = store.space(1).shard(0);
      shard.write(
          () -> {
            IntStream.range(0, 1_000).forEach(i -> shard.put(bytes("k" + i), writerOf(bytes("v"))));
            assertThat(shard.get(bytes("k1"))).isEqualTo(bytes("v"));
            assertThat(shard.scan(null, 2_000)).hasSize(1_000);
            assertThat(shard.<byte[]>read(reader -> reader.get(bytes("k2")))).isEqualTo(bytes("v"));
          });
      assertThat(shard.<List<Shard.Entry>>read(reader -> shard.scan(null, 2_000))).hasSize(1_000);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "DISK"})
  void readersSeeWholeWritesThroughGrowthCutsAndSnapshots(Backing backing) {
    int rounds = 200;
    AtomicBoolean done = new AtomicBoolean();
    try (Store store = open(backing)) {
      Shard shard = store.space(1).shard(5);
      writeRound(shard, 0);
      List<CompletableFuture<Void>> others =
          List.of(
              repeatUntil(done, () -> assertWhole(shard)),
              repeatUntil(done, store::sync),
              repeatUntil(done, store::maintain));
      try {
        for (int round = 1; round <= rounds; round++) {
          writeRound(shard, round);
          Parallel threads = (count, task) -> IntStream.range(0, count).parallel().forEach(task);
          if (round % 3 == 0) {
            store.copyAhead(Quota.ofBytes(1_000).open(), threads, ForkJoinPool.commonPool());
          }
          store.cut(threads);
          if (round % 40 == 0) {
            store.requestCompaction();
          }
        }
      } finally {
        done.set(true);
        others.forEach(CompletableFuture::join);
      }
      settle(store);
      commit(store);
    }
    try (Store store = open(backing)) {
      assertWhole(store.space(1).shard(5));
      assertThat(store.space(1).entries()).isEqualTo(2 + (rounds + 1) * 200);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aLoneGetDoesNotWaitForTheWriter(Backing backing) {
    try (Store store = open(backing)) {
      Shard shard = store.space(1).shard(5);
      writeRound(shard, 3);
      shard.write(
          () ->
              assertThat(CompletableFuture.supplyAsync(() -> shard.get(bytes("left"))))
                  .succeedsWithin(Duration.ofSeconds(30))
                  .isEqualTo(new byte[3]));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aLoneGetSeesItsEntryWholeWhileEntriesMoveAndMapsGrow(Backing backing) {
    int[] sizes = {1, 40, 41, 900, 16_384, 40_000};
    AtomicBoolean done = new AtomicBoolean();
    try (Store store = open(backing)) {
      Shard shard = store.space(1).shard(5);
      long[] hashesOfTheShard =
          IntStream.range(0, 1_000)
              .mapToLong(i -> Store.hash(bytes("other/" + i)))
              .filter(hash -> Store.shardOf(hash) == 5)
              .toArray();
      byte[] key = bytes("watched");
      shard.put(key, writerOf(new byte[] {1}));
      Runnable check =
          () -> {
            for (int i = 0; i < 100; i++) {
              store.space(1).prefetch(hashesOfTheShard);
              byte[] value = shard.get(key);
              assertThat(Arrays.equals(value, filledWithItsLength(value.length))).isTrue();
            }
          };
      CompletableFuture<Void> reader = repeatUntil(done, check);
      try {
        for (int i = 0; i < 30_000; i++) {
          shard.put(key, writerOf(filledWithItsLength(sizes[random.nextInt(sizes.length)])));
          shard.put(bytes("other/" + i), writerOf(new byte[100]));
          shard.delete(bytes("other/" + random.nextInt(i + 1)));
        }
      } finally {
        done.set(true);
        reader.join();
      }
    }
  }

  @Test
  void aLargeCommitGivesBackTheSpareMemoryOfRowsThatGrewWhileTheyAreRead() throws IOException {
    int rows = 30_000;
    AtomicBoolean done = new AtomicBoolean();
    try (Store store = open(Backing.MEMORY)) {
      Shard shard = store.space(1).shard(0);
      for (int length : new int[] {200, 400}) {
        for (int i = 0; i < rows; i++) {
          shard.put(bytes("k" + i), writerOf(filledWithItsLength(length + i % 16)), length / 2);
        }
      }
      finishResizing(store);
      long untrimmedBytes = store.memoryBytes();
      Runnable check =
          () -> {
            for (int i = 0; i < rows; i++) {
              assertThat(
                      Arrays.equals(shard.get(bytes("k" + i)), filledWithItsLength(400 + i % 16)))
                  .isTrue();
            }
          };
      CompletableFuture<Void> reader = repeatUntil(done, check);
      try {
        commit(store);
      } finally {
        done.set(true);
        reader.join();
      }
      check.run();
      assumeTrue(hasLinuxWithSmallPages());
      assertThat(store.memoryBytes()).isBetween(shard.bytes(), untrimmedBytes - rows * 150L);
    }
  }

  private static boolean hasLinuxWithSmallPages() throws IOException {
    Path setting = Path.of("/sys/kernel/mm/transparent_hugepage/enabled");
    return Files.exists(setting) && !Files.readAllLines(setting).get(0).contains("[always]");
  }

  private static byte[] filledWithItsLength(int length) {
    byte[] value = new byte[length];
    Arrays.fill(value, (byte) length);
    return value;
  }

  @Test
  void aStateThatIsLoadedOnSeveralThreadsHasItsWritesDeletesAndDropsInOrder() {
    try (Store store = open(Backing.MEMORY)) {
      for (int index = 0; index < Store.SHARDS; index++) {
        for (long space = 1; space <= 3; space++) {
          store.space(space).shard(index).put(bytes("old"), writerOf(new byte[512 << 10]));
          store.space(space).shard(index).put(bytes("kept"), writerOf(new byte[] {1}));
        }
      }
      commit(store);
      store.drop(2);
      store.drop(3);
      for (int index = 0; index < Store.SHARDS; index++) {
        store.space(1).shard(index).delete(bytes("old"));
        store.space(2).shard(index).put(bytes("new"), writerOf(new byte[index]));
      }
      commit(store);
      assertThat(store.logBytes()).isGreaterThan(32 << 20);
    }
    try (Store store = open(Backing.MEMORY)) {
      assertThat(store.spaceIds()).containsExactly(1L, 2L);
      assertThat(store.space(1).entries()).isEqualTo(Store.SHARDS);
      assertThat(store.space(2).entries()).isEqualTo(Store.SHARDS);
      for (int index = 0; index < Store.SHARDS; index++) {
        assertThat(store.space(1).shard(index).get(bytes("kept"))).containsExactly(1);
        assertThat(store.space(2).shard(index).get(bytes("new"))).hasSize(index);
      }
    }
  }

  private static void finishResizing(Store store) {
    while (store.resizeSome()) {
      Thread.onSpinWait();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "HEAP"})
  void aMapThatIsHalfMovedIsReadWrittenAndScannedAsAnyOther(Backing backing) {
    Random random = new Random(1);
    Map<String, Integer> lengths = new HashMap<>();
    int checksWhileMoving = 0;
    try (Store store = open(backing)) {
      Shard shard = store.space(1).shard(0);
      for (int round = 0; round < 120; round++) {
        boolean grows = round < 40;
        shard.write(
            () -> {
              for (int i = 0; i < 3_000; i++) {
                String key = "k" + random.nextInt(60_000);
                if (random.nextInt(50) == 0 ? !grows : grows) {
                  lengths.put(key, random.nextInt(300));
                  shard.put(bytes(key), writerOf(new byte[lengths.get(key)]));
                } else {
                  lengths.remove(key);
                  shard.delete(bytes(key));
                }
              }
            });
        if (store.resizeSome()) {
          checksWhileMoving++;
          Map<String, Integer> scanned = new HashMap<>();
          long position = 0;
          do {
            position =
                shard.scanSegment(
                    position,
                    (key, value) ->
                        scanned.merge(new String(key, UTF_8), value.length, (once, twice) -> -1)
                            != null);
          } while (position != 0);
          assertThat(scanned.equals(lengths)).as("the scan of round %d", round).isTrue();
          assertThat(lengths.entrySet())
              .allMatch(entry -> shard.get(bytes(entry.getKey())).length == entry.getValue());
        }
      }
    }
    assertThat(checksWhileMoving).isGreaterThan(5);
  }

  @Test
  void smallMapsShrinkWhenAskedAndForLessGainWhenMemoryIsShort() {
    try (Store store = open(Backing.MEMORY)) {
      Shard shard = store.space(1).shard(0);
      IntStream.range(0, 1_000).forEach(i -> shard.put(bytes("k" + i), writerOf(new byte[1_000])));
      finishResizing(store);
      long fullBytes = store.memoryBytes();
      IntStream.range(0, 300).forEach(i -> shard.delete(bytes("k" + i)));
      store.planShrinking(false);
      finishResizing(store);
      assertThat(store.memoryBytes()).isEqualTo(fullBytes);

      store.planShrinking(true);
      finishResizing(store);
      assertThat(store.memoryBytes()).isLessThan(fullBytes * 4 / 5);

      IntStream.range(300, 990).forEach(i -> shard.delete(bytes("k" + i)));
      store.planShrinking(false);
      finishResizing(store);
      assertThat(store.memoryBytes()).isLessThan(fullBytes / 10);
    }
  }

  @Test
  void memoryIsGivenBackAfterDeletesAndDrops() {
    try (Store store = open(Backing.MEMORY)) {
      Shard shard = store.space(1).shard(0);
      IntStream.range(0, 10_000).forEach(i -> shard.put(bytes("k" + i), writerOf(new byte[1_000])));
      assertThat(store.memoryBytes()).isBetween(10_000_000L, 15_000_000L);
      shard.write(() -> IntStream.range(1, 10_000).forEach(i -> shard.delete(bytes("k" + i))));
      finishResizing(store);
      assertThat(store.memoryBytes()).isLessThan(1_000_000);
      assertThat(shard.get(bytes("k0"))).hasSize(1_000);

      store.drop(1);
      assertThat(store.memoryBytes()).isZero();
      assertThat(shard.get(bytes("k0"))).isNull();
    }
  }

  @Test
  void aShardThatKeepsItsRoomGivesItBackWhenItNoLongerDoes() {
    try (Store store = open(Backing.MEMORY)) {
      Shard shard = store.space(1).shard(0);
      shard.keepRoom(true);
      shard.put(bytes("batch"), writerOf(new byte[10_000_000]));
      shard.delete(bytes("batch"));
      assertThat(store.memoryBytes()).isGreaterThan(10_000_000);

      shard.keepRoom(false);
      finishResizing(store);
      assertThat(store.memoryBytes()).isLessThan(1_000_000);
    }
  }

  @Test
  void largeValuesThatWereExpectedNeedNoNewMap() throws IOException {
    try (Store store = open(Backing.DISK)) {
      Shard shard = store.space(1).shard(0);
      byte[] batch = randomBytes(300_000);
      shard.put(bytes("earlier"), writerOf(batch));

      shard.expectLargeValues(30L * batch.length);
      List<Path> maps = scratchFiles();
      IntStream.range(0, 30).forEach(i -> shard.put(bytes("batch " + i), writerOf(batch)));

      assertThat(scratchFiles()).isNotEmpty().isEqualTo(maps);
      assertThat(shard.get(bytes("earlier"))).isEqualTo(batch);
    }
  }

  private List<Path> scratchFiles() throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve("scratch"))) {
      return files.sorted().toList();
    }
  }

  private static void writeRound(Shard shard, int round) {
    shard.write(
        () -> {
          shard.put(bytes("left"), writerOf(new byte[round]));
          for (int i = 0; i < 200; i++) {
            shard.put(bytes(round + "/" + i), writerOf(new byte[i]));
          }
          shard.put(bytes("right"), writerOf(new byte[round]));
        });
  }

  private static void assertWhole(Shard shard) {
    shard.read(
        reader -> {
          int round = reader.get(bytes("left")).length;
          assertThat(reader.get(bytes("right"))).hasSize(round);
          assertThat(reader.get(bytes(round / 2 + "/199"))).hasSize(199);
          return assertThat(shard.scan(null, 1)).isNotEmpty();
        });
  }

  private static CompletableFuture<Void> repeatUntil(AtomicBoolean done, Runnable action) {
    return CompletableFuture.runAsync(
        () -> {
          while (!done.get()) {
            action.run();
            LockSupport.parkNanos(50_000); // Leaves the writer a core.
          }
        },
        task -> new Thread(task).start());
  }
}
