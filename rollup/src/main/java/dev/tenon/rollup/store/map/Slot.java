package dev.tenon.rollup.store.map;

/** The place of one key, found once and then read, or changed at most once, by one thread. */
interface Slot extends Stored, AutoCloseable {
  boolean isPresent();

  void set(long tag, byte[] source, int offset, int length);

  void remove();

  @Override
  void close();
}
