package dev.tenon.rollup.store.log;

import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.store.disk.Disk;
import dev.tenon.rollup.store.disk.DiskFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The parts of a folder's files that make up its state: the newest snapshot, then an unbroken chain
 * of whole commits. Finding them writes nothing, and reads only the blocks that may be torn or that
 * no index covers.
 */
final class Recovery {
  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
  private static final int COPY_BYTES = 256 << 10;

  /** A file up to {@code end}, of which what lies past {@code syncedEnd} may be only in a cache. */
  record Part(FileName name, long syncedEnd, long end) {}

  private final Disk disk;
  private final List<FileName> indexes;
  private final Outline outline;
  private final List<Part> parts = new ArrayList<>();
  private long snapshotNumber;
  private long snapshotCommit;
  private long commit;
  private long syncedCommit;
  private long commits;
  private final boolean beginsAsBackup;

  /**
   * The first break in the chain. It is reported as damage if the chain ends before a synced
   * commit.
   */
  private @Nullable TenonException firstBreak;

  /**
   * Reads {@code files}, oldest first, ignoring commits above {@code ceiling}.
   *
   * @param mostHeapBytes see {@link Outline}
   */
  static Recovery of(Disk disk, List<FileName> files, long ceiling, long mostHeapBytes)
      throws IOException {
    List<FileName> finished = files.stream().filter(FileName::holdsState).toList();
    if (finished.stream().anyMatch(name -> files.contains(name.index()))) {
      try {
        return new Recovery(disk, finished, files, ceiling, mostHeapBytes);
      } catch (TenonException e) {
        LOG.debug("The fault may be an index's, so all is read again without them", e);
      }
    }
    return new Recovery(disk, finished, List.of(), ceiling, mostHeapBytes);
  }

  private Recovery(
      Disk disk, List<FileName> finished, List<FileName> indexes, long ceiling, long mostHeapBytes)
      throws IOException {
    this.disk = disk;
    this.indexes = indexes;
    outline = new Outline(disk, mostHeapBytes);
    Optional<FileName> snapshot =
        finished.stream()
            .filter(name -> name.kind() == FileName.Kind.SNAPSHOT)
            .max(Comparator.comparingLong(FileName::number));
    if (snapshot.isPresent()) {
      addSnapshot(snapshot.get());
    }
    List<FileHeader> logs = logHeaders(finished);
    beginsAsBackup = !logs.isEmpty() && Backup.begins(logs.get(0));
    for (int i = 0; i < logs.size(); i++) {
      long laterCeiling =
          logs.stream().skip(i + 1L).mapToLong(FileHeader::ceiling).reduce(ceiling, Math::min);
      addLog(logs.get(i).name(), laterCeiling);
    }
    if (commit < Math.min(syncedCommit, ceiling)) {
      throw firstBreak != null ? firstBreak : endsEarly();
    }
  }

  long commit() {
    return commit;
  }

  /** The number of the snapshot's file, or 0. */
  long snapshotNumber() {
    return snapshotNumber;
  }

  /** The commit after which the snapshot was begun, or 0. */
  long snapshotCommit() {
    return snapshotCommit;
  }

  List<Part> logs() {
    return parts.stream().filter(part -> part.name().kind() == FileName.Kind.LOG).toList();
  }

  /** Whether it is a backup that no commit has followed. */
  boolean isBackup() {
    return beginsAsBackup && commits == 1;
  }

  long bytes() {
    return parts.stream().mapToLong(Part::end).sum();
  }

  Outline outline() {
    return outline;
  }

  /**
   * Syncs what was read. It is written again first: after a failed sync the kernel can go on
   * showing pages that it will never write.
   */
  void makeDurable() throws IOException {
    byte[] buffer = new byte[COPY_BYTES];
    for (Part part : parts) {
      if (part.syncedEnd() == part.end()) {
        continue;
      }
      try (DiskFile file = disk.open(part.name().toString())) {
        for (long at = part.syncedEnd(); at < part.end(); at += COPY_BYTES) {
          int length = (int) Math.min(COPY_BYTES, part.end() - at);
          if (!file.read(at, buffer, length)) {
            throw new IOException(part.name() + " has shrunk");
          }
          file.write(at, buffer, length);
        }
        file.sync();
      }
    }
    disk.syncFolder();
  }

  private void addSnapshot(FileName name) throws IOException {
    try (FileScan scan = scan(name)) {
      BlockReader reader = scan.blocks();
      BlockReader.Commit validity = scan.nextCommit(true);
      scan.leaveIndex();
      if (validity == null || !reader.isAtEnd()) {
        throw reader.broken();
      }
      outline.commit();
      snapshotNumber = name.number();
      snapshotCommit = validity.previous();
      commit = snapshotCommit;
      syncedCommit = validity.number();
      parts.add(new Part(name, reader.position(), reader.position()));
    }
  }

  private List<FileHeader> logHeaders(List<FileName> files) throws IOException {
    List<FileHeader> headers = new ArrayList<>();
    for (FileName name : files) {
      if (name.kind() == FileName.Kind.LOG && name.number() >= snapshotNumber) {
        try (BlockReader reader = new BlockReader(disk, name)) {
          headers.add(reader.header());
          syncedCommit = Math.max(syncedCommit, reader.header().syncedCommit());
        }
      }
    }
    return headers;
  }

  private void addLog(FileName name, long ceiling) throws IOException {
    long syncedEnd = FileHeader.BYTES;
    long end = FileHeader.BYTES;
    try (FileScan scan = scan(name)) {
      BlockReader reader = scan.blocks();
      while (commit < ceiling) {
        BlockReader.Commit next = scan.nextCommit(commit < reader.header().syncedCommit());
        if (next == null || next.number() > ceiling || next.previous() != commit) {
          noteBreak(reader, next);
          break;
        }
        outline.commit();
        firstBreak = null;
        commit = next.number();
        commits++;
        end = reader.position();
        syncedEnd = commit <= syncedCommit ? end : syncedEnd;
      }
      scan.leaveIndex();
    }
    outline.rollBack();
    parts.add(new Part(name, syncedEnd, end));
  }

  private FileScan scan(FileName name) throws IOException {
    return new FileScan(disk, name, indexes.contains(name.index()), outline);
  }

  private void noteBreak(BlockReader reader, BlockReader.@Nullable Commit next) {
    if (firstBreak != null) {
      return;
    }
    if (next != null) {
      String symptom = "it follows commit %d, but the files before it end at commit %d";
      firstBreak =
          StorageErrors.damaged(
              disk, reader.header().name(), symptom.formatted(next.previous(), commit));
    } else if (!reader.isAtEnd() || commit < reader.header().syncedCommit()) {
      firstBreak = reader.broken();
    }
  }

  private TenonException endsEarly() {
    return StorageErrors.damaged(
        disk,
        parts.get(parts.size() - 1).name(),
        "it needs commit %d, but the logs end at commit %d".formatted(syncedCommit, commit));
  }
}
