package dev.tenon.rollup.store.log;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.store.disk.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;

/**
 * Writes a snapshot: every entry, then a commit record that names the commit after which the scan
 * began and the one which makes it valid. After a failure it can only be discarded.
 */
public final class SnapshotWriter {
  /** One huge sync at the end would hold up the log's syncs behind it. */
  private static final long SYNC_EVERY_BYTES = 32 << 20;

  private final Disk disk;
  private final CommitLog.Start start;
  private final DraftFile draft;
  private final BlockWriter blocks;
  private final IndexWriter index;
  private final ChangeWriter changes;
  private long syncedBytes;

  SnapshotWriter(Disk disk, CommitLog.Start start, long indexStrideBytes) throws IOException {
    this.disk = disk;
    this.start = start;
    FileName name = FileName.snapshot(start.fileNumber());
    draft = new DraftFile(disk, name);
    index = new IndexWriter(disk, name, indexStrideBytes);
    try {
      blocks =
          new BlockWriter(
              new FileHeader(name, FileHeader.NO_CEILING, 0), draft.file()::write, index);
    } catch (IOException e) {
      draft.discard();
      throw e;
    }
    changes = new ChangeWriter(blocks);
  }

  public void write(Consumer<ChangeSink> slice) {
    try {
      slice.accept(changes);
      if (blocks.end().position() - syncedBytes >= SYNC_EVERY_BYTES) {
        draft.file().sync();
        syncedBytes = blocks.end().position();
      }
    } catch (IOException e) {
      throw StorageErrors.unavailable(disk, "write a snapshot", e);
    } catch (UncheckedIOException e) {
      throw StorageErrors.unavailable(disk, "write a snapshot", requireNonNull(e.getCause()));
    }
  }

  /** How much of it has been written. */
  public long bytes() {
    return blocks.end().position();
  }

  public void discard() {
    index.discard();
    draft.discard();
  }

  CommitLog.Start start() {
    return start;
  }

  void publish(long validFromCommit) throws IOException {
    write(unused -> changes.flush());
    blocks.appendCommit(validFromCommit, start.commit());
    index.close();
    draft.publish();
    draft.file().close();
  }
}
