package dev.tenon.rollup.data.json;

import static dev.tenon.rollup.data.bytes.ByteReader.HIGH_BITS;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.bytes.PackedBytes;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.NumberValue;
import dev.tenon.rollup.data.value.Numbers;
import dev.tenon.rollup.data.value.Utf8;
import java.util.Arrays;
import java.util.HexFormat;

/** A position in JSON text, and the reading of its strings, numbers and literals. */
final class JsonScanner {
  static final int END = -1;

  private static final long ONES = 0x0101010101010101L;
  private static final int PLAIN_RUN_BYTES = 128;
  private static final int REPLACEMENT_CHARACTER = 0xFFFD;

  private byte[] text = {};
  private int position;

  /** Starts on {@code utf8}, after its byte-order mark if it has one. */
  void reset(byte[] utf8) {
    text = utf8;
    boolean marked =
        utf8.length >= 3
            && utf8[0] == (byte) 0xEF
            && utf8[1] == (byte) 0xBB
            && utf8[2] == (byte) 0xBF;
    position = marked ? 3 : 0;
  }

  int position() {
    return position;
  }

  void rewind(int earlierPosition) {
    position = earlierPosition;
  }

  /** What has been taken since {@code start}. */
  PackedBytes textFrom(int start) {
    return new PackedBytes(Arrays.copyOfRange(text, start, position));
  }

  /** Whether the text from {@code start} to here is {@code expected}. */
  boolean hasJustRead(PackedBytes expected, int start) {
    return position - start == expected.byteCount() && expected.areAt(text, start);
  }

  /** Takes {@code expected} if it is next. */
  boolean take(PackedBytes expected) {
    if (!expected.areAt(text, position)) {
      return false;
    }
    position += expected.byteCount();
    return true;
  }

  /** Skips white space and returns the next byte without taking it, or {@link #END}. */
  int peek() {
    int next = current();
    return next > ' ' ? next : skipWhiteSpace();
  }

  private int skipWhiteSpace() {
    for (; position < text.length; position++) {
      int next = text[position] & 0xFF;
      if (next > ' ' || (next != ' ' && next != '\n' && next != '\r' && next != '\t')) {
        return next;
      }
    }
    return END;
  }

  /** Takes {@code expected} if it is next after any white space. */
  boolean take(char expected) {
    if (peek() != expected) {
      return false;
    }
    position++;
    return true;
  }

  void readLiteral(String word) {
    for (int i = 0; i < word.length(); i++, position++) {
      if (current() != word.charAt(i)) {
        throw broken(word);
      }
    }
  }

  /** Whether the byte after the one that {@link #peek} gave is {@code expected}. */
  boolean isSecond(char expected) {
    return position + 1 < text.length && text[position + 1] == expected;
  }

  /** Takes {@code word} if it is next. */
  boolean takeWord(String word) {
    int start = position;
    for (int i = 0; i < word.length(); i++) {
      if (!takeExactly(word.charAt(i))) {
        position = start;
        return false;
      }
    }
    return true;
  }

  /** After a number or a literal outside any container, so that 2024-01-01 is not five numbers. */
  void expectEndOfWord() {
    int end = position;
    if (Character.isLetterOrDigit(text[end - 1]) && peek() != END && position == end) {
      throw broken("white space or the end");
    }
  }

  /** Takes the string whose opening quote {@link #peek} gave, and writes it as text. */
  void readText(ByteWriter out) {
    int start = Encoding.openText(out);
    readString(out);
    Encoding.closeText(out, start);
  }

  /** Takes the string whose opening quote {@link #peek} gave, and writes its UTF-8 alone. */
  void readString(ByteWriter out) {
    position++;
    copyPlainAscii(out);
    if (current() != '"') {
      readRestOfString(out);
    }
    position++;
  }

  /** Eight bytes at a time, up to a quote, a backslash, a control character or a high byte. */
  private void copyPlainAscii(ByteWriter out) {
    byte[] target = out.arrayWithRoom(PLAIN_RUN_BYTES);
    int length = 0;
    long special;
    do {
      long word = wordAt(position + length);
      ByteWriter.setLong(target, out.size() + length, word);
      special = specialBytes(word);
      length += Long.numberOfTrailingZeros(special) >>> 3;
    } while (special == 0 && length < PLAIN_RUN_BYTES);
    out.truncate(out.size() + length);
    position += length;
  }

  private void readRestOfString(ByteWriter out) {
    for (int next; (next = current()) != '"'; ) {
      if (next >= 0x80) {
        int length = Utf8.sequenceLength(text, position, text.length);
        if (length == 0) {
          throw broken("UTF-8 text");
        }
        out.writeLowBytes(wordAt(position), length);
        position += length;
      } else if (next == '\\') {
        position++;
        Utf8.write(readEscape(), out);
      } else if (next >= ' ') {
        copyPlainAscii(out);
      } else {
        throw broken("the closing quote of a string");
      }
    }
  }

  /** Eight bytes, with zeros beyond the text's end. */
  private long wordAt(int start) {
    int beyond = start + Long.BYTES - text.length;
    if (beyond <= 0) {
      return ByteReader.longAt(text, start);
    }
    return beyond == Long.BYTES ? 0 : lastBytes(Long.BYTES - beyond);
  }

