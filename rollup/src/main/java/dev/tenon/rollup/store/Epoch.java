package dev.tenon.rollup.store;

import java.util.concurrent.atomic.LongAdder;

/**
 * What all of a store's shards share about the next commit. Changes are stamped with the number of
 * their epoch. A commit ends an epoch and takes its number. So does each round of copying ahead of
 * a commit, whose number no commit then has.
 */
final class Epoch {
  private final LongAdder dirtyEntries = new LongAdder();
  private final LongAdder listedKeys = new LongAdder();
  private final LongAdder dirtyBytes = new LongAdder();
  private volatile long stamp = 1;

  /** The next commit has this number or a higher one. */
  long stamp() {
    return stamp;
  }

  /** Since the last commit. An entry counts once in each epoch. */
  long dirtyEntries() {
    return dirtyEntries.sum();
  }

  /** Those of them whose keys were put on the heap. */
  long listedKeys() {
    return listedKeys.sum();
  }

  /** What it costs to copy the dirty entries. */
  long dirtyBytes() {
    return dirtyBytes.sum();
  }

  void addDirty(long entries, long listed, long bytes) {
    listedKeys.add(listed);
    dirtyEntries.add(entries);
    dirtyBytes.add(bytes);
  }

  /** Returns the number of the epoch that it ends. */
  long endRound() {
    long ended = stamp;
    stamp = ended + 1;
    return ended;
  }

  void startAfter(long lastCommit) {
    dirtyEntries.reset();
    listedKeys.reset();
    dirtyBytes.reset();
    stamp = lastCommit + 1;
  }
}
