package dev.tenon.rollup.operator.table;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.SourcePosition;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * What was last written under one record key.
 *
 * <pre>
 * row key, sized | version | i64 time at which to forget, µs
 * of other records: origin, unless it is a delete's
 * of change events also: position | origin | byte 1 after a delete | the sibling's sequence, if there is one
 * </pre>
 *
 * @param rowKey null, and stored empty, if the row has gone but its siblings may remain
 * @param sibling the last write of another row under this record key, which shows that the key is
 *     not unique
 * @param followsDelete whether a tombstone now would only trail a delete
 */
record RecordKeyEntry(
    @Nullable Key rowKey,
    SequenceKey sequence,
    long expiryMicros,
    @Nullable SequenceKey sibling,
    boolean followsDelete) {
  /** Only change events have a position and siblings. */
  static RecordKeyEntry of(@Nullable Key rowKey, Value version, Origin origin, long expiryMicros) {
    SequenceKey sequence = new SequenceKey(version, SourcePosition.UNKNOWN, origin);
    return new RecordKeyEntry(rowKey, sequence, expiryMicros, null, false);
  }

  RecordKeyEntry after(boolean isDelete) {
    return new RecordKeyEntry(rowKey, sequence, expiryMicros, sibling, isDelete);
  }

  Value version() {
    return sequence.version();
  }

  static RecordKeyEntry read(byte[] entry, WriteOrder order) {
    ByteReader in = new ByteReader(entry);
    byte[] key = in.readSized();
    Key rowKey = key.length == 0 ? null : Key.ofBytes(key);
    Value version = Encoding.read(in);
    long expiryMicros = in.readLong();
    if (!order.readsEvents()) {
      return of(rowKey, version, in.hasMore() ? Origin.read(in) : Origin.NONE, expiryMicros);
    }
    SequenceKey sequence = new SequenceKey(version, SourcePosition.read(in), Origin.read(in));
    boolean followsDelete = in.readByte() != 0;
    return new RecordKeyEntry(
        rowKey, sequence, expiryMicros, in.hasMore() ? SequenceKey.read(in) : null, followsDelete);
  }

  void writeTo(ByteWriter out, WriteOrder order) {
    out.writeSized(rowKey == null ? new byte[0] : rowKey.bytes());
    sequence.version().writeTo(out);
    out.writeLong(expiryMicros);
    if (order.readsEvents()) {
      sequence.position().writeTo(out);
      sequence.origin().writeTo(out);
      out.writeByte(followsDelete ? 1 : 0);
      if (sibling != null) {
        sibling.writeTo(out);
      }
    } else if (sequence.origin().isRecord()) {
      sequence.origin().writeTo(out);
    }
  }
}
