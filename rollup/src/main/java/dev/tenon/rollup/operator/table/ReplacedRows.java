package dev.tenon.rollup.operator.table;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Stored rows that a waiting record replaces whole, or takes to another key, each under the record
 * key that stands for it from then on. No final row needs them, so a delete under that key may
 * evict them. When it is full it notes no more, and their deletes wait.
 */
final class ReplacedRows {
  private static final int MOST_BYTES = 4 << 20;
  private static final int ENTRY_OVERHEAD_BYTES = 400;

  private final Map<Key, TableWrite> evictions = new HashMap<>();
  private final Map<Key, Key> recordKeysByRow = new HashMap<>();
  private long bytes;

  /** Stands in for the record key between the two halves of a change of the source's key. */
  static Key keyOfHandover(TableWrite half) {
    return Key.of(Missing.NULL, new IntValue(half.event().handover()));
  }

  /** The record key stands for the eviction's row now, and no other key does. */
  void put(@Nullable Key recordKey, @Nullable TableWrite eviction) {
    if (eviction == null) {
      return;
    }
    Key rowKey = requireNonNull(eviction.rowKey());
    remove(recordKeysByRow.get(rowKey));
    remove(recordKey);
    if (recordKey != null && bytes < MOST_BYTES) {
      evictions.put(recordKey, eviction);
      recordKeysByRow.put(rowKey, recordKey);
      bytes += bytesOf(recordKey, eviction);
    }
  }

  /** Returns the eviction of the row that the key stood for, if any. */
  @Nullable TableWrite remove(@Nullable Key recordKey) {
    TableWrite eviction = recordKey == null ? null : evictions.remove(recordKey);
    if (eviction != null) {
      recordKeysByRow.remove(eviction.rowKey());
      bytes -= bytesOf(requireNonNull(recordKey), eviction);
    }
    return eviction;
  }

  private static long bytesOf(Key recordKey, TableWrite eviction) {
    return ENTRY_OVERHEAD_BYTES
        + (long) recordKey.bytes().length
        + requireNonNull(eviction.rowKey()).bytes().length
        + Encoding.estimateBytes(eviction.version());
  }
}
