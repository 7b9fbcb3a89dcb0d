package dev.tenon.rollup.store.disk;

import dev.tenon.rollup.thread.Daemons;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps files that only a restart reads from filling Linux's page cache. Reusing freed pages is
 * much faster than touching new ones, above all in a virtual machine. This is only advice: without
 * it, nothing changes but speed.
 */
final class PageCache {
  private static final Logger LOG = LoggerFactory.getLogger(PageCache.class);

  static final long STRIDE_BYTES = 16 << 20;

  interface Files {
    List<Path> list() throws IOException;
  }

  /** On a thread of its own, since advice may wait for a busy disk. One more task can queue. */
  private final Executor adviser =
      new ThreadPoolExecutor(
          0,
          1,
          10,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(1),
          work -> Daemons.thread("tenon-page-cache", work),
          new ThreadPoolExecutor.DiscardPolicy());

  private final AtomicLong writtenBytes = new AtomicLong();
  private final Files files;

  PageCache(Files files) {
    this.files = files;
  }

  /** At intervals, drops the pages that have reached the disk and starts writing back the rest. */
  void noteWritten(int bytes) {
    if (Linux.TAKES_ADVICE && writtenBytes.addAndGet(bytes) % STRIDE_BYTES < bytes) {
      adviser.execute(this::release);
    }
  }

  private void release() {
    try {
      files.list().forEach(Linux::releaseFile);
    } catch (IOException e) {
      LOG.debug("Written files stay in the page cache", e);
    }
  }
}
