package dev.tenon.ingest.source.kafka;

import dev.tenon.rollup.api.Topics.Outgoing;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.bytes.Prefetch;
import dev.tenon.rollup.store.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjIntConsumer;

/**
 * The last record of each key, and its place among all. It lies in a few arrays, since a map of
 * objects would miss the cache several times for every record.
 */
final class LatestRecords {
  // An entry's numbers. Its key ends where the next entry's starts.
  private static final int HASH = 0;
  private static final int PLACE = 1;
  private static final int RECORD_BYTES = 2;
  private static final int KEY_START = 3;
  private static final int WIDTH = 4;

  private final ByteWriter keys = new ByteWriter();
  private final List<Outgoing> records = new ArrayList<>();
  private int[] entries = new int[16 * WIDTH];

  /** Open addressing, at most half full: an entry's number plus 1, or 0. */
  private int[] slots = new int[32];

  // Records that have yet to be filed, from that place on.
  private final List<Outgoing> unfiled = new ArrayList<>();
  private final int[] unfiledHashes = new int[Prefetch.BATCH];
  private int nextPlace;

  private long heapBytes;

  /** Takes the record of the next place, from 0. Those without a key are all kept. */
  void add(Outgoing record) {
    byte[] key = record.key();
    unfiledHashes[unfiled.size()] = key == null ? 0 : (int) Store.hash(key);
    unfiled.add(record);
    heapBytes += heapBytesOf(record);
    if (unfiled.size() == unfiledHashes.length) {
      fileAll();
    }
  }

  private void fileAll() {
    prefetch();
    for (int i = 0; i < unfiled.size(); i++) {
      file(unfiled.get(i), unfiledHashes[i], nextPlace++);
    }
    unfiled.clear();
  }

  private void prefetch() {
    int[] found = new int[unfiledHashes.length];
    for (int i = 0; i < found.length; i++) {
      found[i] = Math.max(0, slots[unfiledHashes[i] & (slots.length - 1)] - 1);
    }
    for (int i = 0; i < found.length; i++) {
      found[i] = entries[found[i] * WIDTH + KEY_START];
    }
    long sum = 0;
    for (int start : found) {
      sum += start < keys.size() ? keys.array()[start] : 0;
    }
    Prefetch.keep(sum);
  }

  private void file(Outgoing record, int hash, int place) {
    byte[] key = record.key();
    int entry = key == null ? append(record, new byte[0], hash) : findOrAppend(record, key, hash);
    heapBytes -= entries[entry * WIDTH + RECORD_BYTES];
    entries[entry * WIDTH + RECORD_BYTES] = heapBytesOf(record);
    entries[entry * WIDTH + PLACE] = place;
    records.set(entry, record);
  }

  private static int heapBytesOf(Outgoing record) {
    return (int) (FetchedMessages.OVERHEAD_BYTES + record.byteCount());
  }

  private int findOrAppend(Outgoing record, byte[] key, int hash) {
    if (2 * records.size() >= slots.length) {
      growSlots();
    }
    int slot = hash & (slots.length - 1);
    for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
      int entry = slots[slot] - 1;
      if (entries[entry * WIDTH + HASH] == hash && hasKey(entry, key)) {
        return entry;
      }
    }
    slots[slot] = records.size() + 1;
    return append(record, key, hash);
  }

  private boolean hasKey(int entry, byte[] key) {
    int end = entry + 1 < records.size() ? entries[(entry + 1) * WIDTH + KEY_START] : keys.size();
    return Arrays.equals(keys.array(), entries[entry * WIDTH + KEY_START], end, key, 0, key.length);
  }

  private int append(Outgoing record, byte[] key, int hash) {
    int entry = records.size();
    if (entry * WIDTH == entries.length) {
      entries = Arrays.copyOf(entries, 2 * entries.length);
    }
    entries[entry * WIDTH + HASH] = hash;
    entries[entry * WIDTH + KEY_START] = keys.size();
    keys.writeBytes(key);
    records.add(record);
    return entry;
  }

  private void growSlots() {
    int[] old = slots;
    slots = new int[4 * old.length];
    for (int taken : old) {
      if (taken != 0) {
        int slot = entries[(taken - 1) * WIDTH + HASH] & (slots.length - 1);
        while (slots[slot] != 0) {
          slot = (slot + 1) & (slots.length - 1);
        }
        slots[slot] = taken;
      }
    }
  }

  /** What the last few records replace still counts, until {@link #forEach}. */
  long heapBytes() {
    return heapBytes;
  }

  /** Gives each record with its place, in the order of those. */
  void forEach(ObjIntConsumer<Outgoing> action) {
    fileAll();
    long[] placed = new long[records.size()];
    Arrays.setAll(placed, entry -> (long) entries[entry * WIDTH + PLACE] << Integer.SIZE | entry);
    Arrays.sort(placed);
    for (long both : placed) {
      action.accept(records.get((int) both), (int) (both >>> Integer.SIZE));
    }
  }
}
