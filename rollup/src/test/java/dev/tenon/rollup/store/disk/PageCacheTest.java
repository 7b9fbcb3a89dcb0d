package dev.tenon.rollup.store.disk;

import static java.nio.channels.FileChannel.MapMode.READ_ONLY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PageCacheTest {
  @TempDir Path folder;

  @Test
  void syncedFilesLeaveTheCacheAndTheFolderStaysLocked() throws IOException {
    assumeTrue(Linux.TAKES_ADVICE);
    assumeTrue(Set.of("ext4", "xfs", "btrfs").contains(Files.getFileStore(folder).type()));
    Disk disk = new FolderDisk(folder);
    byte[] bytes = new byte[(int) PageCache.STRIDE_BYTES / 2];
    try (Closeable lock = disk.tryLock();
        DiskFile earlier = disk.create("earlier");
        DiskFile later = disk.create("later")) {
      earlier.write(0, bytes, bytes.length);
      earlier.sync();
      assertThat(isCached("earlier")).isTrue();

      later.write(0, bytes, bytes.length);
      await().until(() -> !isCached("earlier") && !isAdviserAtWork());

      assertThat(lock).isNotNull();
      assertThat(Files.readString(Path.of("/proc/locks")))
          .contains(":" + Files.getAttribute(folder.resolve("lock"), "unix:ino") + " ");
    }
  }

  private boolean isCached(String name) throws IOException {
    try (FileChannel file = FileChannel.open(folder.resolve(name))) {
      return file.map(READ_ONLY, 0, file.size()).isLoaded();
    }
  }

  private static boolean isAdviserAtWork() {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(
            thread ->
                thread.getName().equals("tenon-page-cache")
                    && thread.getState() == Thread.State.RUNNABLE);
  }
}
