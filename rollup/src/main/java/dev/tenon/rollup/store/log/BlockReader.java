package dev.tenon.rollup.store.log;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.store.disk.Disk;
import dev.tenon.rollup.store.disk.DiskFile;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads one file's {@link Blocks} for as long as they are whole. */
final class BlockReader implements Closeable {
  record Commit(long number, long previous) {}

  interface Taker {
    /** The reader has just read a whole block. */
    void accept(BlockReader reader) throws IOException;
  }

  private final Disk disk;
  private final DiskFile file;
  private final FileHeader header;
  private final long fileBytes;
  private final byte[] blockHeader = new byte[Blocks.HEADER_BYTES];
  private byte[] records = new byte[0];
  private int length;
  private long position = FileHeader.BYTES;
  private int checksum;

  BlockReader(Disk disk, FileName name) throws IOException {
    this.disk = disk;
    file = disk.open(name.toString());
    try {
      header = FileHeader.read(disk, name, file);
      fileBytes = file.size();
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
    checksum = header.checksum();
  }

  FileHeader header() {
    return header;
  }

  /** The end of the last whole block. */
  long position() {
    return position;
  }

  boolean isAtEnd() {
    return position == fileBytes;
  }

  /** Reads the next block; null if there is none, or it is not as it was written. */
  @Nullable Span next() throws IOException {
    if (!file.read(position, blockHeader, Blocks.HEADER_BYTES)) {
      return null;
    }
    long start = position + Blocks.HEADER_BYTES;
    length = ByteReader.intAt(blockHeader, 0);
    if (length <= 0 || length > Math.min(Blocks.MAX_BYTES, fileBytes - start)) {
      return null;
    }
    if (records.length < length) {
      records = new byte[length];
    }
    int expected = ByteReader.intAt(blockHeader, Integer.BYTES);
    boolean isWhole =
        file.read(start, records, length)
            && Blocks.chain(Blocks.digest(records, 0, length), checksum) == expected;
    return isWhole ? skip(length, expected) : null;
  }

  /** Passes over the next block, which is known to have this length and checksum. */
  Span skip(int blockLength, int blockChecksum) {
    long end = position + Blocks.HEADER_BYTES + blockLength;
    Span block = new Span(header.name(), position, end, checksum, blockChecksum);
    position = end;
    checksum = blockChecksum;
    return block;
  }

  /** Reads blocks that must be there, and goes on from them. */
  void read(Span span, Taker taker) throws IOException {
    position = span.start();
    checksum = span.previousChecksum();
    while (position < span.end()) {
      if (next() == null || (position >= span.end() && checksum != span.lastChecksum())) {
        throw broken();
      }
      taker.accept(this);
    }
  }

  /** Those of the block that was last read, here and in the next three. */
  ByteReader records() {
    return new ByteReader(records, 0, length);
  }

  boolean isCommit() {
    return Blocks.isCommit(records, 0, length);
  }

  void decode(RecordVisitor visitor) {
    requireWellFormed(Blocks.decode(records, 0, length, visitor));
  }

  void summarize(ByteWriter out) {
    requireWellFormed(BlockSummary.write(records, 0, length, out));
  }

  TenonException broken() {
    return StorageErrors.damaged(disk, header.name(), "it is unreadable from byte " + position);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private void requireWellFormed(boolean isWellFormed) {
    if (!isWellFormed) {
      throw StorageErrors.damaged(
          disk, header.name(), "the block that ends at byte " + position + " is malformed");
    }
  }
}
