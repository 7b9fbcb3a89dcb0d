package dev.tenon.rollup.store.map;

import static java.util.Objects.requireNonNull;

import net.openhft.chronicle.hash.Data;
import net.openhft.chronicle.map.ExternalMapQueryContext;
import net.openhft.chronicle.map.MapEntry;
import org.jspecify.annotations.Nullable;

/** An open Chronicle query context: a read and the write that follows it share one search. */
final class ChronicleSlot implements Slot {
  private final ExternalMapQueryContext<byte[], byte[], ?> context;
  private final @Nullable MapEntry<byte[], byte[]> entry;

  ChronicleSlot(ExternalMapQueryContext<byte[], byte[], ?> context) {
    this.context = context;
    this.entry = context.entry();
  }

  static long tagOf(Data<byte[]> value) {
    return value.bytes().readLong(value.offset());
  }

  static byte[] copyOf(Data<byte[]> data, int skippedBytes) {
    byte[] copy = new byte[(int) data.size() - skippedBytes];
    data.bytes().read(data.offset() + skippedBytes, copy, 0, copy.length);
    return copy;
  }

  @Override
  public boolean isPresent() {
    return entry != null;
  }

  @Override
  public byte[] key() {
    return context.queriedKey().get();
  }

  @Override
  public long tag() {
    return tagOf(requireNonNull(entry).value());
  }

  @Override
  public int valueLength() {
    return (int) requireNonNull(entry).value().size() - Long.BYTES;
  }

  @Override
  public byte[] value() {
    return copyOf(requireNonNull(entry).value(), Long.BYTES);
  }

  @Override
  public void set(long tag, byte[] source, int offset, int length) {
    Data<byte[]> value = new ChronicleData.OfValue(tag, source, offset, length);
    if (entry != null) {
      entry.doReplaceValue(value);
    } else {
      requireNonNull(context.absentEntry()).doInsert(value);
    }
  }

  @Override
  public void remove() {
    requireNonNull(entry).doRemove();
  }

  @Override
  public void close() {
    context.close();
  }
}
