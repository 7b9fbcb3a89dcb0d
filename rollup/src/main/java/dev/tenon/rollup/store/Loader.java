package dev.tenon.rollup.store;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.store.log.RecordVisitor;
import dev.tenon.rollup.store.map.EntryTable;
import dev.tenon.rollup.store.map.MapSize;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Fills its share of the shards from a snapshot and logs, sizing each map for all that is to come.
 */
final class Loader implements RecordVisitor {
  /** Below every commit's number, so that nothing loaded counts as changed. */
  private static final long STAMP = 0;

  private final Spaces spaces;
  private final long fileBytes;
  private final int shards;
  private final Runnable stopIfUnwanted;
  private @Nullable EntryTable table;

  /**
   * @param shards a bit for each
   */
  Loader(Spaces spaces, long fileBytes, int shards, Runnable stopIfUnwanted) {
    this.spaces = spaces;
    this.fileBytes = fileBytes;
    this.shards = shards;
    this.stopIfUnwanted = stopIfUnwanted;
  }

  @Override
  public void shard(long space, int index, long entries, long bytes) {
    stopIfUnwanted.run();
    table = spaces.getOrCreate(space).shard(index).table();
    // A shard cannot be larger than the files, whatever size they state.
    table.reserve(
        new MapSize(Math.min(entries, fileBytes / Long.BYTES), Math.min(bytes, 2 * fileBytes)));
    table.growIfFull(() -> 0);
  }

  @Override
  public void put(byte[] records, int keyAt, int keyBytes, int valueAt, int valueBytes) {
    byte[] key = Arrays.copyOfRange(records, keyAt, keyAt + keyBytes);
    requireNonNull(table).put(key, STAMP, records, valueAt, valueBytes, 0);
  }

  @Override
  public void delete(byte[] records, int keyAt, int keyBytes) {
    requireNonNull(table).remove(Arrays.copyOfRange(records, keyAt, keyAt + keyBytes));
  }

  @Override
  public void drop(long space) {
    for (int left = shards; left != 0; left &= left - 1) {
      spaces.getOrCreate(space).shard(Integer.numberOfTrailingZeros(left)).table().clear();
    }
  }
}
