package dev.tenon.rollup.store;

import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.store.log.ChangeSink;
import dev.tenon.rollup.store.map.MapFactory;

/**
 * One partition's state on a node of a cluster: spaces of a single shard each. It has no files.
 * Whoever holds it logs its changes elsewhere, and fills it again from that log.
 */
public final class Replica implements AutoCloseable {
  private final Epoch epoch = new Epoch();
  private final Spaces spaces;

  public Replica(MapFactory maps) {
    spaces = new Spaces(1, maps, epoch, null);
  }

  /** Creates the space if it is new. */
  public Space space(long id) {
    return spaces.getOrCreate(id);
  }

  /** Gives each entry that has changed since the last call. No writer may be running. */
  public void takeChanges(ChangeSink out) {
    if (epoch.dirtyEntries() > 0) {
      spaces
          .shards()
          .forEach(shard -> shard.copyChanges(epoch.stamp(), Quota.UNLIMITED.open(), out));
      forgetChanges();
    }
  }

  /** For changes that came from the log. */
  public void forgetChanges() {
    long commit = epoch.stamp();
    spaces.shards().forEach(shard -> shard.finishCut(commit));
    epoch.startAfter(commit);
  }

  /**
   * Shrinks the maps that hold much less than they once did, and finishes those that are growing.
   * It blocks, and the writer goes on beside it.
   *
   * @param isUrgent whether memory is short
   */
  public void resize(boolean isUrgent) {
    spaces.planShrinking(isUrgent);
    while (spaces.resizeSome()) {
      Thread.onSpinWait();
    }
  }

  public long memoryBytes() {
    return spaces.sum(Space::memoryBytes);
  }

  @Override
  public void close() {
    spaces.shards().forEach(Shard::close);
  }
}
