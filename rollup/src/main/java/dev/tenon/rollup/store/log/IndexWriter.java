package dev.tenon.rollup.store.log;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.store.disk.Disk;
import dev.tenon.rollup.store.disk.DiskFile;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the index of a log or a snapshot: a file of checksummed blocks that hold, for each block
 * of that one, {@code length u32 | checksum u32 | }{@link BlockSummary}.
 *
 * <p>An index only saves a start from reading the file before it serves. So it is never synced, it
 * may end anywhere, and a failure to write it is no failure of the commit.
 */
final class IndexWriter {
  private static final Logger LOG = LoggerFactory.getLogger(IndexWriter.class);

  private record Output(DiskFile file, BlockWriter blocks) {}

  private final Disk disk;
  private final FileName name;
  private final long strideBytes;
  private final ByteWriter pending = BlockWriter.newBlock();
  private long pendingBlockBytes;
  private @Nullable Output output;
  private boolean hasEnded;

  /**
   * @param strideBytes it is written whenever the indexed file has grown by so much
   */
  IndexWriter(Disk disk, FileName indexed, long strideBytes) {
    this.disk = disk;
    this.strideBytes = strideBytes;
    name = indexed.index();
  }

  synchronized void add(int length, int checksum, ByteWriter summary) {
    if (!hasEnded) {
      pending.writeInt(length);
      pending.writeInt(checksum);
      pending.writeBytes(summary.array(), 0, summary.size());
      pendingBlockBytes += length;
    }
  }

  synchronized void writeIfDue() {
    if (hasEnded || pendingBlockBytes < strideBytes) {
      return;
    }
    try {
      output().blocks().append(pending);
    } catch (IOException e) {
      LOG.debug("{} is given up", name, e);
      discard();
    }
    pending.truncate(Blocks.HEADER_BYTES);
    pendingBlockBytes = 0;
  }

  private Output output() throws IOException {
    if (output == null) {
      DiskFile file = disk.create(name.toString());
      try {
        output =
            new Output(
                file, new BlockWriter(new FileHeader(name, FileHeader.NO_CEILING, 0), file::write));
      } catch (IOException e) {
        file.close();
        throw e;
      }
    }
    return output;
  }

  /** For when blocks that it has been given are taken back. */
  synchronized void discard() {
    close();
    try {
      disk.delete(name.toString());
    } catch (IOException e) {
      LOG.debug("{} stays, and a start will find that it does not match", name, e);
    }
  }

  synchronized void close() {
    hasEnded = true;
    try {
      if (output != null) {
        output.file().close();
      }
    } catch (IOException e) {
      LOG.debug("{} did not close; nothing relies on it", name, e);
    }
  }
}
