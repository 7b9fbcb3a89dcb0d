package dev.tenon.rollup.store.log;

/** Is shown a block's records where they lie. The array is valid only during each call. */
public interface RecordVisitor {
  /** As {@link ChangeSink#shard}. */
  void shard(long space, int index, long entries, long bytes);

  void put(byte[] records, int keyAt, int keyBytes, int valueAt, int valueBytes);

  void delete(byte[] records, int keyAt, int keyBytes);

  void drop(long space);

  default void commit(long number, long previous) {}
}
