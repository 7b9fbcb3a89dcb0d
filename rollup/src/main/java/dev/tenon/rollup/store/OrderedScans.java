package dev.tenon.rollup.store;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.store.Shard.Entry;
import dev.tenon.rollup.store.map.EntryTable;
import dev.tenon.rollup.store.map.HashedKey;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Reads a shard's entries in order of {@link Store#scanPosition}. The caller keeps writers out. */
record OrderedScans(EntryTable table) {
  /** A scan stops adding entries at this size. */
  private static final int SCAN_BYTES = 4 << 20;

  /** As {@link Shard#scan}. */
  List<Entry> after(@Nullable HashedKey after, int wanted) {
    List<Entry> entries = new ArrayList<>();
    long bytes = 0;
    long position = after == null ? 0 : after.position();
    do {
      List<PositionedEntry> segment = new ArrayList<>();
      position = collectInOrder(position, after, segment);
      for (PositionedEntry placed : segment) {
        ScannedEntry found = placed.found();
        if (bytes >= SCAN_BYTES) {
          return entries;
        }
        byte[] value = requireNonNull(found.valueFrom(table::get));
        entries.add(new Entry(found.key(), value));
        bytes += value.length;
      }
    } while (position != 0 && entries.size() < wanted);
    return entries;
  }

  /** As {@link Shard#scanSegment}. */
  long segment(long position, BiPredicate<byte[], byte[]> taker) {
    List<PositionedEntry> segment = new ArrayList<>();
    long end = collectInOrder(position, HashedKey.firstAt(position), segment);
    boolean wantsMore = true;
    long last = position;
    for (PositionedEntry placed : segment) {
      if (!wantsMore && placed.position() != last) {
        return placed.position();
      }
      last = placed.position();
      wantsMore =
          taker.test(placed.found().key(), requireNonNull(placed.found().valueFrom(table::get)));
    }
    return end;
  }

  private long collectInOrder(
      long position, @Nullable HashedKey after, List<PositionedEntry> segment) {
    long end =
        table.visitSegment(
            position,
            any -> true,
            entry -> {
              HashedKey place = HashedKey.of(entry.key());
              if (after == null || place.compareTo(after) > 0) {
                segment.add(
                    new PositionedEntry(
                        place.position(), new ScannedEntry(place.bytes(), entry.smallValue())));
              }
            });
    PositionedEntry.sort(segment);
    return end;
  }
}
