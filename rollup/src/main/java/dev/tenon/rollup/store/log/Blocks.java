package dev.tenon.rollup.store.log;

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

  static final int SHARD = 1;
  static final int PUT = 2;
  static final int DELETE = 3;
  static final int DROP = 4;
  static final int COMMIT = 5;
  static final int COMMIT_BYTES = 17;

  private Blocks() {}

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
