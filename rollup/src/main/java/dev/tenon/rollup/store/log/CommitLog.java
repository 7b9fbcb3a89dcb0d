package dev.tenon.rollup.store.log;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.store.disk.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Appends commits to a series of files. One thread commits while others sync or start a new file.
 *
 * <p>A file whose sync failed is never trusted again. The next commit starts another, whose ceiling
 * voids all that follows the last durable commit, and carries every change since that one.
 */
public final class CommitLog {
  /** Writes some of a commit's changes. */
  public interface Body {
    /**
     * @param since the commit that this one follows
     * @param isFirst whether no earlier part of this commit stands in the log
     * @param writers gives each thread its own writer, which it must flush
     */
    void write(long since, boolean isFirst, Supplier<ChangeWriter> writers);
  }

  /** A log's number, and the durable commit that its first one follows. */
  public record Start(long fileNumber, long commit) {}

  private static final Logger LOG = LoggerFactory.getLogger(CommitLog.class);

  private static final long NO_COMMIT = -1;

  private final Disk disk;
  private final long indexStrideBytes;
  private final NavigableMap<Long, Long> bytesByFile = new ConcurrentSkipListMap<>();

  // Taken in this order. Replacing the file takes both.
  private final Object syncLock = new Object();
  private final Object commitLock = new Object();

  private long lastFileNumber;
  private volatile @Nullable LogFile file;
  private boolean hasDraft;
  private volatile boolean isRolling;
  private volatile boolean trusted;
  private volatile long written;
  private volatile long durable;

  /** It writes nothing until it is told to {@link #begin}. */
  CommitLog(Disk disk, Recovery recovery, long lastFileNumber, long indexStrideBytes) {
    this.disk = disk;
    this.lastFileNumber = lastFileNumber;
    this.indexStrideBytes = indexStrideBytes;
    written = recovery.commit();
    durable = recovery.commit();
    recovery.logs().forEach(part -> bytesByFile.put(part.name().number(), part.end()));
  }

  void begin() {
    try {
      startOver();
    } catch (IOException e) {
      LOG.debug("No new log yet: reads can be served, and each commit will try again", e);
    }
  }

  /** Appends a commit without syncing it. If this fails, it may be tried again. */
  public void commit(long commit, Body body) {
    write(body, commit);
  }

  /** Appends a part of the next commit, unless a new file is just being started. */
  public void draft(Body body) {
    write(body, NO_COMMIT);
  }

  private void write(Body body, long commit) {
    try {
      if (!trusted) {
        startOver();
      }
      synchronized (commitLock) {
        if (commit != NO_COMMIT || !isRolling) {
          append(requireNonNull(file), commit, body);
        }
      }
    } catch (IOException e) {
      throw StorageErrors.unavailable(disk, "write the log", e);
    } catch (UncheckedIOException e) {
      throw StorageErrors.unavailable(disk, "write the log", requireNonNull(e.getCause()));
    }
  }

  /** Returns the highest durable commit. */
  public long sync() {
    synchronized (syncLock) {
      long commit = written;
      if (commit > durable) {
        try {
          sync(trustedFile(), commit);
        } catch (IOException e) {
          throw StorageErrors.unavailable(disk, "sync the log", e);
        }
      }
      return durable;
    }
  }

  /** Sends what is written so far to the disk, so that the next {@link #sync} has less to do. */
  public void flush() {
    synchronized (syncLock) {
      try {
        trustedFile().flush();
      } catch (IOException e) {
        // The kernel reports a failed write only once, so the next sync would seem to succeed.
        trusted = false;
        LOG.debug("The log did not flush; the next commit starts another", e);
      }
    }
  }

  /**
   * Sends later commits to a new file, and makes the earlier ones durable. Returns null, and does
   * nothing, while a commit is partly written.
   */
  public @Nullable Start roll() {
    synchronized (syncLock) {
      synchronized (commitLock) {
        if (hasDraft) {
          return null;
        }
        isRolling = true;
      }
      try {
        LogFile old = trustedFile();
        LogFile next = createFile(FileHeader.NO_CEILING);
        long commit;
        synchronized (commitLock) {
          file = next;
          commit = written;
          isRolling = false;
        }
        try {
          sync(old, commit);
        } finally {
          old.close();
        }
        return new Start(next.number(), commit);
      } catch (IOException e) {
        throw StorageErrors.unavailable(disk, "start a new log", e);
      } finally {
        isRolling = false;
      }
    }
  }

  /** Whether {@code commit} will be durable after a sync, with no need of a further commit. */
  public boolean holds(long commit) {
    return commit <= (trusted ? written : durable);
  }

  /** False from a failure until the next commit. */
  public boolean isTrusted() {
    return trusted;
  }

  public long durable() {
    return durable;
  }

  /** The size of the logs that a restart would replay. */
  public long bytes() {
    return bytesByFile.values().stream().mapToLong(Long::longValue).sum();
  }

  public int files() {
    return bytesByFile.size();
  }

  void forgetFilesBefore(long number) {
    bytesByFile.headMap(number).clear();
  }

  /** The folder's files, and a durable commit that they reach. */
  record Listing(List<FileName> files, long commit) {}

  Listing list() throws IOException {
    synchronized (syncLock) {
      return new Listing(FileName.list(disk), durable);
    }
  }

  void close() {
    synchronized (syncLock) {
      LogFile last = file;
      if (last == null) {
        return;
      }
      try {
        if (trusted) {
          // Makes the last mark durable, by which recovery tells damage from a torn tail.
          last.sync(durable);
        }
      } catch (IOException e) {
        LOG.debug("The last mark is not synced; the one before it still holds", e);
      } finally {
        trusted = false;
        last.close();
      }
    }
  }

  private void append(LogFile target, long commit, Body body) throws IOException {
    boolean isFirst = !hasDraft;
    hasDraft = false;
    try {
      body.write(written, isFirst, target::newWriter);
      if (commit == NO_COMMIT) {
        hasDraft = true;
        return;
      }
      target.commit(commit, written);
    } catch (IOException | RuntimeException | Error e) {
      try {
        target.rollBack();
      } catch (IOException again) {
        trusted = false;
        e.addSuppressed(again);
      }
      throw e;
    }
    bytesByFile.put(target.number(), target.committedBytes());
    written = commit;
  }

  private void sync(LogFile target, long commit) throws IOException {
    try {
      target.sync(commit);
      durable = commit;
    } catch (IOException e) {
      trusted = false;
      throw e;
    }
  }

  private void startOver() throws IOException {
    synchronized (syncLock) {
      LogFile old = file;
      // A first log has no earlier ones to void. Having no ceiling tells it from a backup.
      LogFile next = createFile(lastFileNumber == 0 ? FileHeader.NO_CEILING : durable);
      synchronized (commitLock) {
        file = next;
        written = durable;
        hasDraft = false;
        trusted = true;
      }
      if (old != null) {
        old.close();
      }
    }
  }

  private LogFile createFile(long ceiling) throws IOException {
    FileName name = FileName.log(++lastFileNumber);
    LogFile created =
        LogFile.create(disk, new FileHeader(name, ceiling, durable), indexStrideBytes);
    bytesByFile.put(name.number(), created.committedBytes());
    return created;
  }

  private LogFile trustedFile() throws IOException {
    if (!trusted) {
      throw new IOException("an earlier failure has yet to be made good by a commit");
    }
    return requireNonNull(file);
  }
}
