package dev.tenon.rollup.store.log;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.store.map.HashedKey;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A block's records without their values, and with a fingerprint in place of each key.
 *
 * <pre>
 * SHARD    1 | varints space, shard, entries, bytes | count u32 | a u32 for each put or delete
 * DROP     4 | varint space
 * COMMIT   5 | varints commit, previous commit
 * end      0
 * </pre>
 */
final class BlockSummary {
  private static final int END = 0;

  interface Visitor {
    void shard(long space, int index, long entries, long bytes, int[] fingerprints);

    void drop(long space);

    void commit(long number, long previous);
  }

  private BlockSummary() {}

  static int fingerprint(byte[] array, int keyAt, int keyBytes) {
    return (int) HashedKey.hashOf(array, keyAt, keyBytes);
  }

  /** Returns false if the records are malformed. */
  static boolean write(byte[] records, int start, int end, ByteWriter out) {
    boolean isWellFormed = Blocks.decode(records, start, end, new Writer(out));
    out.writeByte(END);
    return isWellFormed;
  }

  static void read(ByteReader in, Visitor visitor) {
    for (int kind = in.readByte(); kind != END; kind = in.readByte()) {
      switch (kind) {
        case Blocks.SHARD ->
            visitor.shard(
                in.readVarint(), in.readCount(), in.readVarint(), in.readVarint(), readInts(in));
        case Blocks.DROP -> visitor.drop(in.readVarint());
        default -> visitor.commit(in.readVarint(), in.readVarint());
      }
    }
  }

  private static int[] readInts(ByteReader in) {
    int[] ints = new int[in.readInt()];
    ByteBuffer.wrap(in.array(), in.position(), in.remaining())
        .order(ByteOrder.LITTLE_ENDIAN)
        .asIntBuffer()
        .get(ints);
    in.skip(ints.length * Integer.BYTES);
    return ints;
  }

  private static final class Writer implements RecordVisitor {
    private final ByteWriter out;
    private int countAt;
    private int count;

    Writer(ByteWriter out) {
      this.out = out;
    }

    @Override
    public void shard(long space, int index, long entries, long bytes) {
      out.writeByte(Blocks.SHARD);
      out.writeVarint(space);
      out.writeVarint(index);
      out.writeVarint(entries);
      out.writeVarint(bytes);
      countAt = out.size();
      count = 0;
      out.writeInt(count);
    }

    @Override
    public void put(byte[] records, int keyAt, int keyBytes, int valueAt, int valueBytes) {
      addKey(records, keyAt, keyBytes);
    }

    @Override
    public void delete(byte[] records, int keyAt, int keyBytes) {
      addKey(records, keyAt, keyBytes);
    }

    private void addKey(byte[] records, int keyAt, int keyBytes) {
      out.writeInt(fingerprint(records, keyAt, keyBytes));
      out.setInt(countAt, ++count);
    }

    @Override
    public void drop(long space) {
      out.writeByte(Blocks.DROP);
      out.writeVarint(space);
    }

    @Override
    public void commit(long number, long previous) {
      out.writeByte(Blocks.COMMIT);
      out.writeVarint(number);
      out.writeVarint(previous);
    }
  }
}
