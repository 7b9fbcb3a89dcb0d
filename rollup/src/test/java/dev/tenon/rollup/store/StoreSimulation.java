package dev.tenon.rollup.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.store.disk.SimulatedDisk;
import dev.tenon.rollup.store.log.DataFolder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/** One seed's worth of writes, commits, snapshots and faults, checked against a plain map. */
final class StoreSimulation {
  private static final int STEPS = 250;

  private record Address(long space, int shard, String key) {}

  private final Random random;
  private final SimulatedDisk disk;
  private final int keys;
  private final int indexStrideBytes;
  private final Map<Address, ByteBuffer> earlyAnswers = new HashMap<>();

  /** The state at each commit that a restart may come back to. */
  private final NavigableMap<Long, Map<Address, ByteBuffer>> commits = new TreeMap<>();

  private Map<Address, ByteBuffer> model = new HashMap<>();
  private Store store;

  StoreSimulation(long seed, SimulatedDisk disk) {
    this.disk = disk;
    random = new Random(seed);
    keys = 4 << random.nextInt(8);
    indexStrideBytes = 1 << random.nextInt(14);
    commits.put(0L, Map.of());
  }

  void run() {
    restart();
    for (int step = 0; step < STEPS; step++) {
      try {
        act();
      } catch (SimulatedDisk.Crash crash) {
        restart();
      } catch (TenonException e) {
        assertThat(e.code()).as(e.getMessage()).isEqualTo(ErrorCode.STORAGE_UNAVAILABLE);
      }
    }
    finishOnAHealthyDisk();
  }

  private void act() {
    switch (random.nextInt(30)) {
      case 0, 1, 2, 3, 4 -> cut();
      case 5, 6, 7 -> sync();
      case 8, 9, 10, 11, 12 -> store.maintain();
      case 13 -> store.requestCompaction();
      case 14 -> injectFault();
      case 15 -> disk.heal();
      case 16 -> doSomethingRare();
      case 17, 18, 19 ->
          store.copyAhead(
              Quota.ofBytes(1 + random.nextInt(3_000)).open(), Parallel.SERIAL, Runnable::run);
      case 20 -> store.resizeSome();
      default -> write();
    }
  }

  private void injectFault() {
    switch (random.nextInt(3)) {
      case 0 -> disk.crashAfter(random.nextInt(30));
      case 1 -> disk.limitFreeSpace(random.nextInt(3_000));
      default -> disk.failNextSync();
    }
  }

  private void doSomethingRare() {
    switch (random.nextInt(4)) {
      case 0 -> restart();
      case 1 -> checkBackup();
      case 2 -> checkALostLogIsNoticed();
      default -> {
        long space = random.nextInt(3);
        store.drop(space);
        model.keySet().removeIf(address -> address.space() == space);
      }
    }
  }

  private void write() {
    long space = random.nextInt(3);
    int index = random.nextInt(2) * (Store.SHARDS - 1);
    Shard shard = store.space(space).shard(index);
    int changes = 1 + random.nextInt(random.nextInt(4) == 0 ? keys : 4);
    shard.write(
        () -> {
          for (int i = 0; i < changes; i++) {
            change(shard, new Address(space, index, "k" + random.nextInt(keys)));
          }
        });
  }

  private void change(Shard shard, Address address) {
    byte[] key = address.key().getBytes(UTF_8);
    if (random.nextBoolean()) {
      byte[] value = shard.get(key);
      assertThat(value == null ? null : ByteBuffer.wrap(value)).isEqualTo(model.get(address));
    }
    if (random.nextInt(4) == 0) {
      shard.delete(key);
      model.remove(address);
    } else {
      byte[] value = new byte[random.nextInt(random.nextInt(150) == 0 ? 150_000 : 40)];
      random.nextBytes(value);
      shard.put(key, Entries.writerOf(value));
      model.put(address, ByteBuffer.wrap(value));
    }
  }

  private void cut() {
    commits.put(store.cut(Parallel.SERIAL), Map.copyOf(model));
    assertThat(store.dirtyEntries()).isZero();
  }

  private void sync() {
    commits.headMap(store.sync()).clear();
  }

