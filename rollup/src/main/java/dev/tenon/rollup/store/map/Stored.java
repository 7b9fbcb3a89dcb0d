package dev.tenon.rollup.store.map;

/** An entry where it lies, valid only until its visit ends or its slot is closed. */
interface Stored {
  byte[] key();

  /** Eight bytes kept beside the value, for the map's owner. */
  long tag();

  int valueLength();

  byte[] value();
}
