package dev.tenon.rollup.store.log;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.store.disk.Disk;
import dev.tenon.rollup.store.disk.DiskFile;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * The start of every log, snapshot, index and backup.
 *
 * <pre>
 *  0  "TENONLOG", "TENONSNP" or "TENONIDX"
 *  8  format version   u32
 * 12  file number      u64
 * 20  ceiling          u64
 * 28  CRC-32C of the bytes above
 * 32  mark: synced commit u64, its CRC-32C
 * 44  mark, likewise
 * </pre>
 *
 * The marks are rewritten in turn after each sync, so a crash can tear only one.
 *
 * @param ceiling commits above this in earlier logs are void, even if they are complete
 * @param syncedCommit a commit known to be durable: failing to reach it is damage, not a torn tail
 */
record FileHeader(FileName name, long ceiling, long syncedCommit) {
  static final int VERSION = 1;
  static final int BYTES = 56;
  static final long NO_CEILING = Long.MAX_VALUE;

  private static final int VERSION_AT = 8;
  private static final int CEILING_AT = 20;
  private static final int MARKS_AT = 32;
  private static final int MARK_BYTES = 12;

  static FileHeader read(Disk disk, FileName name, DiskFile file) throws IOException {
    byte[] bytes = new byte[BYTES];
    if (!file.read(0, bytes, BYTES) || !startsWith(bytes, magic(name).getBytes(US_ASCII))) {
      throw StorageErrors.damaged(disk, name, "it does not start as Tenon's files do");
    }
    int version = ByteReader.intAt(bytes, VERSION_AT);
    if (version > VERSION) {
      throw StorageErrors.tooNew(disk, name, version);
    }
    long syncedCommit = Math.max(readMark(bytes, 0), readMark(bytes, 1));
    FileHeader header = new FileHeader(name, ByteReader.longAt(bytes, CEILING_AT), syncedCommit);
    if (syncedCommit < 0 || !startsWith(bytes, header.fixedPart().toByteArray())) {
      throw StorageErrors.damaged(disk, name, "its header does not match its name and checksum");
    }
    return header;
  }

  byte[] toBytes() {
    ByteWriter header = fixedPart();
    header.writeBytes(mark(syncedCommit));
    header.writeBytes(mark(syncedCommit));
    return header.toByteArray();
  }

  /** Starts the chain of the blocks' checksums. */
  int checksum() {
    return ByteReader.intAt(toBytes(), MARKS_AT - Integer.BYTES);
  }

  static void writeMark(DiskFile file, int index, long commit) throws IOException {
    file.write(markAt(index), mark(commit), MARK_BYTES);
  }

  private ByteWriter fixedPart() {
    ByteWriter header = new ByteWriter();
    header.writeAscii(magic(name));
    header.writeInt(VERSION);
    header.writeLong(name.number());
    header.writeLong(ceiling);
    return withChecksum(header);
  }

  private static String magic(FileName name) {
    return switch (name.kind()) {
      case LOG -> "TENONLOG";
      case SNAPSHOT -> "TENONSNP";
      case LOG_INDEX, SNAPSHOT_INDEX -> "TENONIDX";
    };
  }

  private static int markAt(int index) {
    return MARKS_AT + index * MARK_BYTES;
  }

  private static byte[] mark(long commit) {
    ByteWriter mark = new ByteWriter();
    mark.writeLong(commit);
    return withChecksum(mark).toByteArray();
  }

  private static long readMark(byte[] header, int index) {
    int at = markAt(index);
    long commit = ByteReader.longAt(header, at);
    return Arrays.equals(header, at, at + MARK_BYTES, mark(commit), 0, MARK_BYTES) ? commit : -1;
  }

  private static ByteWriter withChecksum(ByteWriter bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes.array(), 0, bytes.size());
    bytes.writeInt((int) crc.getValue());
    return bytes;
  }

  private static boolean startsWith(byte[] bytes, byte[] prefix) {
    return Arrays.equals(bytes, 0, prefix.length, prefix, 0, prefix.length);
  }
}
