package dev.tenon.rollup.store;

import dev.tenon.rollup.store.disk.Disk;
import dev.tenon.rollup.store.log.DataFolder;
import dev.tenon.rollup.store.map.MapFactory;

/**
 * The folder of a node that keeps {@link Replica}s. It is held for this process alone, and holds
 * scratch files at most.
 */
public final class ReplicaFolder implements AutoCloseable {
  private final DataFolder folder;
  private final MapFactory maps;

  public ReplicaFolder(Disk disk, Backing backing) {
    folder = new DataFolder(disk, DataFolder.INDEX_STRIDE_BYTES);
    maps = Store.maps(backing, folder);
  }

  public MapFactory maps() {
    return maps;
  }

  @Override
  public void close() {
    folder.close();
  }
}