  private void checkBackup() {
    ByteArrayOutputStream backup = new ByteArrayOutputStream();
    store.backup(backup);
    SimulatedDisk other = new SimulatedDisk(random.nextLong());
    Store.restore(new ByteArrayInputStream(backup.toByteArray()), other);
    other.losePower();
    try (Store restored = Store.open(other, Backing.HEAP)) {
      assertIsACommit(restored);
    }
  }

  /** On a copy of the folder: without the log of the last durable commit, it must not open. */
  private void checkALostLogIsNoticed() {
    Map<String, byte[]> files = disk.contents();
    String newest =
        files.keySet().stream().filter(it -> it.endsWith(".log")).max(String::compareTo).orElse("");
    files.remove(newest);
    SimulatedDisk copy = new SimulatedDisk(0);
    files.forEach(copy::plant);
    try (Store opened = Store.open(copy, Backing.HEAP)) {
      assertThat(opened.sync()).as("without %s", newest).isGreaterThanOrEqualTo(commits.firstKey());
    } catch (TenonException e) {
      assertThat(e.code()).as(e.getMessage()).isEqualTo(ErrorCode.DATA_DAMAGED);
    }
  }

  private void restart() {
    while (!tryToOpen()) {
      disk.heal();
    }
    long commit = assertIsACommit(store);
    model = new HashMap<>(commits.get(commit));
    earlyAnswers.forEach(
        (address, value) ->
            assertThat(value).as("%s before the load", address).isEqualTo(model.get(address)));
    // What a restart has shown may have been acted on, so no later one may show less.
    commits.keySet().retainAll(Set.of(commit));
  }

  private boolean tryToOpen() {
    if (random.nextBoolean()) {
      disk.losePower();
    } else {
      disk.killProcess();
    }
    boolean crashes = random.nextInt(4) == 0;
    if (crashes) {
      disk.crashAfter(random.nextInt(100));
    }
    try {
      long mostHeapBytes = random.nextInt(8) == 0 ? 500 : Long.MAX_VALUE;
      store =
          Store.openUnloaded(
              new DataFolder(disk, indexStrideBytes), Backing.HEAP, Runnable::run, mostHeapBytes);
      earlyAnswers.clear();
      for (int i = crashes ? 2 : 60; i > 0; i--) {
        Address address =
            new Address(
                random.nextInt(3),
                random.nextInt(2) * (Store.SHARDS - 1),
                "k" + random.nextInt(keys));
        byte[] value =
            store.space(address.space()).shard(address.shard()).get(address.key().getBytes(UTF_8));
        earlyAnswers.put(address, value == null ? null : ByteBuffer.wrap(value));
      }
      store.loaded();
      return true;
    } catch (SimulatedDisk.Crash crash) {
      return false;
    } catch (TenonException e) {
      assertThat(e.code()).as(e.getMessage()).isEqualTo(ErrorCode.STORAGE_UNAVAILABLE);
      return false;
    }
  }

  private void finishOnAHealthyDisk() {
    disk.heal();
    disk.crashAfter(Integer.MAX_VALUE);
    long ticket = store.requestCompaction();
    for (int step = 0; step < 1_000 && !store.compacted(ticket); step++) {
      if (!store.maintain() && store.awaitsCommit()) {
        cut();
        sync();
      }
    }
    assertThat(store.compacted(ticket)).as("compacted").isTrue();
    Map<Address, ByteBuffer> expected = model;
    restart();
    assertThat(model.equals(expected)).as("nothing is lost").isTrue();
  }

  private long assertIsACommit(Store recovered) {
    long commit = recovered.sync();
    assertThat(commits.keySet()).as("commits that may be recovered").contains(commit);
    Map<Address, ByteBuffer> contents = new HashMap<>();
    for (long space : recovered.spaceIds()) {
      for (int index = 0; index < Store.SHARDS; index++) {
        for (Shard.Entry entry :
            recovered.space(space).shard(index).scan(null, Integer.MAX_VALUE)) {
          Address address = new Address(space, index, new String(entry.key(), UTF_8));
          contents.put(address, ByteBuffer.wrap(entry.value()));
        }
      }
    }
    assertThat(contents.equals(commits.get(commit))).as("state at commit %d", commit).isTrue();
    return commit;
  }
}
