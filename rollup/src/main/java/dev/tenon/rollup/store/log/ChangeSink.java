package dev.tenon.rollup.store.log;

import dev.tenon.rollup.data.bytes.ByteWriter;
import java.util.function.Consumer;

/** Takes changes that are to be stored, in order. */
public interface ChangeSink {

  /** Names the shard of the puts and deletes that follow, and about how much it holds in all. */
  void shard(long space, int index, long entries, long bytes);

  void put(byte[] key, byte[] value);

  /** Lets an implementation write the value straight to its buffer, without a copy. */
  default void put(byte[] key, Consumer<ByteWriter> value) {
    ByteWriter out = new ByteWriter();
    value.accept(out);
    put(key, out.toByteArray());
  }

  void delete(byte[] key);

  void drop(long space);
}
