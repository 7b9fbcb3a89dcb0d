package dev.tenon.rollup.store;

import dev.tenon.rollup.store.log.DataFolder;
import java.util.function.LongPredicate;

/**
 * Weighs the disk's free space against what the store needs. Old files can be deleted only after a
 * new snapshot, so room for one must always remain.
 */
record DiskSpacePolicy(DataFolder folder, Spaces spaces) {
  // A margin for the changes that are made between two checks.
  private static final long MOST_SPARE_BYTES = 64 << 20;
  private static final int SPARE_ONE_IN = 8;

  /** Enough for a commit's own records, such as the catalog. */
  private static final long SMALL_COMMIT_BYTES = 64 << 10;

  /**
   * Whether too little is free for the next commit and then a snapshot.
   *
   * @param draftBytes of a snapshot that is being written
   */
  boolean isShort(long draftBytes) {
    long free = folder.freeBytes();
    return free < neededBytes(free) - draftBytes;
  }

  /**
   * Whether free space is low, and a snapshot would fit and either free much of it or end a pause
   * of ingestion.
   */
  boolean needsSnapshot() {
    long live = snapshotBytes();
    long dead = folder.bytes() - live;
    long free = folder.freeBytes();
    long shortfall = neededBytes(free) - free;
    boolean isWorthIt = dead > live / 4 || (shortfall > 0 && dead > shortfall + live / 32);
    return isWorthIt && dead > SMALL_COMMIT_BYTES && free > live && isLow(free);
  }

  /** Whether less is free than twice what the next commit and a snapshot need. */
  boolean isLow() {
    return isLow(folder.freeBytes());
  }

  private boolean isLow(long free) {
    return free / 2 < neededBytes(free);
  }

  /** Whether a third of the files or more is dead, and there is room for a snapshot. */
  boolean isMuchDead(long leastBytes) {
    long live = snapshotBytes();
    return folder.bytes() - live > Math.max(leastBytes, live / 2) && !isShort(0);
  }

  /** Whether the next commit is too large for the disk, and would not be without those spaces. */
  boolean fitsOnlyWithout(LongPredicate isDropped) {
    long all = 0;
    long kept = 0;
    for (long id : spaces.ids()) {
      long bytes = spaces.getOrCreate(id).sum(Shard::uncutBytes);
      all += bytes;
      kept += isDropped.test(id) ? 0 : bytes;
    }
    long free = folder.freeBytes();
    return all > free && kept + SMALL_COMMIT_BYTES <= free;
  }

  private long neededBytes(long free) {
    return spaces.sum(space -> space.sum(Shard::uncutBytes))
        + snapshotBytes()
        + Math.min(MOST_SPARE_BYTES, free / SPARE_ONE_IN + folder.bytes() / SPARE_ONE_IN);
  }

  private long snapshotBytes() {
    return spaces.sum(space -> space.sum(Shard::snapshotBytes));
  }
}
