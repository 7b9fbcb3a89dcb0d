package dev.tenon.rollup.data.json;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.BooleanValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.FloatValue;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.NumberValue;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import java.util.HexFormat;
import java.util.stream.LongStream;

/** Writes values as compact JSON. Kinds that JSON lacks, and NaN and infinities, become text. */
public final class JsonWriter {
  private static final int SHORT_DECIMAL_PLACES = 8;
  private static final long SHORT_DECIMAL_UNIT = 100_000_000;
  static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> 10 * power).limit(Encoding.DIGITS_IN_ANY_LONG + 1).toArray();

  private JsonWriter() {}

  public static void write(Value value, ByteWriter out) {
    if (value instanceof TextValue text) {
      writeText(text.array(), text.start(), text.end(), out);
    } else if (value instanceof IntValue integer) {
      out.writeDigits(integer.value());
    } else if (value instanceof FloatValue number && isShortDecimal(number.value())) {
      writeShortDecimal(number.value(), out);
    } else if (value instanceof NumberValue number && number.isFinite()) {
      out.writeAscii(number.toString());
    } else if (value instanceof Document document) {
      writeObject(document, out);
    } else if (value instanceof ArrayValue array) {
      writeArray(array, out);
    } else if (value instanceof BooleanValue) {
      out.writeAscii(value.isTrue() ? "true" : "false");
    } else if (value.isMissing()) {
      out.writeAscii("null");
    } else {
      write(TextValue.of(value.toString()), out);
    }
  }

  /**
   * Whether the number is written without an exponent and in at most 15 digits, as most that people
   * typed are. No two such decimals are the same float, so its digits need no search.
   */
  private static boolean isShortDecimal(double number) {
    double size = Math.abs(number);
    return size >= 1e-3
        && size < 1e7
        && Math.rint(size * SHORT_DECIMAL_UNIT) / SHORT_DECIMAL_UNIT == size;
  }

  private static void writeShortDecimal(double number, ByteWriter out) {
    long unscaled = (long) Math.rint(number * SHORT_DECIMAL_UNIT);
    int places = SHORT_DECIMAL_PLACES;
    for (; places > 1 && unscaled % 10 == 0; places--) {
      unscaled /= 10;
    }
    writeDecimal(unscaled, places, out);
  }

  private static void writeDecimal(long unscaled, int places, ByteWriter out) {
    long unit = POWERS_OF_TEN[places];
    if (unscaled < 0) {
      out.writeByte('-');
    }
    out.writeDigits(Math.abs(unscaled / unit));
    // A leading 1 keeps the fraction's zeros, and the point then takes its place.
    int point = out.size();
    out.writeDigits(unit + Math.abs(unscaled % unit));
    out.array()[point] = '.';
  }

  private static void writeObject(Document document, ByteWriter out) {
    byte[] bytes = document.array();
    out.writeByte('{');
    for (int position = document.start(); position < document.end(); ) {
      if (position > document.start()) {
        out.writeByte(',');
      }
      int nameStart = position + 1;
      int nameLength = bytes[position];
      if (nameLength < 0) {
        ByteReader in = new ByteReader(bytes, position, document.end());
        nameLength = in.readCount();
        nameStart = in.position();
      }
      writeText(bytes, nameStart, nameStart + nameLength, out);
      out.writeByte(':');
      position = writeEncoded(bytes, nameStart + nameLength, out);
    }
    out.writeByte('}');
  }

  private static void writeArray(ArrayValue array, ByteWriter out) {
    out.writeByte('[');
    for (int position = array.start(); position < array.end(); ) {
      if (position > array.start()) {
        out.writeByte(',');
      }
      position = writeEncoded(array.array(), position, out);
    }
    out.writeByte(']');
  }

  /** Writes the commonest kinds straight from their bytes. Returns where the value ends. */
  private static int writeEncoded(byte[] bytes, int position, ByteWriter out) {
    int tag = bytes[position] & 0xFF;
    int start = position + 1;
    int end = Encoding.skip(bytes, position);
    if (tag >= Encoding.SHORT_TEXT) {
      writeText(bytes, start, end, out);
    } else if (tag >= Encoding.INT && tag < Encoding.SMALL_DECIMAL) {
      out.writeDigits(ByteReader.lowBytesAt(bytes, start, end - start));
    } else if (tag >= Encoding.SMALL_DECIMAL
        && bytes[start] > 0
        && bytes[start] < POWERS_OF_TEN.length) {
      writeDecimal(ByteReader.lowBytesAt(bytes, start + 1, end - start - 1), bytes[start], out);
    } else {
      write(Encoding.valueAt(bytes, position), out);
    }
    return end;
  }

  private static void writeText(byte[] bytes, int start, int end, ByteWriter out) {
    if (!copyPlainText(bytes, start, end, out)) {
      out.writeByte('"');
      writeEscaping(bytes, start, end, out);
      out.writeByte('"');
    }
  }

  /** Copies eight bytes at a time. If any needs an escape, it has written nothing. */
  private static boolean copyPlainText(byte[] bytes, int start, int end, ByteWriter out) {
    int length = end - start;
    byte[] target = out.arrayWithRoom(length + 2 + Long.BYTES);
    int text = out.size() + 1;
    long escapes = 0;
    int copied = 0;
    for (; length - copied > Long.BYTES; copied += Long.BYTES) {
      long word = ByteReader.longAt(bytes, start + copied);
      ByteWriter.setLong(target, text + copied, word);
      escapes |= escapesIn(word);
    }
    if (length > 0) {
      long word = ByteReader.lowBytesAt(bytes, start + copied, length - copied);
      ByteWriter.setLong(target, text + copied, word);
      escapes |= escapesIn(word) << (-Byte.SIZE * length);
    }
    target[text - 1] = '"';
    target[text + length] = '"';
    out.truncate(escapes == 0 ? text + length + 1 : text - 1);
    return escapes == 0;
  }

  /** Has a bit in the first byte that needs an escape, and none in a byte before that. */
  private static long escapesIn(long word) {
    return JsonScanner.specialBytes(word) & ~word;
  }

  private static void writeEscaping(byte[] bytes, int start, int end, ByteWriter out) {
    int unwritten = start;
    for (int i = start; i < end; i++) {
      int next = bytes[i] & 0xFF;
      if (next < ' ' || next == '"' || next == '\\') {
        out.writeBytes(bytes, unwritten, i - unwritten);
        out.writeAscii(escape(next));
        unwritten = i + 1;
      }
    }
    out.writeBytes(bytes, unwritten, end - unwritten);
  }

  private static String escape(int character) {
    return switch (character) {
      case '"' -> "\\\"";
      case '\\' -> "\\\\";
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> "\\u00" + HexFormat.of().toHexDigits((byte) character);
    };
  }
}