  private long lastBytes(int count) {
    return text.length >= Long.BYTES
        ? ByteReader.longAt(text, text.length - Long.BYTES) >>> -(Byte.SIZE * count)
        : ByteReader.lowBytesAt(text, text.length - count, count)
            & ((1L << (Byte.SIZE * count)) - 1);
  }

  /**
   * Sets the high bit of each quote, backslash, control character and byte beyond ASCII. It may set
   * it in later bytes too, but never in a plain one before any of the first three kinds.
   */
  static long specialBytes(long word) {
    long quote = (word ^ (ONES * '"')) - ONES;
    long backslash = (word ^ (ONES * '\\')) - ONES;
    long control = word - ONES * ' ';
    return (quote | backslash | control | word) & HIGH_BITS;
  }

  private int readEscape() {
    if (takeExactly('u')) {
      return readUnicodeEscape();
    }
    int index = "\"\\/bfnrt".indexOf(current());
    if (index < 0) {
      throw broken("an escape such as \\n");
    }
    position++;
    return "\"\\/\b\f\n\r\t".charAt(index);
  }

  /** Half a surrogate pair is valid JSON but cannot be UTF-8, so it is replaced. */
  private int readUnicodeEscape() {
    char first = readHexUnit();
    int afterFirst = position;
    if (Character.isHighSurrogate(first) && takeExactly('\\') && takeExactly('u')) {
      char second = readHexUnit();
      if (Character.isLowSurrogate(second)) {
        return Character.toCodePoint(first, second);
      }
    }
    position = afterFirst;
    return Character.isSurrogate(first) ? REPLACEMENT_CHARACTER : first;
  }

  private char readHexUnit() {
    int unit = 0;
    for (int i = 0; i < 4; i++, position++) {
      int digit = current();
      if (!HexFormat.isHexDigit(digit)) {
        throw broken("four hexadecimal digits");
      }
      unit = unit << 4 | HexFormat.fromHexDigit(digit);
    }
    return (char) unit;
  }

  /** Reads a number and writes it, unless it has too many digits: then returns false. */
  boolean readNumber(ByteWriter out) {
    int start = position;
    boolean negative = takeExactly('-');
    int firstDigit = position;
    long unscaled = takeExactly('0') ? 0 : readDigits(0);
    int digits = position - firstDigit;
    int scale = 0;
    if (takeExactly('.')) {
      int point = position;
      unscaled = readDigits(unscaled);
      scale = position - point;
    }
    if (current() == 'e' || current() == 'E') {
      position++;
      if (current() == '+' || current() == '-') {
        position++;
      }
      readDigits(0);
      return writeLargeNumber(start, out);
    }
    if (digits + scale > Encoding.DIGITS_IN_ANY_LONG) {
      return writeLargeNumber(start, out);
    }
    if (scale == 0) {
      Encoding.writeInt(out, negative ? -unscaled : unscaled);
    } else {
      Encoding.writeSmallDecimal(out, negative ? -unscaled : unscaled, scale);
    }
    return true;
  }

  private long readDigits(long leading) {
    long value = leading;
    int end = position;
    int count;
    do {
      long digits = wordAt(end) ^ (ONES * '0');
      // A byte is no digit if it is over 9. A carry only spoils the bytes after such a one.
      count = Long.numberOfTrailingZeros((digits | (digits + ONES * 0x76)) & HIGH_BITS) / Byte.SIZE;
      value =
          count == 0
              ? value
              : value * JsonWriter.POWERS_OF_TEN[count] + valueOf(digits << -(Byte.SIZE * count));
      end += count;
    } while (count == Long.BYTES);
    if (end == position) {
      throw broken("a digit");
    }
    position = end;
    return value;
  }

  /** Of eight digits, the first in the lowest byte. Neighbours are joined in twos, then fours. */
  private static long valueOf(long digits) {
    long twos = (10 * digits + (digits >>> 8)) & 0x00FF00FF00FF00FFL;
    long fours = (100 * twos + (twos >>> 16)) & 0x0000FFFF0000FFFFL;
    return (10_000 * fours + (fours >>> 32)) & 0xFFFFFFFFL;
  }

  private boolean writeLargeNumber(int start, ByteWriter out) {
    NumberValue number = Numbers.parse(new String(text, start, position - start, US_ASCII));
    if (number != null) {
      number.writeTo(out);
    }
    return number != null;
  }

  private boolean takeExactly(char expected) {
    if (current() != expected) {
      return false;
    }
    position++;
    return true;
  }

  private int current() {
    return position < text.length ? text[position] & 0xFF : END;
  }

  TenonException broken(String expected) {
    int found = current();
    String description =
        found == END
            ? "the text ends"
            : found > ' ' && found < 0x7F
                ? "found '" + (char) found + "'"
                : "found the byte 0x" + HexFormat.of().toHexDigits((byte) found);
    return new TenonException(
        ErrorCode.INVALID_RECORD,
        "Broken JSON at byte "
            + (position + 1)
            + ": expected "
            + expected
            + " but "
            + description
            + ".");
  }
}
