package dev.tenon.rollup.store.disk;

import java.io.Closeable;
import java.io.IOException;

/** An open file of a {@link Disk}. One thread may sync it while another writes. */
public interface DiskFile extends Closeable {
  long size() throws IOException;

  /** Fills the first {@code length} bytes of {@code target}; false if the file ends too soon. */
  boolean read(long position, byte[] target, int length) throws IOException;

  void write(long position, byte[] source, int length) throws IOException;

  void truncate(long size) throws IOException;

  /** After a failure, what was written since the last success may never reach the disk. */
  void sync() throws IOException;
}
