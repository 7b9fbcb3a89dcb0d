package dev.tenon.rollup.store.disk;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Advice to the kernel about pages. Where it cannot be given, nothing changes but speed. */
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

  /** Unmaps whole pages of private memory, which then either read as zeros or are unchanged. */
  public static void releaseMemory(long address, long bytes) {
    if (Loaded.LIBC != null) {
      Loaded.LIBC.madvise(address, bytes, DONT_NEED);
    }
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
