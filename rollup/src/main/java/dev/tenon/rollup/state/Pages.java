package dev.tenon.rollup.state;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.FieldNames;
import org.jspecify.annotations.Nullable;

/**
 * Further entries under one key, for what is too big to rewrite with every record. One instance
 * moves from key to key. Bags that are never stored use only its buffer.
 */
public final class Pages {
  private StateReader state = key -> null;
  private byte[] owner = {};
  private long lastNumber;
  private @Nullable ByteWriter buffer;

  /** Starts on a key that has no pages. Writing needs {@code newState} to be a {@link State}. */
  public void moveTo(StateReader newState, byte[] key) {
    state = newState;
    owner = key;
    lastNumber = 0;
  }

  /**
   * Reads the last page number, which follows the key's bags in its entry. Call {@link #moveTo}
   * first.
   */
  public void load(ByteReader in) {
    lastNumber = in.readVarint();
  }

  /** Call after storing the key's bags, which may take page numbers. */
  public void store(ByteWriter out) {
    out.writeVarint(lastNumber);
  }

  /** For an entry that ends with what {@link #store} wrote. Only the varint 0 ends in a 0. */
  public static boolean wereEverUsed(byte[] entry) {
    return entry[entry.length - 1] != 0;
  }

  /** An empty buffer, which the key's bags share. It is valid until the next call. */
  ByteWriter buffer() {
    if (buffer == null) {
      buffer = new ByteWriter();
    }
    buffer.clear();
    return buffer;
  }

  public FieldNames fieldNames() {
    return state.fieldNames();
  }

  /** Whether the key is being written, and not only read or held in memory. */
  public boolean isStored() {
    return state instanceof State;
  }

  /** As {@link State#noteFieldNames}. */
  public void noteFieldNames(Document document) {
    ((State) state).noteFieldNames(document, owner);
  }

  long allocate() {
    return ++lastNumber;
  }

  byte[] read(long number) {
    return requireNonNull(state.get(EntryKind.PAGE.key(number, owner)), "a page is missing");
  }

  void write(long number, ByteWriter page, int spareBytes) {
    ((State) state).put(EntryKind.PAGE.key(number, owner), page, spareBytes);
  }

  void delete(long number) {
    ((State) state).delete(EntryKind.PAGE.key(number, owner));
  }
}
