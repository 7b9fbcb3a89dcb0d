package dev.tenon.rollup.state;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.Document;

/** One shard of one operator's entries. It has one writer at a time. */
public interface State extends StateReader {
  /** Stores a copy of what {@code value} holds. The caller leaves {@code key} unchanged. */
  default void put(byte[] key, ByteWriter value) {
    put(key, value, 0);
  }

  /**
   * @param spareBytes by how much the value is likely to grow, which only affects speed
   */
  void put(byte[] key, ByteWriter value, int spareBytes);

  void delete(byte[] key);

  /** Says that a row spells some of this document's names, which may earn them numbers. */
  default void noteFieldNames(Document document, byte[] rowKey) {}
}
