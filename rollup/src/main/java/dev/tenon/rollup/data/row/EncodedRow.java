package dev.tenon.rollup.data.row;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A computed row whose values lie encoded in one array, so that another core finds them in a few
 * cache lines and merges them as they are. Reading a slot walks those before it.
 *
 * @param array holds the values from 0 to {@code end}, and never changes
 */
@SuppressWarnings("ArrayRecordComponent") // It has an equals of its own.
public record EncodedRow(
    byte[] array,
    int end,
    int width,
    Origin origin,
    long eventTimeMicros,
    @Nullable DocumentRow cause)
    implements Row {

  /** The {@code width} values in {@code out}, which were computed from {@code source}. */
  public static EncodedRow from(Row source, ByteWriter out, int width) {
    return new EncodedRow(
        out.array(), out.size(), width, source.origin(), source.eventTimeMicros(), source.cause());
  }

  public static EncodedRow of(Row row) {
    if (row instanceof EncodedRow encoded) {
      return encoded;
    }
    ByteWriter out = new ByteWriter();
    for (int slot = 0; slot < row.width(); slot++) {
      row.get(slot).writeTo(out);
    }
    return from(row, out, row.width());
  }

  @Override
  public Value get(int slot) {
    int position = 0;
    for (int passed = 0; passed < slot; passed++) {
      position = Encoding.skip(array, position);
    }
    return Encoding.valueAt(array, position);
  }

  public void writeValues(ByteWriter out) {
    out.writeBytes(array, 0, end);
  }

  @Override
  public long estimateBytes() {
    return end;
  }

  /** The cause is only for messages, so it does not count. */
  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof EncodedRow other
        && eventTimeMicros == other.eventTimeMicros
        && origin.equals(other.origin)
        && Arrays.equals(array, 0, end, other.array, 0, other.end);
  }

  @Override
  public int hashCode() {
    return end * 31 + origin.hashCode();
  }
}
