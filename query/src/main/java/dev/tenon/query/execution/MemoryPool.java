package dev.tenon.query.execution;

/** The heap that all running queries may hold together. */
public final class MemoryPool {
  private final long capacityBytes;
  private long takenBytes;

  public MemoryPool(long capacityBytes) {
    this.capacityBytes = capacityBytes;
  }

  synchronized boolean tryTake(long bytes) {
    if (bytes > capacityBytes - takenBytes) {
      return false;
    }
    takenBytes += bytes;
    return true;
  }

  synchronized void giveBack(long bytes) {
    takenBytes -= bytes;
  }
}
