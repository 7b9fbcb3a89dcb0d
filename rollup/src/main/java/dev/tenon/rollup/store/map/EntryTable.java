package dev.tenon.rollup.store.map;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One shard's entries, each stamped with the commit that carries its latest change. Chronicle Map
 * cannot hold an entry larger than a segment, so a large value lies in pieces in a second map:
 *
 * <pre>
 * heads    key              -> stamp * 2     | value
 *          key              -> stamp * 2 + 1 | first piece u64 | length u32
 * pieces   piece number u64 -> 0             | up to 16 KiB of the value
 * </pre>
 *
 * One thread writes at a time. Meanwhile others may only {@link #peek}.
 */
public final class EntryTable {
  public static final int MAX_KEY_BYTES = 16 << 10;
  public static final int MAX_VALUE_BYTES = 64 << 20;

  /** The stamp of a key that has no entry. */
  public static final long ABSENT = -1;

  static final int PIECE_BYTES = 16 << 10;
  private static final long IN_PIECES = 1;

  private final GrowingMap heads;
  private final GrowingMap pieces;
  private long nextPiece;

  /** An entry that is being visited. It is valid only during that call. */
  public final class Visited {
    private final EntryView head;
    private final @Nullable Pieces split;

    private Visited(EntryView head) {
      this.head = head;
      split = Pieces.of(head);
    }

    public byte[] key() {
      return head.key();
    }

    /** Null if it lies in pieces, for {@link #get} to fetch afterwards. */
    public byte @Nullable [] smallValue() {
      return split == null ? head.value() : null;
    }

    public int valueLength() {
      return split == null ? head.valueLength() : split.length();
    }

    public void writeValueTo(ByteWriter out) {
      int length = valueLength();
      byte[] target = out.arrayWithRoom(length);
      if (split == null) {
        head.copyValueTo(target, out.size());
      } else {
        join(split, target, out.size());
      }
      out.truncate(out.size() + length);
    }
  }

  private record Pieces(long first, int length) {
    static @Nullable Pieces of(@Nullable EntryView head) {
      if (head == null || (head.tag() & IN_PIECES) == 0) {
        return null;
      }
      ByteReader reader = new ByteReader(head.value());
      return new Pieces(reader.readLong(), reader.readInt());
    }

    byte[] keyAt(int offset) {
      return ByteBuffer.allocate(Long.BYTES).putLong(first + offset / PIECE_BYTES).array();
    }
  }

  /**
   * @param stagger from 0 to 1, and different for tables that fill together, so they grow in turn
   * @param exclusion keeps readers out; reentrant
   */
  public EntryTable(MapFactory factory, double stagger, Lock exclusion) {
    heads = new GrowingMap(factory, stagger, exclusion);
    pieces = new GrowingMap(factory, stagger, exclusion);
  }

  public byte @Nullable [] get(byte[] key) {
    return valueOf(heads.find(HashedKey.of(key)));
  }

  /**
   * A {@link #get} that may run beside the writer.
   *
   * @param getLarge is asked for a value in pieces, and must keep the writer out
   */
  public byte @Nullable [] peek(byte[] key, Supplier<byte @Nullable []> getLarge) {
    EntryValue head = heads.peek(HashedKey.of(key));
    if (head == null) {
      return null;
    }
    return (head.tag() & IN_PIECES) == 0 ? head.source() : getLarge.get();
  }

  /**
   * The writer's {@link #get}. It remembers the entry, so a write of that key need not search
   * again.
   */
  public byte @Nullable [] getToWrite(byte[] key) {
    return valueOf(heads.seek(key));
  }

  /**
   * Returns the stamp that the entry had.
   *
   * @param spareBytes by how much the value is likely to grow
   */
  public long put(byte[] key, long stamp, byte[] source, int offset, int length, int spareBytes) {
    requireAtMost("key", key.length, MAX_KEY_BYTES);
    requireAtMost("value", length, MAX_VALUE_BYTES);
    EntryView former = heads.seek(key);
    long stampBefore = former == null ? ABSENT : former.tag() >>> 1;
    Pieces replaced = Pieces.of(former);
    if (length <= PIECE_BYTES) {
      heads.put(
          key,
          new EntryValue(
              stamp << 1, source, offset, length, Math.min(spareBytes, PIECE_BYTES - length)));
    } else {
      ByteWriter head = split(source, offset, length);
      heads.put(key, new EntryValue(stamp << 1 | IN_PIECES, head.toByteArray()));
    }
    discard(replaced);
    return stampBefore;
  }

  /** Returns the stamp that the entry had. */
  public long remove(byte[] key) {
    EntryView former = heads.seek(key);
    if (former == null) {
      return ABSENT;
    }
    long stampBefore = former.tag() >>> 1;
    Pieces removed = Pieces.of(former);
    heads.remove(key);
    discard(removed);
    return stampBefore;
  }

  public void prefetch(long[] hashes) {
    heads.prefetch(hashes);
  }

  /** As {@link GrowingMap#prefetchEach}. There must be at least one. */
  public static void prefetchEach(EntryTable[] tables, long[] hashes, int entryBytes) {
    GrowingMap[] owners = new GrowingMap[tables.length];
    Arrays.setAll(owners, i -> tables[i].heads);
    GrowingMap.prefetchEach(owners, hashes, entryBytes);
  }

  /**
   * Visits, in no order, the entries with certain stamps in the segment that covers a {@link
   * HashedKey#position}. Returns where the next segment starts, which is 0 after the last.
   */
  public long visitSegment(long position, LongPredicate stamps, Consumer<Visited> visitor) {
    return heads.visitSegment(
        position,
        entry -> {
          if (stamps.test(entry.tag() >>> 1)) {
            visitor.accept(new Visited(entry));
          }
        });
  }

  /** For the writer: gives back the spare memory of the segment that covers a position. */
  public void trimSegment(long position) {
    heads.trimSegment(position);
  }

  /** Visits the key's entry, if it has one with such a stamp. */
  public void visit(HashedKey key, LongPredicate stamps, Consumer<Visited> visitor) {
    EntryView entry = heads.find(key);
    if (entry != null && stamps.test(entry.tag() >>> 1)) {
      visitor.accept(new Visited(entry));
    }
  }

  public boolean has(HashedKey key) {
    return heads.find(key) != null;
  }

  /**
   * @param entriesToCome about how many new ones are on their way
   */
  public void growIfFull(LongSupplier entriesToCome) {
    heads.growIfFull(entriesToCome);
    pieces.growIfFull(() -> 0);
  }

  public void shrinkIfMostlyEmpty() {
    heads.shrinkIfMostlyEmpty();
    pieces.shrinkIfMostlyEmpty();
  }

  /** Gives back the memory of what it held once, if it now holds less than that share of it. */
  public void shrinkIfBelow(double shareOfPeak) {
    heads.shrinkIfBelow(shareOfPeak);
    pieces.shrinkIfBelow(shareOfPeak);
  }

  /** The bytes that it has held and no longer does, whose memory is still in use. */
  public long vacatedBytes() {
    return heads.peakBytes() + pieces.peakBytes() - bytes();
  }

  public boolean isMoving() {
    return heads.isMoving() || pieces.isMoving();
  }

  /** Moves a segment to a map of another size, and returns whether it could. */
  public boolean moveSome() {
    return heads.moveSome() || pieces.moveSome();
  }

  /** Makes room at once for what {@link #load} once reported. */
  public void reserve(MapSize expected) {
    heads.reserve(expected);
  }

  /** Makes room for large values of so many bytes. */
  public void makeRoomForLargeValues(long bytes) {
    pieces.makeRoomFor(new MapSize(bytes / PIECE_BYTES, bytes));
  }

  /** The entries, and their bytes apart from values in pieces. */
  public MapSize load() {
    return heads.load();
  }

  public long bytes() {
    return heads.load().bytes() + pieces.load().bytes();
  }

  public long residentBytes() {
    return heads.residentBytes() + pieces.residentBytes();
  }

  public void clear() {
    heads.clear();
    pieces.clear();
  }

  private byte @Nullable [] valueOf(@Nullable EntryView head) {
    if (head == null) {
      return null;
    }
    Pieces split = Pieces.of(head);
    return split == null ? head.value() : join(split);
  }

  private ByteWriter split(byte[] source, int start, int length) {
    Pieces split = new Pieces(nextPiece, length);
    for (int offset = 0; offset < length; offset += PIECE_BYTES) {
      nextPiece++;
      pieces.put(
          split.keyAt(offset),
          new EntryValue(0, source, start + offset, Math.min(PIECE_BYTES, length - offset), 0));
    }
    ByteWriter head = new ByteWriter();
    head.writeLong(split.first());
    head.writeInt(length);
    return head;
  }

  private byte[] join(Pieces split) {
    byte[] value = new byte[split.length()];
    join(split, value, 0);
    return value;
  }

  private void join(Pieces split, byte[] target, int start) {
    for (int offset = 0; offset < split.length(); offset += PIECE_BYTES) {
      requireNonNull(pieces.find(HashedKey.of(split.keyAt(offset))))
          .copyValueTo(target, start + offset);
    }
  }

  private void discard(@Nullable Pieces split) {
    for (int offset = 0; split != null && offset < split.length(); offset += PIECE_BYTES) {
      pieces.remove(split.keyAt(offset));
    }
  }

  private static void requireAtMost(String what, int bytes, int limit) {
    if (bytes > limit) {
      throw new TenonException(
          ErrorCode.LIMIT_EXCEEDED,
          "A stored %s of %d bytes is over the limit of %d. Keep less under one key."
              .formatted(what, bytes, limit));
    }
  }
}
