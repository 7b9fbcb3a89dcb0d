package dev.tenon.ingest.job;

import dev.tenon.ingest.flow.StoredRows;
import dev.tenon.rollup.bytes.ByteReader;
import dev.tenon.rollup.bytes.ByteWriter;
import dev.tenon.rollup.row.DocumentRow;
import dev.tenon.rollup.store.Store;
import dev.tenon.rollup.value.Key;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * How far a scan of a changing relation has come, in each shard. Shards may be advanced in
 * parallel.
 *
 * <pre>
 * for each shard: byte 1 if done; else byte 0, and the last key passed, sized (empty at the start)
 * </pre>
 */
public final class Backfill {
  private static final int ROWS_PER_SLICE = 2048;
  private static final byte[] START = {};

  /** Null once the shard is done. */
  private final byte[] @Nullable [] lastKeys = new byte[Store.SHARDS][];

  private final AtomicInteger shardsLeft = new AtomicInteger(Store.SHARDS);

  public Backfill() {
    Arrays.fill(lastKeys, START);
  }

  static Backfill read(ByteReader in) {
    Backfill backfill = new Backfill();
    for (int shard = 0; shard < Store.SHARDS; shard++) {
      backfill.moveTo(shard, in.readByte() == 1 ? null : in.readSized());
    }
    return backfill;
  }

  void writeTo(ByteWriter out) {
    for (byte[] last : lastKeys) {
      out.writeByte(last == null ? 1 : 0);
      if (last != null) {
        out.writeSized(last);
      }
    }
  }

  /** The shard's next rows. There may be none before it is done. */
  public List<DocumentRow> next(int shard, StoredRows rows) {
    byte[] last = lastKeys[shard];
    if (last == null) {
      return List.of();
    }
    StoredRows.Slice slice = rows.scan(shard, last.length == 0 ? null : last, 1, ROWS_PER_SLICE);
    moveTo(shard, slice.last());
    return slice.rows();
  }

  private void moveTo(int shard, byte @Nullable [] last) {
    lastKeys[shard] = last;
    if (last == null) {
      shardsLeft.decrementAndGet();
    }
  }

  public boolean hasPassed(int shard, Key key) {
    byte[] last = lastKeys[shard];
    return last == null || (last.length > 0 && Store.compareInScanOrder(key.bytes(), last) <= 0);
  }

  public boolean isDone() {
    return shardsLeft.get() == 0;
  }
}
