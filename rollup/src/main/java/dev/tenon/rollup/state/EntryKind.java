package dev.tenon.rollup.state;

import dev.tenon.rollup.data.bytes.ByteWriter;

/**
 * The first byte of each entry key that is not a row's. A row's key is its encoded values, and no
 * value starts with one of these.
 */
public enum EntryKind {
  /** Followed by a page number and the key that owns the page. */
  PAGE(0x70),
  COUNTERS(0x71),
  TIMERS(0x72),
  /** For an operator's own use. */
  NOTE(0x73),
  /** Followed by a window's number and the key that it belongs to. */
  WINDOW(0x74),
  STREAM_TIME(0x75),
  /** The format of a job's entries. Those of the first release have no such entry. */
  FORMAT(0x76),
  /**
   * Followed by the number of a piece of a stage's unfinished changes, or of its waiting results
   * and a 1.
   */
  BACKLOG(0x77),

  /** The names that the rows give by number. */
  FIELD_NAMES(0x78);

  private final byte mark;

  EntryKind(int mark) {
    this.mark = (byte) mark;
  }

  public static boolean isRow(byte[] key) {
    return (key[0] & 0xF0) != 0x70;
  }

  public boolean isKindOf(byte[] key) {
    return key[0] == mark;
  }

  /** The key of a shard's only entry of this kind. */
  public byte[] key() {
    return new byte[] {mark};
  }

  public byte[] key(long number, byte[] owner) {
    ByteWriter out = new ByteWriter(owner.length + 16);
    out.writeByte(mark);
    out.writeVarint(number);
    out.writeBytes(owner);
    return out.toByteArray();
  }
}
