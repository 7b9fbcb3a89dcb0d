package dev.tenon.rollup.store.log;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.store.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Adds a file's blocks to an {@link Outline}. It takes synced ones from the file's index for as
 * long as that lasts, and reads the others.
 */
final class FileScan implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(FileScan.class);

  private final BlockReader blocks;
  private final Outline outline;
  private final ByteWriter summary = new ByteWriter();
  private @Nullable BlockReader index;
  private ByteReader summaries = new ByteReader(new byte[0]);
  private @Nullable Span lastIndexed;

  FileScan(Disk disk, FileName name, boolean usesIndex, Outline outline) throws IOException {
    this.outline = outline;
    blocks = new BlockReader(disk, name);
    try {
      index = usesIndex ? new BlockReader(disk, name.index()) : null;
    } catch (IOException | TenonException e) {
      LOG.debug("{} is read without its index", name, e);
    }
  }

  /** Its place is after the last block that was added. */
  BlockReader blocks() {
    return blocks;
  }

  /**
   * Adds the blocks up to the next commit record, if they are whole that far.
   *
   * @param isSynced whether that commit is known to be durable, so that it cannot be torn
   */
  BlockReader.@Nullable Commit nextCommit(boolean isSynced) throws IOException {
    while (true) {
      BlockReader.Commit commit;
      if (isSynced && hasSummary()) {
        lastIndexed = blocks.skip(summaries.readInt(), summaries.readInt());
        commit = outline.add(lastIndexed, summaries);
      } else {
        leaveIndex();
        Span block = blocks.next();
        if (block == null) {
          return null;
        }
        summary.clear();
        blocks.summarize(summary);
        commit = outline.add(block, new ByteReader(summary.array(), 0, summary.size()));
      }
      if (commit != null) {
        return commit;
      }
    }
  }

  private boolean hasSummary() throws IOException {
    if (index != null && !summaries.hasMore() && index.next() != null) {
      summaries = index.records();
    }
    return index != null && summaries.hasMore();
  }

  /**
   * Checks that the index is of this file. Checksums are chained, so its last block vouches for
   * all.
   */
  void leaveIndex() throws IOException {
    if (index != null) {
      index.close();
      index = null;
      if (lastIndexed != null) {
        blocks.read(lastIndexed, reader -> {});
      }
    }
  }

  @Override
  public void close() throws IOException {
    try (blocks) {
      if (index != null) {
        index.close();
      }
    }
  }
}
