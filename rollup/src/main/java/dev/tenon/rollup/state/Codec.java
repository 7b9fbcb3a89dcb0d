package dev.tenon.rollup.state;

import dev.tenon.rollup.bytes.ByteReader;
import dev.tenon.rollup.bytes.ByteWriter;

/** How one kind of element is stored. */
public interface Codec<E> {
  void write(E element, ByteWriter out);

  E read(ByteReader in);
}
