package dev.tenon.rollup.data.value;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.stream.IntStream;

/**
 * How values are laid out in rows, keys and the log. The first byte says what follows, and so how
 * far to skip.
 *
 * <pre>
 * 00 absent   01 null   02 false   03 true
 * 04 float      f64              05 date      i32 days
 * 06 time       i64 µs           07 timestamp i64 µs
 * 08 interval   i32 months, i64 µs
 * 09 text       u32 size, UTF-8            0A bytes   u32 size, bytes
 * 0B array      u32 size, value...         0C object  u32 size, (varint size, name, value)...
 * 0D decimal    u32 size, i32 scale, big-endian unscaled value
 * 1n int        n bytes, n from 1 to 8
 * 2n decimal    i8 scale, n bytes of unscaled value
 * 80+n text     n bytes of UTF-8, n below 128
 * </pre>
 *
 * No value starts with a byte from 70 to 7F: operators use those to mark entries that are not rows.
 */
public final class Encoding {
  public static final int DIGITS_IN_ANY_LONG = 18;

  static final int ABSENT = 0x00;
  static final int NULL = 0x01;
  static final int FALSE = 0x02;
  static final int TRUE = 0x03;
  static final int FLOAT = 0x04;
  static final int DATE = 0x05;
  static final int TIME = 0x06;
  static final int TIMESTAMP = 0x07;
  static final int INTERVAL = 0x08;
  static final int TEXT = 0x09;
  public static final int BYTES = 0x0A;
  public static final int ARRAY = 0x0B;
  public static final int OBJECT = 0x0C;
  static final int BIG_DECIMAL = 0x0D;
  public static final int INT = 0x10;
  public static final int SMALL_DECIMAL = 0x20;
  public static final int SHORT_TEXT = 0x80;

  public static final int SIZED_HEADER_BYTES = 1 + Integer.BYTES;

  /** By tag, the size of the whole value; 0 where a u32 gives it. */
  private static final int[] SIZES = IntStream.range(0, 256).map(Encoding::sizeOf).toArray();

  private Encoding() {}

  private static int sizeOf(int tag) {
    if (tag >= SHORT_TEXT) {
      return 1 + tag - SHORT_TEXT;
    }
    if (tag >= INT) {
      return (tag >= SMALL_DECIMAL ? 2 : 1) + (tag & 0x0F);
    }
    return switch (tag) {
      case ABSENT, NULL, FALSE, TRUE -> 1;
      case DATE -> 1 + Integer.BYTES;
      case FLOAT, TIME, TIMESTAMP -> 1 + Long.BYTES;
      case INTERVAL -> 1 + Integer.BYTES + Long.BYTES;
      default -> 0;
    };
  }

  /** Where the value that starts at {@code position} ends. */
  public static int skip(byte[] array, int position) {
    int size = SIZES[array[position] & 0xFF];
    return position
        + (size != 0 ? size : SIZED_HEADER_BYTES + ByteReader.intAt(array, position + 1));
  }

  /** About how many bytes {@code value} takes, without writing it. */
  public static int estimateBytes(Value value) {
    if (value instanceof Span span) {
      return SIZED_HEADER_BYTES + span.byteCount();
    }
    return 1
        + Long.BYTES
        + (value instanceof DecimalValue exact && !exact.isSmall()
            ? exact.value().precision() / 2
            : 0);
  }

  public static Value read(ByteReader in) {
    return valueAt(in.array(), pass(in));
  }

  /** Moves past a value, and returns where it starts. */
  public static int pass(ByteReader in) {
    int start = in.position();
    in.skip(skip(in.array(), start) - start);
    return start;
  }

  public static boolean isAbsent(byte[] array, int position) {
    return array[position] == ABSENT;
  }

  public static boolean isText(byte[] array, int position) {
    return array[position] < 0 || array[position] == TEXT;
  }

  /** Whether two values have the same bytes. */
  public static boolean areSame(byte[] left, int leftStart, byte[] right, int rightStart) {
    int size = skip(left, leftStart) - leftStart;
    return size == skip(right, rightStart) - rightStart
        && Fields.sameBytes(left, leftStart, right, rightStart, size);
  }

  /** The value at {@code position}. It may be a view of {@code array}, which must never change. */
  public static Value valueAt(byte[] array, int position) {
    int tag = array[position] & 0xFF;
    int start = position + 1;
    if (tag >= SHORT_TEXT) {
      return new TextValue(array, start, start + tag - SHORT_TEXT);
    }
    if (tag >= SMALL_DECIMAL) {
      long unscaled = ByteReader.lowBytesAt(array, start + 1, tag - SMALL_DECIMAL);
      return new DecimalValue(unscaled, array[start]);
    }
    if (tag >= INT) {
      return new IntValue(ByteReader.lowBytesAt(array, start, tag - INT));
    }
    if (tag >= TEXT) {
      return sizedValue(tag, array, position + SIZED_HEADER_BYTES, skip(array, position));
    }
    return fixedValue(tag, array, start);
  }

