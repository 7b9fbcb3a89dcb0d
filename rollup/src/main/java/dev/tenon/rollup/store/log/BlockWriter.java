package dev.tenon.rollup.store.log;

import dev.tenon.rollup.data.bytes.ByteWriter;
import java.io.IOException;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Appends {@link Blocks} to one file, from any number of threads. */
final class BlockWriter {
  interface Output {
    void write(long position, byte[] source, int length) throws IOException;
  }

  /** A place between two blocks. */
  record Place(long position, int checksum) {}

  private final Output output;
  private final @Nullable IndexWriter index;
  private Place end;

  BlockWriter(FileHeader header, Output output) throws IOException {
    this(header, output, null);
  }

  BlockWriter(FileHeader header, Output output, @Nullable IndexWriter index) throws IOException {
    this.index = index;
    this.output = output;
    output.write(0, header.toBytes(), FileHeader.BYTES);
    end = new Place(FileHeader.BYTES, header.checksum());
  }

  static ByteWriter newBlock() {
    ByteWriter block = new ByteWriter();
    block.writeLong(0);
    return block;
  }

  void append(ByteWriter block) throws IOException {
    int length = block.size() - Blocks.HEADER_BYTES;
    CRC32C digest = Blocks.digest(block.array(), Blocks.HEADER_BYTES, length);
    block.setInt(0, length);
    ByteWriter summary = new ByteWriter();
    if (index != null
        && !BlockSummary.write(block.array(), Blocks.HEADER_BYTES, block.size(), summary)) {
      throw new IllegalStateException("a block is malformed");
    }
    if (index != null) {
      // First, so that a commit record is the last thing that a commit writes.
      index.writeIfDue();
    }
    synchronized (this) {
      int checksum = Blocks.chain(digest, end.checksum());
      block.setInt(Integer.BYTES, checksum);
      output.write(end.position(), block.array(), block.size());
      end = new Place(end.position() + block.size(), checksum);
      if (index != null) {
        index.add(length, checksum, summary);
      }
    }
  }

  void appendCommit(long commit, long previous) throws IOException {
    ByteWriter block = newBlock();
    block.writeByte(Blocks.COMMIT);
    block.writeLong(commit);
    block.writeLong(previous);
    append(block);
  }

  synchronized Place end() {
    return end;
  }

  synchronized void rewind(Place place) {
    end = place;
  }
}
