package dev.tenon.rollup.store.map;

import dev.tenon.rollup.bytes.ByteReader;
import net.openhft.chronicle.algo.hashing.LongHashFunction;
import net.openhft.chronicle.bytes.BytesStore;
import net.openhft.chronicle.bytes.RandomDataInput;
import net.openhft.chronicle.bytes.RandomDataOutput;
import net.openhft.chronicle.hash.AbstractData;
import org.jspecify.annotations.Nullable;

/** Hands arrays to Chronicle Map as they are, where its own marshalling would wrap or copy them. */
abstract sealed class ChronicleData extends AbstractData<byte[]> {
  @Override
  public final RandomDataInput bytes() {
    return BytesStore.wrap(get());
  }

  @Override
  public final long offset() {
    return 0;
  }

  @Override
  public final byte[] getUsing(byte @Nullable [] using) {
    return get();
  }

  static final class OfKey extends ChronicleData {
    private final HashedKey key;

    OfKey(HashedKey key) {
      this.key = key;
    }

    @Override
    public long size() {
      return key.bytes().length;
    }

    @Override
    public byte[] get() {
      return key.bytes();
    }

    @Override
    public long hash(LongHashFunction function) {
      return key.hash();
    }

    @Override
    public boolean equivalent(RandomDataInput source, long sourceOffset) {
      byte[] bytes = key.bytes();
      int at = 0;
      for (; at + Long.BYTES <= bytes.length; at += Long.BYTES) {
        if (source.readLong(sourceOffset + at) != ByteReader.longAt(bytes, at)) {
          return false;
        }
      }
      for (; at < bytes.length; at++) {
        if (source.readByte(sourceOffset + at) != bytes[at]) {
          return false;
        }
      }
      return true;
    }

    @Override
    @SuppressWarnings("rawtypes") // As Chronicle declares it.
    public void writeTo(RandomDataOutput target, long targetOffset) {
      target.write(targetOffset, key.bytes(), 0, key.bytes().length);
    }
  }

  /** An eight-byte tag, then the value. */
  static final class OfValue extends ChronicleData {
    private final long tag;
    private final byte[] source;
    private final int start;
    private final int length;

    OfValue(long tag, byte[] source, int start, int length) {
      this.tag = tag;
      this.source = source;
      this.start = start;
      this.length = length;
    }

    @Override
    public long size() {
      return (long) Long.BYTES + length;
    }

    @Override
    public byte[] get() {
      byte[] whole = new byte[Long.BYTES + length];
      writeTo(BytesStore.wrap(whole), 0);
      return whole;
    }

    @Override
    @SuppressWarnings("rawtypes") // As Chronicle declares it.
    public void writeTo(RandomDataOutput target, long targetOffset) {
      target.writeLong(targetOffset, tag);
      target.write(targetOffset + Long.BYTES, source, start, length);
    }
  }
}
