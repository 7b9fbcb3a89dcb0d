package dev.tenon.rollup.json;

import dev.tenon.rollup.bytes.ByteReader;
import dev.tenon.rollup.bytes.ByteWriter;
import dev.tenon.rollup.value.ArrayValue;
import dev.tenon.rollup.value.BooleanValue;
import dev.tenon.rollup.value.Document;
import dev.tenon.rollup.value.Fields;
import dev.tenon.rollup.value.IntValue;
import dev.tenon.rollup.value.NumberValue;
import dev.tenon.rollup.value.TextValue;
import dev.tenon.rollup.value.Value;
import java.util.HexFormat;

/** Writes values as compact JSON. Kinds that JSON lacks, and NaN and infinities, become text. */
public final class JsonWriter {
  private JsonWriter() {}

  public static void write(Value value, ByteWriter out) {
    if (value instanceof TextValue text) {
      writeText(text, out);
    } else if (value instanceof IntValue integer) {
      out.writeDigits(integer.value());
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
      writeText(TextValue.of(value.toString()), out);
    }
  }

  private static void writeObject(Document document, ByteWriter out) {
    out.writeByte('{');
    int first = out.size();
    for (Fields field = document.fields(); field.next(); ) {
      if (out.size() > first) {
        out.writeByte(',');
      }
      writeText(field.name(), out);
      out.writeByte(':');
      write(field.value(), out);
    }
    out.writeByte('}');
  }

  private static void writeArray(ArrayValue array, ByteWriter out) {
    out.writeByte('[');
    int first = out.size();
    for (Value element : array) {
      if (out.size() > first) {
        out.writeByte(',');
      }
      write(element, out);
    }
    out.writeByte(']');
  }

  private static void writeText(TextValue text, ByteWriter out) {
    byte[] bytes = text.array();
    int end = text.end();
    int unwritten = text.start();
    out.writeByte('"');
    for (int i = skipPlain(bytes, unwritten, end); i < end; i++) {
      int next = bytes[i] & 0xFF;
      if (next < ' ' || next == '"' || next == '\\') {
        out.writeBytes(bytes, unwritten, i - unwritten);
        out.writeAscii(escape(next));
        unwritten = i + 1;
      }
    }
    out.writeBytes(bytes, unwritten, end - unwritten);
    out.writeByte('"');
  }

  /** Where the first byte that may need an escape is, looking at eight at a time. */
  private static int skipPlain(byte[] bytes, int start, int end) {
    int position = start;
    for (; position < end && position + Long.BYTES <= bytes.length; position += Long.BYTES) {
      long word = ByteReader.longAt(bytes, position);
      long special = JsonScanner.specialBytes(word) & ~word;
      if (special != 0) {
        return position + Long.numberOfTrailingZeros(special) / Byte.SIZE;
      }
    }
    return position;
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
