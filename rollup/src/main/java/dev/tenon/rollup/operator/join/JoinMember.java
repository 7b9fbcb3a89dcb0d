package dev.tenon.rollup.operator.join;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.data.value.ValueOrder;
import dev.tenon.rollup.state.Codec;
import dev.tenon.rollup.state.StoredOrder;
import java.util.Arrays;
import java.util.Comparator;

/**
 * A row that is stored under its join key.
 *
 * <pre>
 * origin | varint 4 × width, plus 2 if the time is in ms, plus 1 if the counts follow
 *        | varints copies and partners, unless they are 1 and 0 | zigzag event time | each value
 * </pre>
 *
 * A joined row carries its inputs' origins as bytes, so those have short forms: {@code 70} for the
 * member's own, and {@code 71 | byte size | bytes} for any others of up to 255.
 *
 * @param partners how many rows it is paired with; counted only where the key alone does not tell
 */
public record JoinMember(Tuple row, long copies, long partners) {
  private static final int HAS_COUNTS = 1;
  private static final int IN_MILLIS = 2;
  private static final int FLAG_BITS = 2;
  private static final int OWN_ORIGIN = 0x70;
  private static final int SHORT_BYTES = 0x71;
  private static final int MOST_SHORT_BYTES = 255;
  private static final long MICROS_PER_MILLI = 1_000;

  static final Codec<JoinMember> CODEC =
      new Codec<>() {
        @Override
        public void write(JoinMember member, ByteWriter out) {
          member.writeTo(out);
        }

        @Override
        public JoinMember read(ByteReader in) {
          return JoinMember.read(in);
        }
      };

  /** Members tie when their rows are equal. */
  static final StoredOrder<JoinMember> BY_ROW =
      new StoredOrder<>() {
        @Override
        public int compare(JoinMember one, JoinMember other) {
          int order = one.row.origin().compareTo(other.row.origin());
          for (int slot = 0; order == 0 && slot < one.row.width(); slot++) {
            order = ValueOrder.compareStrictly(one.row.get(slot), other.row.get(slot));
          }
          return order != 0
              ? order
              : Long.compare(one.row.eventTimeMicros(), other.row.eventTimeMicros());
        }

        @Override
        public int compareLeading(byte[] array, int start, int end, JoinMember probe) {
          return Origin.read(new ByteReader(array, start, end)).compareTo(probe.row.origin());
        }
      };

  public void writeTo(ByteWriter out) {
    int originStart = out.size();
    row.origin().writeTo(out);
    int originEnd = out.size();
    boolean hasCounts = copies != 1 || partners != 0;
    boolean isInMillis = row.eventTimeMicros() % MICROS_PER_MILLI == 0;
    out.writeVarint(
        (long) row.width() << FLAG_BITS
            | (isInMillis ? IN_MILLIS : 0)
            | (hasCounts ? HAS_COUNTS : 0));
    if (hasCounts) {
      out.writeVarint(copies);
      out.writeVarint(partners);
    }
    out.writeSignedVarint(
        isInMillis ? row.eventTimeMicros() / MICROS_PER_MILLI : row.eventTimeMicros());
    for (Value value : row.values()) {
      if (!(value instanceof BytesValue bytes) || bytes.byteCount() > MOST_SHORT_BYTES) {
        value.writeTo(out);
      } else if (Arrays.equals(
          bytes.array(), bytes.start(), bytes.end(), out.array(), originStart, originEnd)) {
        out.writeByte(OWN_ORIGIN);
      } else {
        out.writeByte(SHORT_BYTES);
        out.writeByte(bytes.byteCount());
        out.writeBytes(bytes.array(), bytes.start(), bytes.byteCount());
      }
    }
  }

  private static JoinMember read(ByteReader in) {
    int originStart = in.position();
    Origin origin = Origin.read(in);
    int originEnd = in.position();
    int head = in.readCount();
    long copies = (head & HAS_COUNTS) == 0 ? 1 : in.readVarint();
    long partners = (head & HAS_COUNTS) == 0 ? 0 : in.readVarint();
    long timeMicros = in.readSignedVarint() * ((head & IN_MILLIS) == 0 ? 1 : MICROS_PER_MILLI);
    Value[] values = new Value[head >> FLAG_BITS];
    for (int slot = 0; slot < values.length; slot++) {
      int tag = in.array()[in.position()];
      if (tag == OWN_ORIGIN) {
        in.skip(1);
        values[slot] = new BytesValue(in.array(), originStart, originEnd);
      } else if (tag == SHORT_BYTES) {
        in.skip(1);
        int size = in.readByte();
        values[slot] = new BytesValue(in.array(), in.position(), in.position() + size);
        in.skip(size);
      } else {
        values[slot] = Encoding.read(in);
      }
    }
    return new JoinMember(new Tuple(values, origin, timeMicros, null), copies, partners);
  }

  /** Members tie when their last {@code keyWidth} columns are equal. */
  static Comparator<JoinMember> byPrimaryKey(int keyWidth) {
    return (one, other) -> {
      int order = 0;
      for (int slot = one.row.width() - keyWidth; order == 0 && slot < one.row.width(); slot++) {
        order = ValueOrder.compare(one.row.get(slot), other.row.get(slot));
      }
      return order;
    };
  }
}
