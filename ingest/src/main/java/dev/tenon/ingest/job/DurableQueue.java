package dev.tenon.ingest.job;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.bytes.ByteReader;
import dev.tenon.rollup.bytes.ByteWriter;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Numbered items in a section of a {@link Ledger}, oldest first. Any item may be removed.
 *
 * <p>Item 0 is the header, four varints: the first number that may be in use, the next number to
 * use, the bytes held, and how many items were dropped for room.
 */
final class DurableQueue {
  private final Ledger ledger;
  private final Ledger.Section section;
  private volatile long head = 1;
  private volatile long tail = 1;
  private volatile long bytes;
  private volatile long dropped;

  DurableQueue(Ledger ledger, Ledger.Section section) {
    this.ledger = ledger;
    this.section = section;
    byte[] header = ledger.get(section, 0);
    if (header != null) {
      ByteReader in = new ByteReader(header);
      head = in.readVarint();
      tail = in.readVarint();
      bytes = in.readVarint();
      dropped = in.readVarint();
    }
  }

  synchronized void add(ByteWriter item) {
    ledger.put(section, tail, item);
    tail++;
    bytes += item.size();
    saveHeader();
  }

  synchronized void replace(long number, ByteWriter item) {
    bytes += item.size() - requireNonNull(get(number)).length;
    ledger.put(section, number, item);
    saveHeader();
  }

  byte @Nullable [] get(long number) {
    return ledger.get(section, number);
  }

  synchronized boolean remove(long number) {
    byte[] item = get(number);
    if (item == null) {
      return false;
    }
    ledger.delete(section, number);
    bytes -= item.length;
    while (head < tail && get(head) == null) {
      head++;
    }
    saveHeader();
    return true;
  }

  /** Drops the oldest items until the rest fit, but never the newest. */
  synchronized void trimTo(long maxBytes) {
    while (bytes > maxBytes && head < tail - 1) {
      dropped++;
      remove(head);
    }
  }

  private void saveHeader() {
    ByteWriter out = new ByteWriter();
    LongStream.of(head, tail, bytes, dropped).forEach(out::writeVarint);
    ledger.put(section, 0, out);
  }

  long head() {
    return head;
  }

  long tail() {
    return tail;
  }

  long bytes() {
    return bytes;
  }

  long dropped() {
    return dropped;
  }
}
