package dev.tenon.rollup.store.log;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.store.disk.Disk;
import dev.tenon.rollup.store.disk.DiskFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** A backup is the first log of a new folder, with all of the state in one commit. */
public final class Backup {
  private static final FileName NAME = FileName.log(1);
  private static final int COPY_BYTES = 256 << 10;

  private Backup() {}

  /** Whether it has a backup's header. The first log that a folder makes itself has no ceiling. */
  static boolean begins(FileHeader header) {
    return header.name().equals(NAME) && header.ceiling() == 0;
  }

  static void write(Recovery recovery, OutputStream out) throws IOException {
    BlockWriter blocks =
        new BlockWriter(
            new FileHeader(NAME, 0, recovery.commit()),
            (position, source, length) -> out.write(source, 0, length));
    ByteWriter copy = BlockWriter.newBlock();
    recovery
        .outline()
        .read(
            Outline.ALL_SHARDS,
            number ->
                reader -> {
                  if (!reader.isCommit()) {
                    ByteReader records = reader.records();
                    copy.truncate(Blocks.HEADER_BYTES);
                    copy.writeBytes(records.array(), records.position(), records.remaining());
                    blocks.append(copy);
                  }
                });
    blocks.appendCommit(recovery.commit(), 0);
    out.flush();
  }

  /** Leaves the folder without state unless the whole backup is sound. */
  public static void restore(InputStream in, Disk disk) {
    try (Closeable unused = DataFolder.lock(disk)) {
      if (FileName.list(disk).stream().anyMatch(FileName::holdsState)) {
        throw new TenonException(
            ErrorCode.ALREADY_EXISTS,
            "The folder %s already holds data. Restore into an empty one."
                .formatted(disk.location()));
      }
      DraftFile draft = new DraftFile(disk, NAME);
      try {
        copy(in, draft.file());
        verify(disk);
        disk.delete(NAME.index().toString());
        NewestLogMarker.forget(disk);
        draft.publish();
      } finally {
        draft.discard();
      }
    } catch (IOException e) {
      throw StorageErrors.unavailable(disk, "restore the backup", e);
    }
  }

  private static void copy(InputStream in, DiskFile file) throws IOException {
    byte[] buffer = new byte[COPY_BYTES];
    long position = 0;
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      file.write(position, buffer, count);
      position += count;
    }
  }

  private static void verify(Disk disk) throws IOException {
    try (BlockReader reader = new BlockReader(disk, NAME.draft())) {
      do {
        if (reader.next() == null) {
          throw reader.broken();
        }
      } while (!reader.isCommit());
      if (!reader.isAtEnd()) {
        throw reader.broken();
      }
    } catch (TenonException e) {
      String reason =
          e.code() == ErrorCode.DATA_TOO_NEW
              ? "was made by a newer Tenon. Restore it with that one."
              : "is damaged, cut short or not a Tenon backup. Restore from another copy.";
      throw new TenonException(e.code(), "The backup " + reason, e);
    }
  }
}
