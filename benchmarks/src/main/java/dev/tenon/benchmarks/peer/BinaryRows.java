package dev.tenon.benchmarks.peer;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.benchmarks.workload.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Rows for speed: no tree, no names, and values copied as the bytes they came in. A row is a run of
 * these, in the order of their slots:
 *
 * <pre>
 * | slot: 1 | ts: 8 | length: 2 | the value's JSON text: length |
 * </pre>
 */
final class BinaryRows implements RowCodec {
  private static final int TS_OFFSET = 1;
  private static final int LENGTH_OFFSET = 9;
  private static final int HEADER_BYTES = 11;
  private static final byte[] EMPTY = {};

  private final ThreadLocal<byte[]> scratch = ThreadLocal.withInitial(() -> EMPTY);

  @Override
  public byte[] empty() {
    return EMPTY;
  }

  @Override
  public byte[] merge(byte[] row, byte[] document) {
    Fields update = Fields.of(document);
    ByteBuffer old = ByteBuffer.wrap(row);
    byte[] space = scratchOf(row.length + document.length + Fields.NAMES.size() * HEADER_BYTES);
    ByteBuffer merged = ByteBuffer.wrap(space);
    int at = 0;
    for (int slot = 0; slot < Fields.NAMES.size(); slot++) {
      boolean stored = at < row.length && row[at] == slot;
      int storedBytes = stored ? HEADER_BYTES + old.getChar(at + LENGTH_OFFSET) : 0;
      if (update.has(slot) && (!stored || update.ts() >= old.getLong(at + TS_OFFSET))) {
        merged.put((byte) slot).putLong(update.ts()).putChar((char) update.length(slot));
        merged.put(document, update.start(slot), update.length(slot));
      } else if (stored) {
        merged.put(row, at, storedBytes);
      }
      at += storedBytes;
    }
    return Arrays.copyOf(space, merged.position());
  }

  @Override
  public ObjectNode fields(byte[] row) {
    ObjectNode fields = Json.object();
    try {
      for (int at = 0; at < row.length; ) {
        int length = ByteBuffer.wrap(row).getChar(at + LENGTH_OFFSET);
        fields.set(Fields.NAMES.get(row[at]), Json.MAPPER.readTree(row, at + HEADER_BYTES, length));
        at += HEADER_BYTES + length;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return fields;
  }

  private byte[] scratchOf(int bytes) {
    byte[] space = scratch.get();
    if (space.length < bytes) {
      space = new byte[2 * bytes];
      scratch.set(space);
    }
    return space;
  }
}