  private static Value sizedValue(int tag, byte[] array, int start, int end) {
    return switch (tag) {
      case OBJECT -> new Document(array, start, end);
      case ARRAY -> new ArrayValue(array, start, end);
      case TEXT -> new TextValue(array, start, end);
      case BYTES -> new BytesValue(array, start, end);
      case BIG_DECIMAL -> {
        int digits = start + Integer.BYTES;
        BigInteger unscaled = new BigInteger(array, digits, end - digits);
        yield new DecimalValue(new BigDecimal(unscaled, ByteReader.intAt(array, start)));
      }
      default -> throw new IllegalStateException("no value has the tag " + tag);
    };
  }

  private static Value fixedValue(int tag, byte[] array, int start) {
    return switch (tag) {
      case ABSENT -> Missing.ABSENT;
      case NULL -> Missing.NULL;
      case FALSE -> BooleanValue.FALSE;
      case TRUE -> BooleanValue.TRUE;
      case FLOAT -> new FloatValue(Double.longBitsToDouble(ByteReader.longAt(array, start)));
      case DATE -> new DateValue(ByteReader.intAt(array, start));
      case TIME -> new TimeValue(ByteReader.longAt(array, start));
      case TIMESTAMP -> new TimestampValue(ByteReader.longAt(array, start));
      default ->
          new IntervalValue(
              ByteReader.intAt(array, start), ByteReader.longAt(array, start + Integer.BYTES));
    };
  }

  /** For loops over values of many kinds, where each {@link Value#writeTo} is a slow call. */
  public static void write(Value value, ByteWriter out) {
    if (value instanceof TextValue text) {
      writeText(out, text.array, text.start, text.end);
    } else if (value instanceof IntValue integer) {
      writeInt(out, integer.value());
    } else if (value == Missing.ABSENT) {
      out.writeByte(ABSENT);
    } else if (value instanceof DecimalValue decimal) {
      decimal.writeTo(out);
    } else {
      value.writeTo(out);
    }
  }

  static byte[] bytesOf(IntValue integer) {
    byte[] bytes = new byte[1 + significantBytes(integer.value())];
    bytes[0] = (byte) (INT + bytes.length - 1);
    for (int i = 1; i < bytes.length; i++) {
      bytes[i] = (byte) (integer.value() >> (Byte.SIZE * (i - 1)));
    }
    return bytes;
  }

  /** With no room to spare. */
  static byte[] bytesOf(TextValue text) {
    int length = text.byteCount();
    ByteWriter out = new ByteWriter((length < SHORT_TEXT ? 1 : SIZED_HEADER_BYTES) + length);
    writeText(out, text.array, text.start, text.end);
    return out.array();
  }

  /** Writes the value at {@code position} as it is. */
  public static void copy(byte[] array, int position, ByteWriter out) {
    out.writeBytes(array, position, skip(array, position) - position);
  }

  public static void writeInt(ByteWriter out, long value) {
    int count = significantBytes(value);
    writeWithHeader(out, INT + count, 1, value, count);
  }

  /** {@code scale} must fit in a byte. */
  public static void writeSmallDecimal(ByteWriter out, long unscaled, int scale) {
    int count = significantBytes(unscaled);
    int header = (scale & 0xFF) << Byte.SIZE | (SMALL_DECIMAL + count);
    writeWithHeader(out, header, 2, unscaled, count);
  }

  private static void writeWithHeader(
      ByteWriter out, int header, int headerBytes, long value, int valueBytes) {
    if (headerBytes + valueBytes <= Long.BYTES) {
      out.writeLowBytes(value << (Byte.SIZE * headerBytes) | header, headerBytes + valueBytes);
    } else {
      out.writeLowBytes(header, headerBytes);
      out.writeLowBytes(value, valueBytes);
    }
  }

  public static void writeText(ByteWriter out, byte[] utf8, int start, int end) {
    int length = end - start;
    if (length < SHORT_TEXT) {
      out.writeByte(SHORT_TEXT + length);
    } else {
      out.writeByte(TEXT);
      out.writeInt(length);
    }
    out.writeBytes(utf8, start, length);
  }

  /** Starts a value whose size is not known yet, and returns what {@link #close} needs. */
  public static int open(ByteWriter out, int tag) {
    out.writeLowBytes(tag, SIZED_HEADER_BYTES);
    return out.size() - SIZED_HEADER_BYTES;
  }

  public static void close(ByteWriter out, int start) {
    out.setInt(start + 1, out.size() - start - SIZED_HEADER_BYTES);
  }

  /** Starts text whose size is not known yet, and returns what {@link #closeText} needs. */
  public static int openText(ByteWriter out) {
    out.writeByte(SHORT_TEXT);
    return out.size() - 1;
  }

  public static void closeText(ByteWriter out, int start) {
    int length = out.size() - start - 1;
    if (length < SHORT_TEXT) {
      out.array()[start] = (byte) (SHORT_TEXT + length);
    } else {
      out.insertRoom(start + 1, Integer.BYTES);
      out.array()[start] = TEXT;
      close(out, start);
    }
  }

  private static int significantBytes(long value) {
    return (Long.SIZE - Long.numberOfLeadingZeros(value ^ (value >> 63))) / Byte.SIZE + 1;
  }
}
