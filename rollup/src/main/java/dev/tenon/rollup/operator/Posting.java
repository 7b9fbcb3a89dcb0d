package dev.tenon.rollup.operator;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.DateValue;
import dev.tenon.rollup.data.value.EncodedOrder;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.NumberValue;
import dev.tenon.rollup.data.value.Span;
import dev.tenon.rollup.data.value.TimestampValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.data.value.ValueOrder;
import dev.tenon.rollup.state.Codec;
import dev.tenon.rollup.state.StoredOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One row in an index, as a view of bytes.
 *
 * <pre>
 * term | to the end: the row's key
 * </pre>
 */
final class Posting {
  static final StoredOrder<Posting> ORDER =
      new StoredOrder<>() {
        @Override
        public int compare(Posting one, Posting other) {
          return compareLeading(one.array, one.start, one.end, other);
        }

        @Override
        public int compareLeading(byte[] array, int start, int end, Posting probe) {
          int order = EncodedOrder.compare(array, start, probe.array, probe.start);
          if (order == EncodedOrder.UNDECIDED) {
            order = ValueOrder.compare(Encoding.valueAt(array, start), probe.term());
          }
          return order != 0
              ? order
              : Arrays.compareUnsigned(
                  array,
                  Encoding.skip(array, start),
                  end,
                  probe.array,
                  probe.keyStart(),
                  probe.end);
        }
      };

  static final Codec<Posting> CODEC =
      new Codec<>() {
        @Override
        public void write(Posting posting, ByteWriter out) {
          out.writeBytes(posting.array, posting.start, posting.end - posting.start);
        }

        @Override
        public Posting read(ByteReader in) {
          return new Posting(in.array(), in.position(), in.position() + in.remaining());
        }
      };

  private final byte[] array;
  private final int start;
  private final int end;

  private Posting(byte[] array, int start, int end) {
    this.array = array;
    this.start = start;
    this.end = end;
  }

  /** Appends it to {@code out}, which must not be overwritten while the posting is in use. */
  static Posting of(Value term, ArrayValue rowKey, ByteWriter out) {
    int start = out.size();
    Encoding.write(term, out);
    out.writeBytes(rowKey.array(), rowKey.start(), rowKey.byteCount());
    return new Posting(out.array(), start, out.size());
  }

  Value term() {
    return Encoding.valueAt(array, start);
  }

  Key rowKey() {
    return Key.ofBytes(Arrays.copyOfRange(array, keyStart(), end));
  }

  private int keyStart() {
    return Encoding.skip(array, start);
  }

  boolean isSameAs(Posting other) {
    return Arrays.equals(array, start, end, other.array, other.start, other.end);
  }

  /**
   * The postings in order, if their terms are of one kind, and otherwise nearly so. It sorts longs
   * that hold a term's leading bits and the posting's place, and compares only those that tie.
   */
  static List<Posting> roughlySorted(List<Posting> postings) {
    long[] places = new long[postings.size()];
    long least = Long.MAX_VALUE;
    long most = Long.MIN_VALUE;
    for (int i = 0; i < places.length; i++) {
      places[i] = leadingBits(postings.get(i).term());
      least = Math.min(least, places[i]);
      most = Math.max(most, places[i]);
    }
    int placeBits = Integer.SIZE - Integer.numberOfLeadingZeros(places.length);
    int droppedBits = Math.max(0, placeBits + 1 - Long.numberOfLeadingZeros(most - least));
    for (int i = 0; i < places.length; i++) {
      places[i] = (places[i] - least) >>> droppedBits << placeBits | i;
    }
    Arrays.sort(places);
    List<Posting> sorted = new ArrayList<>(places.length);
    for (int i = 0, firstTied = 0; i < places.length; i++) {
      sorted.add(postings.get((int) (places[i] & ~(-1L << placeBits))));
      if (i + 1 == places.length || (places[i] ^ places[i + 1]) >>> placeBits != 0) {
        if (i > firstTied) {
          sorted.subList(firstTied, i + 1).sort(ORDER);
        }
        firstTied = i + 1;
      }
    }
    return sorted;
  }

  /** A number that is no smaller for a greater term of the same kind. */
  private static long leadingBits(Value term) {
    if (term instanceof NumberValue number) {
      long bits = Double.doubleToLongBits(number.toDouble() + 0.0);
      return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    } else if (term instanceof Span text && !text.isEmpty()) {
      int count = Math.min(Long.BYTES, text.byteCount());
      long bytes = Long.reverseBytes(ByteReader.lowBytesAt(text.array(), text.start(), count));
      return (bytes & (-1L << (Long.SIZE - Byte.SIZE * count))) ^ Long.MIN_VALUE;
    } else if (term instanceof TimestampValue time) {
      return time.epochMicros();
    }
    return term instanceof DateValue date ? date.epochDays() : Long.MIN_VALUE;
  }
}
