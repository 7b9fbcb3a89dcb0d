package dev.tenon.rollup.store.disk;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Advice to the kernel about pages. Where it cannot be given, only speed and memory suffer. */
public final class Linux {
  private static final Logger LOG = LoggerFactory.getLogger(Linux.class);

  static final boolean TAKES_ADVICE =
      "Linux".equals(System.getProperty("os.name"))
          && System.getProperty("os.arch", "").endsWith("64");

  private static final int READ_ONLY = 0;
  private static final int DONT_NEED = 4;
  private static final long TO_THE_END = 0;

  @SuppressWarnings("IdentifierName") // The names are those of libc.
  private interface C extends Library {
    int open(String path, int flags);

    int posix_fadvise(int file, long offset, long length, int advice);

    int madvise(long address, long length, int advice);

    int close(int file);
  }

  private Linux() {}

  /** Drops the file's cached pages that have reached the disk, and starts writing back the rest. */
  static void releaseFile(Path path) {
    C libc = Loaded.LIBC;
    int file = libc == null ? -1 : libc.open(path.toString(), READ_ONLY);
    if (libc != null && file >= 0) {
      libc.posix_fadvise(file, 0, TO_THE_END, DONT_NEED);
      libc.close(file);
    }
  }

  /**
   * Frees the whole pages of private memory between two addresses, which then read as zeros.
   * Returns whether it could.
   */
  public static boolean releaseMemory(long start, long end, long pageBytes) {
    long first = (start + pageBytes - 1) & -pageBytes;
    long bytes = (end & -pageBytes) - first;
    return Loaded.LIBC != null && bytes > 0 && Loaded.LIBC.madvise(first, bytes, DONT_NEED) == 0;
  }

  /** A class of its own, so that JNA is not loaded before it is needed. */
  private static final class Loaded {
    static final @Nullable C LIBC = TAKES_ADVICE ? load() : null;

    private static @Nullable C load() {
      // By default JNA unpacks its library into the user's home.
      System.getProperties().putIfAbsent("jna.tmpdir", System.getProperty("java.io.tmpdir"));
      try {
        return Native.load(Platform.C_LIBRARY_NAME, C.class);
      } catch (LinkageError e) {
        LOG.debug("The kernel gets no advice about pages", e);
        return null;
      }
    }
  }
}
