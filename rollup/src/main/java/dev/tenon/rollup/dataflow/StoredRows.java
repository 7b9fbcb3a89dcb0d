package dev.tenon.rollup.dataflow;

import dev.tenon.rollup.api.Explanation;
import dev.tenon.rollup.data.error.Limits;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.operator.RowReader;
import dev.tenon.rollup.state.EntryKind;
import dev.tenon.rollup.state.StateReader;
import dev.tenon.rollup.store.Shard;
import dev.tenon.rollup.store.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows in a job's root stage. Any thread may read them, and each is read whole. */
public record StoredRows(Stage stage, RowReader reader, List<String> keyColumns) {
  private static final int SLICE_BYTES = 2 << 20;

  /**
   * Some consecutive entries of a shard.
   *
   * @param rows the visible rows among them
   * @param last the key of the last entry, or null if the shard had no more
   */
  public record Slice(List<DocumentRow> rows, byte @Nullable [] last) {}

  public static int shardOf(Key key) {
    return Store.shardOf(Store.hash(key.bytes()));
  }

  public @Nullable DocumentRow get(Key key) {
    return withEntry(key, (entry, state) -> reader.read(key, entry, state));
  }

  /** Reads one of many rows, reusing the picker that {@link RowReader#wholeRows} gave. */
  public @Nullable DocumentRow get(Key key, RowReader.Picker wholeRows) {
    return (DocumentRow) withEntry(key, (entry, state) -> wholeRows.pick(key, entry, state));
  }

  public @Nullable Explanation explain(Key key) {
    return withEntry(key, (entry, state) -> reader.explain(key, entry, state));
  }

  /** Describes each expression that fails for the key's row now. */
  public List<String> failures(Key key) {
    return Objects.requireNonNullElse(
        withEntry(key, (entry, state) -> reader.failures(key, entry, state)), List.of());
  }

  /** Includes the keys of hidden rows. No lock is held while {@code action} runs. */
  public void forEachKey(Consumer<Key> action) {
    List<Key> keys = new ArrayList<>();
    RowReader.Picker noteKey =
        (key, entry, state) -> {
          keys.add(key);
          return null;
        };
    for (int shard = 0; shard < stage.space().shardCount(); shard++) {
      long position = 0;
      do {
        position = scanSegment(shard, position, noteKey, row -> {});
        keys.forEach(action);
        keys.clear();
      } while (position != 0);
    }
  }

  /** These keys of one shard are about to be read. */
  public void prefetch(int shard, List<Key> keys) {
    stage
        .space()
        .shard(shard)
        .prefetch(keys.stream().mapToLong(key -> Store.hash(key.bytes())).toArray());
  }

  /** These keys of any shards are about to be read. */
  public void prefetch(List<Key> keys) {
    long[] hashes = new long[keys.size()];
    Arrays.setAll(hashes, i -> Store.hash(keys.get(i).bytes()));
    stage.space().prefetch(hashes);
  }

  public boolean isStored(Key key) {
    return withEntry(key, (entry, state) -> entry) != null;
  }

  private <T> @Nullable T withEntry(Key key, BiFunction<byte[], StateReader, @Nullable T> use) {
    int length = key.bytes().length;
    if (length == 0 || length > Limits.KEY_BYTES) {
      return null;
    }
    Shard shard = stage.space().shard(stage.space().shardOf(Store.hash(key.bytes())));
    byte[] alone = shard.get(key.bytes());
    if (alone == null || !reader.hasPages(alone)) {
      return alone == null ? null : use.apply(alone, shard);
    }
    return shard.read(
        state -> {
          byte[] entry = state.get(key.bytes());
          return entry == null ? null : use.apply(entry, state);
        });
  }

  /**
   * The next entries after {@code after}: about {@code wanted}, but no more than {@code limit} rows
   * or a few megabytes.
   */
  public Slice scan(int shardIndex, byte @Nullable [] after, int wanted, int limit) {
    Shard shard = stage.space().shard(shardIndex);
    return shard.read(
        state -> {
          List<DocumentRow> rows = new ArrayList<>();
          byte[] last = null;
          long bytes = 0;
          for (Shard.Entry entry : shard.scan(after, wanted)) {
            if (rows.size() == limit || bytes > SLICE_BYTES) {
              break;
            }
            last = entry.key();
            DocumentRow row =
                EntryKind.isRow(last) ? reader.read(Key.ofBytes(last), entry.value(), state) : null;
            if (row != null) {
              rows.add(row);
              bytes += row.document().byteCount();
            }
          }
          return new Slice(rows, last);
        });
  }

  /** Gives a few megabytes of rows at most, as {@link Shard#scanSegment} finds them. */
  public long scanSegment(
      int shardIndex, long position, RowReader.Picker picker, Consumer<Row> rows) {
    Shard shard = stage.space().shard(shardIndex);

    long[] bytes = {0};
    return shard.read(
        state ->
            shard.scanSegment(
                position,
                (key, entry) -> {
                  Row row =
                      EntryKind.isRow(key) ? picker.pick(Key.ofBytes(key), entry, state) : null;
                  if (row != null) {
                    rows.accept(row);
                    // A value may be a view, which keeps all of the entry in memory.
                    bytes[0] += Math.max(entry.length, row.estimateBytes());
                  }
                  return bytes[0] <= SLICE_BYTES;
                }));
  }
}
