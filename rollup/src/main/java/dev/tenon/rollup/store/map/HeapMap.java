package dev.tenon.rollup.store.map;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A map of ordinary objects, which costs nothing to start. */
final class HeapMap implements FixedMap {
  private static final Load SEGMENT = new Load(64, 1 << 20);
  private static final int OBJECT_BYTES_PER_ENTRY = 128;

  private final List<Map<HashedKey, Item>> segments;

  private record Item(byte[] key, long tag, byte[] value) implements Stored {
    @Override
    public int valueLength() {
      return value.length;
    }
  }

  HeapMap(Load capacity) {
    segments =
        Stream.<Map<HashedKey, Item>>generate(HashMap::new)
            .limit(capacity.segments(SEGMENT))
            .toList();
  }

  @Override
  public int segments() {
    return segments.size();
  }

  @Override
  public Slot openToRead(HashedKey key) {
    return new HeapSlot(segments.get((int) key.hash() & (segments.size() - 1)), key);
  }

  @Override
  public Slot openToWrite(HashedKey key) {
    return openToRead(key);
  }

  @Override
  public void forEach(int segment, int entryBytes, Consumer<Stored> visitor) {
    segments.get(segment).values().forEach(visitor);
  }

  @Override
  public long residentBytes(long peakEntries, long peakBytes) {
    return peakBytes + peakEntries * OBJECT_BYTES_PER_ENTRY;
  }

  @Override
  public void close() {}

  private static final class HeapSlot implements Slot {
    private final Map<HashedKey, Item> segment;
    private final HashedKey key;
    private final @Nullable Item item;

    HeapSlot(Map<HashedKey, Item> segment, HashedKey key) {
      this.segment = segment;
      this.key = key;
      this.item = segment.get(key);
    }

    @Override
    public boolean isPresent() {
      return item != null;
    }

    @Override
    public byte[] key() {
      return key.bytes();
    }

    @Override
    public long tag() {
      return requireNonNull(item).tag();
    }

    @Override
    public int valueLength() {
      return value().length;
    }

    @Override
    public byte[] value() {
      return requireNonNull(item).value();
    }

    @Override
    public void set(long tag, byte[] source, int offset, int length) {
      segment.put(key, new Item(key(), tag, Arrays.copyOfRange(source, offset, offset + length)));
    }

    @Override
    public void remove() {
      segment.remove(key);
    }

    @Override
    public void close() {}
  }
}
