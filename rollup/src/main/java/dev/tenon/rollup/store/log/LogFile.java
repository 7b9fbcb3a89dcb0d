package dev.tenon.rollup.store.log;

import dev.tenon.rollup.store.disk.Disk;
import dev.tenon.rollup.store.disk.DiskFile;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The log that is being written. One thread may commit while another syncs. */
final class LogFile {
  private static final Logger LOG = LoggerFactory.getLogger(LogFile.class);

  private final long number;
  private final DiskFile file;
  private final BlockWriter blocks;
  private final IndexWriter index;
  private BlockWriter.Place committedEnd;
  private int nextMark;

  private LogFile(long number, DiskFile file, BlockWriter blocks, IndexWriter index) {
    this.index = index;
    this.number = number;
    this.file = file;
    this.blocks = blocks;
    committedEnd = blocks.end();
  }

  static LogFile create(Disk disk, FileHeader header, long indexStrideBytes) throws IOException {
    IndexWriter index = new IndexWriter(disk, header.name(), indexStrideBytes);
    DraftFile draft = new DraftFile(disk, header.name());
    try {
      BlockWriter blocks = new BlockWriter(header, draft.file()::write, index);
      draft.publish();
      NewestLogMarker.note(disk, header.name());
      return new LogFile(header.name().number(), draft.file(), blocks, index);
    } catch (IOException e) {
      draft.discard();
      throw e;
    }
  }

  long number() {
    return number;
  }

  long committedBytes() {
    return committedEnd.position();
  }

  ChangeWriter newWriter() {
    return new ChangeWriter(blocks);
  }

  void commit(long commit, long previous) throws IOException {
    blocks.appendCommit(commit, previous);
    committedEnd = blocks.end();
  }

  /** Takes back whatever was written after the last commit. */
  void rollBack() throws IOException {
    index.discard();
    blocks.rewind(committedEnd);
    file.truncate(committedEnd.position());
  }

  void flush() throws IOException {
    file.sync();
  }

  /**
   * Makes {@code commit} durable, and writes that to the header, which the next sync makes durable.
   */
  void sync(long commit) throws IOException {
    file.sync();
    try {
      FileHeader.writeMark(file, nextMark, commit);
      nextMark ^= 1;
    } catch (IOException e) {
      LOG.debug("Commit {} is durable but unmarked; the older mark still holds", commit, e);
    }
  }

  void close() {
    index.close();
    try {
      file.close();
    } catch (IOException e) {
      LOG.debug("Log {} did not close; nothing unsynced in it is relied on", number, e);
    }
  }
}
