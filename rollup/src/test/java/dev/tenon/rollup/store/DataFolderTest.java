package dev.tenon.rollup.store;

import static dev.tenon.rollup.store.Entries.bytes;
import static dev.tenon.rollup.store.Entries.commit;
import static dev.tenon.rollup.store.Entries.get;
import static dev.tenon.rollup.store.Entries.put;
import static dev.tenon.rollup.store.Entries.settle;
import static dev.tenon.rollup.store.Entries.shardOf;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.store.disk.FolderDisk;
import dev.tenon.rollup.store.disk.SimulatedDisk;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DataFolderTest {
  private static final String LOG = "000000000002.log";
  private static final String SNAPSHOT = "000000000002.snapshot";

  private final SimulatedDisk disk = new SimulatedDisk(1);

  private Store open() {
    return Store.open(disk, Backing.HEAP);
  }

  private static TenonException failureOf(Runnable action) {
    TenonException failure = catchThrowableOfType(TenonException.class, action::run);
    assertThat(failure).isNotNull();
    return failure;
  }

  private void writeASnapshotAndALog() {
    try (Store store = open()) {
      put(store, "a", "in the snapshot");
      store.requestCompaction();
      settle(store);
      put(store, "b", "in the log");
      commit(store);
    }
    assertThat(disk.contents()).containsOnlyKeys(LOG, SNAPSHOT, LOG + ".newest");
  }

  private void assertRefused(ErrorCode code, String file) {
    Map<String, byte[]> before = disk.contents();
    TenonException failure = failureOf(this::open);
    assertThat(failure.code()).isEqualTo(code);
    assertThat(failure).hasMessageContaining(file);
    assertThat(disk.contents()).containsExactlyEntriesOf(before);
  }

  @Test
  void aFolderHasOneOwnerAtATime(@TempDir Path folder) {
    try (Store unused = Store.open(new FolderDisk(folder), Backing.HEAP)) {
      assertThat(failureOf(() -> Store.open(new FolderDisk(folder), Backing.HEAP)).code())
          .isEqualTo(ErrorCode.DATA_FOLDER_LOCKED);
    }
    Store.open(new FolderDisk(folder), Backing.HEAP).close();
  }

  @ParameterizedTest
  @ValueSource(strings = {LOG, SNAPSHOT})
  void aChangeToAnySyncedByteIsRefusedByName(String file) {
    writeASnapshotAndALog();
    byte[] sound = disk.contents().get(file);
    for (int at = 0; at < sound.length; at++) {
      boolean inVersion = at >= 8 && at < 12;
      boolean inSpareMarks = at >= 32 && at < 56;
      if (!inSpareMarks) {
        byte[] damaged = sound.clone();
        damaged[at] ^= 0x10;
        disk.plant(file, damaged);
        assertRefused(inVersion ? ErrorCode.DATA_TOO_NEW : ErrorCode.DATA_DAMAGED, file);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {LOG, SNAPSHOT})
  void aFileCutShortOfWhatWasSyncedIsRefusedByName(String file) {
    writeASnapshotAndALog();
    byte[] sound = disk.contents().get(file);
    for (int length = 0; length < sound.length; length++) {
      disk.plant(file, Arrays.copyOf(sound, length));
      assertRefused(ErrorCode.DATA_DAMAGED, file);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {LOG, SNAPSHOT})
  void aFileWithoutItsCompanionIsRefused(String missing) {
    writeASnapshotAndALog();
    disk.delete(missing);

    assertRefused(ErrorCode.DATA_DAMAGED, LOG);
  }

  @Test
  void aFolderWithoutItsNewestLogIsRefusedUntilItIsRestored() {
    writeASnapshotAndALog();
    ByteArrayOutputStream backup = new ByteArrayOutputStream();
    try (Store store = open()) {
      put(store, "c", "in the newest log");
      commit(store);
      store.backup(backup);
    }
    String newest = "000000000003.log";
    for (String file : List.of(newest, LOG, SNAPSHOT)) {
      disk.delete(file);
      assertRefused(ErrorCode.DATA_DAMAGED, newest);
    }

    Store.restore(new ByteArrayInputStream(backup.toByteArray()), disk);
    assertThat(get(open(), "c")).isEqualTo("in the newest log");
  }

  @Test
  void aNewFolderWithOneCommitIsNoBackupButItsBackupIs() {
    ByteArrayOutputStream backup = new ByteArrayOutputStream();
    try (Store store = open()) {
      put(store, "a", "first");
      commit(store);
      store.backup(backup);
    }
    SimulatedDisk restored = new SimulatedDisk(2);
    Store.restore(new ByteArrayInputStream(backup.toByteArray()), restored);

    for (int start = 0; start < 2; start++) {
      try (Store original = open();
          Store copy = Store.open(restored, Backing.HEAP)) {
        assertThat(original.wasOpenedFromBackup()).isFalse();
        assertThat(copy.wasOpenedFromBackup()).isTrue();
      }
    }
  }

  @Test
  void aFolderOfFormatOneOpens() throws IOException {
    for (String name : List.of(LOG, SNAPSHOT)) {
      try (InputStream file = DataFolderTest.class.getResourceAsStream("format-1/" + name)) {
        disk.plant(name, file.readAllBytes());
      }
    }
    Store store = open();
    assertThat(store.spaceIds()).containsExactly(1L);
    assertThat(get(store, "a")).isEqualTo("in the snapshot");
    assertThat(get(store, "b")).isEqualTo("in the log");
    assertThat(get(store, "deleted")).isNull();
  }

  @Test
  void aSnapshotStaysUrgentWhileItsDraftUsesUpTheDisk() {
    try (Store store = open()) {
      for (String version : List.of("a", "b")) {
        IntStream.range(0, 1_000).forEach(key -> put(store, "k" + key, version.repeat(4_000)));
        commit(store);
      }
      assertThat(store.isMaintenanceUrgent()).isFalse();

      disk.limitFreeSpace(5_000_000);
      while (disk.freeBytes() > 3_000_000) {
        assertThat(store.maintain()).isTrue();
        assertThat(store.isMaintenanceUrgent()).isTrue();
      }
    }
  }

  @Test
  void aSnapshotBecomesUrgentWhenTheLogsOutrunIt() {
    try (Store store = open()) {
      for (int mebibytes = 1; mebibytes <= 50; mebibytes++) {
        put(store, "a", "x".repeat(1 << 20));
        commit(store);
        assertThat(store.isMaintenanceUrgent()).isEqualTo(mebibytes >= 48);
      }
    }
  }

  @Test
  void aCutOnAFullDiskCanBeRetried() {
    Store store = open();
    put(store, "a", "x".repeat(1_000));
    disk.limitFreeSpace(100);
    assertThat(failureOf(() -> commit(store)).code()).isEqualTo(ErrorCode.STORAGE_UNAVAILABLE);
    assertThat(store.dirtyEntries()).isOne();

    disk.heal();
    assertThat(commit(store)).isOne();
    disk.losePower();
    assertThat(get(open(), "a")).hasSize(1_000);
  }

  @Test
  void aFailedSyncIsMadeGoodByTheNextCommit() {
    Store store = open();
    put(store, "deleted", "1");
    commit(store);
    put(store, "written", "2");
    shardOf(store, "deleted").delete(bytes("deleted"));
    disk.failNextSync();
    failureOf(() -> commit(store));
    failureOf(store::sync);
    assertThat(store.awaitsCommit()).isTrue();

    commit(store);
    disk.losePower();
    Store restarted = open();
    assertThat(get(restarted, "written")).isEqualTo("2");
    assertThat(get(restarted, "deleted")).isNull();
  }

  @Test
  void aFullDiskStillOpensForReading() {
    writeASnapshotAndALog();
    disk.limitFreeSpace(0);
    assertThat(get(open(), "b")).isEqualTo("in the log");
  }

  @Test
  void compactionErasesADeletedKeyAndValueFromEveryFile() {
    Store store = open();
    put(store, "secret key", "secret value");
    put(store, "other", "kept");
    commit(store);
    shardOf(store, "secret key").delete(bytes("secret key"));
    long ticket = store.requestCompaction();
    assertThat(store.compacted(ticket)).isFalse();
    assertThat(allFilesAsText()).contains("secret");

    settle(store);
    assertThat(store.compacted(ticket)).isTrue();
    disk.losePower();
    assertThat(allFilesAsText()).contains("kept").doesNotContain("secret");
  }

  @Test
  void theLogStaysBoundedWhileOneRowIsRewritten() {
    Store store = open();
    for (int i = 0; i < 50; i++) {
      put(store, "hot", "x".repeat(1 << 20));
      commit(store);
      settle(store);
      assertThat(store.logBytes()).isLessThan(34 << 20);
    }
  }

  @Test
  void aKeyChangedManyTimesIsLoggedOnce() {
    Store store = open();
    Shard shard = shardOf(store, "hot");
    IntStream.range(0, 1_000).forEach(i -> shard.put(bytes("k" + i), new ByteWriter()));
    commit(store);
    long before = store.logBytes();
    for (int i = 0; i < 50; i++) {
      shard.delete(bytes("hot"));
      put(store, "hot", "x".repeat(1_000));
      put(store, "hot", "y".repeat(1_000));
    }
    commit(store);
    assertThat(store.logBytes() - before).isBetween(1_000L, 1_200L);
  }

  @Test
  void aBackupIsRestoredOnlyWholeAndOnlyIntoAnEmptyFolder() {
    writeASnapshotAndALog();
    Store store = open();
    put(store, "c", "not durable");
    store.cut(Parallel.SERIAL);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    store.backup(out);
    byte[] backup = out.toByteArray();
    SimulatedDisk target = new SimulatedDisk(2);

    InputStream cutShort = new ByteArrayInputStream(backup, 0, backup.length - 1);
    assertThat(failureOf(() -> Store.restore(cutShort, target))).hasMessageContaining("cut short");
    assertThat(target.contents()).isEmpty();
    Store.restore(new ByteArrayInputStream(backup), target);
    assertThat(failureOf(() -> Store.restore(new ByteArrayInputStream(backup), target)).code())
        .isEqualTo(ErrorCode.ALREADY_EXISTS);

    Store restored = Store.open(target, Backing.HEAP);
    assertThat(get(restored, "a")).isEqualTo("in the snapshot");
    assertThat(get(restored, "b")).isEqualTo("in the log");
    assertThat(get(restored, "c")).isNull();
  }

  @Test
  void whatWasCopiedAheadOfAFlushThatFailedIsCopiedAgain() {
    List<String> keys = IntStream.range(0, 20_000).mapToObj(number -> "key " + number).toList();
    Store store = open();
    keys.forEach(key -> put(store, key, key.repeat(4)));
    disk.failNextSync();
    assertThat(store.copyAhead(Quota.ofBytes(500_000).open(), Parallel.SERIAL, Runnable::run))
        .isFalse();
    disk.heal();

    commit(store);
    disk.losePower();
    Store reopened = open();
    assertThat(keys).allMatch(key -> key.repeat(4).equals(get(reopened, key)));
  }

  @Test
  void anEphemeralStoreCountsItsCommits() {
    try (Store store = Store.ephemeral()) {
      put(store, "a", "1");
      put(store, "a", "2");
      assertThat(store.dirtyEntries()).isOne();
      assertThat(List.of(store.sync(), commit(store), commit(store))).containsExactly(0L, 1L, 2L);
      assertThat(get(store, "a")).isEqualTo("2");
    }
  }

  private String allFilesAsText() {
    return disk.contents().values().stream()
        .map(file -> new String(file, ISO_8859_1))
        .collect(Collectors.joining());
  }
}
