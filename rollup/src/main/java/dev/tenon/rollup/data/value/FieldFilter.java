package dev.tenon.rollup.data.value;

import dev.tenon.rollup.data.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/** Takes some packed fields out. It copies nothing while those that stay are all in a row. */
public final class FieldFilter {
  private final BytesValue packed;

  /** The first unbroken run of fields that stay, and all of them once there is a second. */
  private int runStart;

  private int runEnd;
  private @Nullable ByteWriter copy;
  private int undecided;

  public FieldFilter(BytesValue packed) {
    this.packed = packed;
    undecided = packed.start;
  }

  /** Fields must be dropped in their order. */
  public void drop(PackedFields field) {
    drop(field.fieldStart, field.fieldEnd);
  }

  void drop(int start, int end) {
    keepUpTo(start);
    undecided = end;
  }

  /** The fields that were not dropped. */
  public BytesValue rest() {
    if (undecided == packed.start) {
      return packed;
    }
    keepUpTo(packed.end);
    return copy == null
        ? new BytesValue(packed.array, runStart, runEnd)
        : new BytesValue(copy.array(), 0, copy.size());
  }

  private void keepUpTo(int end) {
    if (end == undecided) {
      return;
    }
    if (runStart == runEnd) {
      runStart = undecided;
      runEnd = end;
      return;
    }
    if (copy == null) {
      copy = new ByteWriter(packed.byteCount());
      copy.writeBytes(packed.array, runStart, runEnd - runStart);
    }
    copy.writeBytes(packed.array, undecided, end - undecided);
  }
}
