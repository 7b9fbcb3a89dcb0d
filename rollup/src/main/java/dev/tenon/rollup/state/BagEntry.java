package dev.tenon.rollup.state;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import java.util.Comparator;

/**
 * An entry that holds one {@link SortedBag} and nothing else, and is absent while that is empty.
 */
public final class BagEntry<E> {
  private final Pages pages = new Pages();
  private final SortedBag<E> bag;
  private final byte[] key;

  public BagEntry(StateReader state, byte[] key, Codec<E> codec, Comparator<? super E> order) {
    this.key = key;
    bag = new SortedBag<>(codec, order, pages);
    pages.moveTo(state, key);
    byte[] stored = state.get(key);
    if (stored != null) {
      ByteReader in = new ByteReader(stored);
      bag.load(in);
      pages.load(in);
    }
  }

  public SortedBag<E> bag() {
    return bag;
  }

  public void save(State state) {
    ByteWriter out = new ByteWriter();
    bag.store(out);
    pages.store(out);
    if (bag.isEmpty()) {
      state.delete(key);
    } else {
      state.put(key, out, bag.spareBytes());
    }
  }
}
