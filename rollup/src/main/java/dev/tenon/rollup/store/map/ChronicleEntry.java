package dev.tenon.rollup.store.map;

import dev.tenon.rollup.data.bytes.ByteReader;
import net.openhft.chronicle.core.Memory;
import net.openhft.chronicle.core.OS;

/**
 * An entry in a Chronicle Map's memory. Chronicle is given a value that is padded to fill the
 * entry's chunks, its room, so that most changes are written in place.
 *
 * <pre>
 * varint key size | key | varint room size | room
 * room:  u64 (tag × 65,536 + value size) | value | unused
 * </pre>
 */
final class ChronicleEntry implements EntryView {
  private static final Memory MEMORY = OS.memory();
  private static final int SIZE_BITS = 16;
  private static final int LONGEST_VARINT_BYTES = 3;

  private final long start;
  private final int keyBytes;
  private final int roomBytes;
  private final long room;

  ChronicleEntry(long start) {
    this.start = start;
    keyBytes = varintAt(start);
    long afterKey = keyAddress() + keyBytes;
    roomBytes = varintAt(afterKey);
    room = afterKey + varintBytes(roomBytes);
  }

  /** The size of the room: the value's size, rounded up to fill whole chunks. */
  static int roomFor(int keyBytes, int valueBytes, int chunkBytes) {
    int before = varintBytes(keyBytes) + keyBytes + LONGEST_VARINT_BYTES;
    return ((before + Long.BYTES + valueBytes + chunkBytes - 1) & -chunkBytes) - before;
  }

  static int bytesFor(int keyBytes, int roomBytes) {
    return varintBytes(keyBytes) + keyBytes + varintBytes(roomBytes) + roomBytes;
  }

  static void write(long start, byte[] key, int roomBytes, EntryValue content) {
    long keyAddress = writeVarint(start, key.length);
    MEMORY.writeBytes(keyAddress, key, 0, key.length);
    writeRoom(writeVarint(keyAddress + key.length, roomBytes), content);
  }

  static void writeRoom(long room, EntryValue content) {
    MEMORY.writeLong(room, content.tag() << SIZE_BITS | content.length());
    MEMORY.writeBytes(room + Long.BYTES, content.source(), content.offset(), content.length());
  }

  /** Whether a value fits, and leaves too little unused to be worth a move. */
  boolean suits(EntryValue content, int chunkBytes) {
    int unused = roomBytes - Long.BYTES - content.length();
    return unused >= 0 && unused - content.spareBytes() < chunkBytes + roomBytes / 8;
  }

  /** A value that grows in small steps will go on, and should not move at each. */
  int spareBytesAfterMove(EntryValue content) {
    int growth = content.length() - valueLength();
    boolean isCreeping = growth > 0 && growth < content.length() / 8;
    return Math.max(content.spareBytes(), isCreeping ? content.length() / 16 : 0);
  }

  /**
   * Shortens the room where it lies, and returns the bytes now occupied. This view is then stale.
   */
  long dropSpare(int chunkBytes) {
    int needed = roomFor(keyBytes, valueLength(), chunkBytes);
    if (needed >= roomBytes || varintBytes(needed) != varintBytes(roomBytes)) {
      return occupiedBytes();
    }
    return writeVarint(keyAddress() + keyBytes, needed) + needed - start;
  }

  void overwrite(EntryValue content) {
    writeRoom(room, content);
  }

  long start() {
    return start;
  }

  int roomBytes() {
    return roomBytes;
  }

  long occupiedBytes() {
    return room + roomBytes - start;
  }

  boolean hasKey(byte[] key) {
    return key.length == keyBytes && isAt(keyAddress(), key);
  }

  static boolean isAt(long address, byte[] bytes) {
    int at = 0;
    for (; at + Long.BYTES <= bytes.length; at += Long.BYTES) {
      if (MEMORY.readLong(address + at) != ByteReader.longAt(bytes, at)) {
        return false;
      }
    }
    for (; at < bytes.length; at++) {
      if (MEMORY.readByte(address + at) != bytes[at]) {
        return false;
      }
    }
    return true;
  }

  @Override
  public byte[] key() {
    return copy(keyAddress(), keyBytes);
  }

  @Override
  public long tag() {
    return MEMORY.readLong(room) >>> SIZE_BITS;
  }

  @Override
  public int valueLength() {
    return (int) MEMORY.readLong(room) & ((1 << SIZE_BITS) - 1);
  }

  @Override
  public byte[] value() {
    return copy(room + Long.BYTES, valueLength());
  }

  @Override
  public void copyValueTo(byte[] target, int offset) {
    MEMORY.readBytes(room + Long.BYTES, target, offset, valueLength());
  }

  private long keyAddress() {
    return start + varintBytes(keyBytes);
  }

  private static byte[] copy(long address, int length) {
    byte[] copy = new byte[length];
    MEMORY.readBytes(address, copy, 0, length);
    return copy;
  }

  private static int varintAt(long address) {
    int value = 0;
    for (int i = 0; ; i++) {
      byte next = MEMORY.readByte(address + i);
      value |= (next & 0x7F) << (7 * i);
      if (next >= 0) {
        return value;
      }
    }
  }

  /** Returns where it ends. */
  private static long writeVarint(long address, int value) {
    long next = address;
    int rest = value;
    for (; rest >= 0x80; rest >>>= 7) {
      MEMORY.writeByte(next++, (byte) (rest | 0x80));
    }
    MEMORY.writeByte(next, (byte) rest);
    return next + 1;
  }

  private static int varintBytes(int value) {
    return value < 1 << 7 ? 1 : value < 1 << 14 ? 2 : LONGEST_VARINT_BYTES;
  }
}
