package dev.tenon.rollup.state;

import dev.tenon.rollup.bytes.ByteWriter;

/** One shard of one operator's entries. It has one writer at a time. */
public interface State extends StateReader {
  /** Stores a copy of what {@code value} holds. The caller leaves {@code key} unchanged. */
  void put(byte[] key, ByteWriter value);

  void delete(byte[] key);
}
