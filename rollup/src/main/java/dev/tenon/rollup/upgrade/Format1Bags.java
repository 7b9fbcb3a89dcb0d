package dev.tenon.rollup.upgrade;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import java.util.function.BiConsumer;

/**
 * Rewrites the elements of a sorted bag, whose order and tree stay as they are.
 *
 * @param element reads one, to its end, and writes it in the present format
 */
record Format1Bags(BiConsumer<ByteReader, ByteWriter> element) {
  /** Converts a bag's root, which lies in its owner's entry. */
  void convertBag(ByteReader in, ByteWriter out) {
    long size = in.readVarint();
    out.writeVarint(size);
    if (size > 0) {
      long bytes = in.readVarint();
      ByteWriter root = new ByteWriter();
      int growthBytes = convertPage(in, root);
      out.writeVarint(Math.max(0, bytes + (size * growthBytes)));
      out.writeBytes(root.array(), 0, root.size());
    }
  }

  /** Returns by how many bytes its last element has grown. No join needs its bags' exact size. */
  int convertPage(ByteReader in, ByteWriter out) {
    int header = in.readCount();
    out.writeVarint(header);
    int growthBytes = 0;
    for (int cell = 0; cell < header / 2; cell++) {
      byte[] old = in.readSized();
      ByteWriter converted = new ByteWriter(old.length + 8);
      element.accept(new ByteReader(old), converted);
      out.writeSized(converted.toByteArray());
      out.writeVarint(in.readVarint());
      growthBytes = converted.size() - old.length;
    }
    return growthBytes;
  }
}
