package dev.tenon.rollup.store.log;

import dev.tenon.rollup.data.bytes.ByteReader;
import java.util.zip.CRC32C;

/**
 * What follows a {@link FileHeader}: blocks of records.
 *
 * <pre>
 * block    length u32 | checksum u32 | records
 *
 * SHARD    1 | space u64 | shard u8 | entries u64 | bytes u64
 * PUT      2 | key length u32 | key | value length u32 | value
 * DELETE   3 | key length u32 | key
 * DROP     4 | space u64
 * COMMIT   5 | commit u64 | previous commit u64        (alone in its block)
 * </pre>
 *
 * A checksum covers the records and then the checksum before it, so that a block left over from a
 * failed write cannot pass as part of a later one.
 */
final class Blocks {
  static final int HEADER_BYTES = 8;

  /** Above the largest entry, and a bound on what a garbled length can make a reader allocate. */
  static final int MAX_BYTES = 65 << 20;

  /** How many shards a space has. An int has a bit for each. */
  static final int SHARDS = Integer.SIZE;

  static final int SHARD = 1;
  static final int PUT = 2;
  static final int DELETE = 3;
  static final int DROP = 4;
  static final int COMMIT = 5;
  static final int COMMIT_BYTES = 17;

  private static final int SHARD_BYTES = 26;

  private Blocks() {}

  /** Shows {@code visitor} a block's records. Returns false at the first that is malformed. */
  static boolean decode(byte[] records, int start, int end, RecordVisitor visitor) {
    if (isCommit(records, start, end)) {
      visitor.commit(ByteReader.longAt(records, start + 1), ByteReader.longAt(records, start + 9));
      return true;
    }
    boolean inShard = false;
    for (int at = start; at < end; ) {
      int kind = records[at];
      if (inShard && (kind == PUT || kind == DELETE)) {
        int keyBytes = sizeAt(records, at + 1, end);
        int keyAt = at + 1 + Integer.BYTES;
        at = keyAt + keyBytes;
        int valueBytes = keyBytes >= 0 && kind == PUT ? sizeAt(records, at, end) : 0;
        if (keyBytes < 0 || valueBytes < 0) {
          return false;
        } else if (kind == PUT) {
          visitor.put(records, keyAt, keyBytes, at + Integer.BYTES, valueBytes);
          at += Integer.BYTES + valueBytes;
        } else {
          visitor.delete(records, keyAt, keyBytes);
        }
      } else if (kind == SHARD && end - at >= SHARD_BYTES && (records[at + 9] & 0xFF) < SHARDS) {
        visitor.shard(
            ByteReader.longAt(records, at + 1),
            records[at + 9],
            ByteReader.longAt(records, at + 10),
            ByteReader.longAt(records, at + 18));
        at += SHARD_BYTES;
        inShard = true;
      } else if (kind == DROP && end - at > Long.BYTES) {
        visitor.drop(ByteReader.longAt(records, at + 1));
        at += 1 + Long.BYTES;
        inShard = false;
      } else {
        return false;
      }
    }
    return true;
  }

  static boolean isCommit(byte[] records, int start, int end) {
    return end - start == COMMIT_BYTES && records[start] == COMMIT;
  }

  /** The length that stands there, or a negative number unless that many bytes follow it. */
  private static int sizeAt(byte[] records, int at, int end) {
    int room = end - at - Integer.BYTES;
    int size = room < 0 ? -1 : ByteReader.intAt(records, at);
    return size <= room ? size : -1;
  }

  static CRC32C digest(byte[] records, int offset, int length) {
    CRC32C digest = new CRC32C();
    digest.update(records, offset, length);
    return digest;
  }

  static int chain(CRC32C digest, int previousChecksum) {
    for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
      digest.update(previousChecksum >>> shift);
    }
    return (int) digest.getValue();
  }
}
