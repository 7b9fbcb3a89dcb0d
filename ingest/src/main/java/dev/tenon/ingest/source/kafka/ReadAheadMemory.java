package dev.tenon.ingest.source.kafka;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The heap that all readers' waiting records take. Records that several share count once. */
final class ReadAheadMemory {
  private static final int HEAP_BYTES_PER_BYTE = 16;

  private final long mostBytes;
  private final AtomicLong heldBytes = new AtomicLong();
  private final Semaphore echoBytes;

  ReadAheadMemory(long mostBytes) {
    this.mostBytes = mostBytes;
    echoBytes = new Semaphore((int) Math.min(Integer.MAX_VALUE, mostBytes / 3));
  }

  static ReadAheadMemory ofHeap() {
    return new ReadAheadMemory(Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_BYTE);
  }

  /** The other half is then left to readers that keep up. */
  boolean isScarce() {
    return heldBytes.get() >= mostBytes / 2;
  }

  boolean isSpent() {
    return heldBytes.get() >= mostBytes;
  }

  /** A permit for each byte of the echoes that publishers are still gathering. */
  Semaphore echoBytes() {
    return echoBytes;
  }

  long heldBytes() {
    return heldBytes.get();
  }

  /** Counts for as long as anyone holds it. */
  final class Charge {
    private final long bytes;
    private final AtomicInteger holders = new AtomicInteger();

    Charge(long bytes) {
      this.bytes = bytes;
    }

    void hold() {
      if (holders.getAndIncrement() == 0) {
        heldBytes.addAndGet(bytes);
      }
    }

    void release() {
      if (holders.decrementAndGet() == 0) {
        heldBytes.addAndGet(-bytes);
      }
    }
  }
}
