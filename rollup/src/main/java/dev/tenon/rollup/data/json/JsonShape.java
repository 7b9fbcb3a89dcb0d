package dev.tenon.rollup.data.json;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.bytes.PackedBytes;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Fields;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The text between an object's values. A topic's records mostly repeat it, and comparing it is far
 * quicker than reading each name and making sure that none comes twice.
 */
final class JsonShape {
  private static final int MOST_LEVELS = 6;

  /** Reads the value that comes next. */
  interface Values {
    void read(int levelsAround);
  }

  /**
   * @param lead the text since the value before, such as {@code , "name": }
   * @param name as it is encoded
   * @param inner the shape that its value had
   */
  private record Field(PackedBytes lead, PackedBytes name, @Nullable JsonShape inner) {}

  private final Field[] fields;
  private final int level;

  private JsonShape(Field[] fields, int level) {
    this.fields = fields;
    this.level = level;
  }

  /** Takes the text that {@code object} was read from. It must have fields, and none twice. */
  static JsonShape learn(Document object, JsonScanner in, Values values) {
    return learn(object, 1, in, values);
  }

  private static JsonShape learn(Document object, int level, JsonScanner in, Values values) {
    List<Field> fields = new ArrayList<>();
    for (Fields field = object.fields(); field.next(); ) {
      PackedBytes lead = takeLead(in, fields.isEmpty() ? '{' : ',');

      JsonShape inner = null;
      if (level < MOST_LEVELS && field.value() instanceof Document nested && !nested.isEmpty()) {
        inner = learn(nested, level + 1, in, values);
      } else {
        values.read(level);
      }
      fields.add(new Field(lead, PackedBytes.sized(field.name().toByteArray()), inner));
    }
    in.take('}');
    return new JsonShape(fields.toArray(Field[]::new), level);
  }

  private static PackedBytes takeLead(JsonScanner in, char opener) {
    int start = in.position();
    in.take(opener);
    in.peek();
    in.readString(new ByteWriter());
    in.take(':');
    in.peek();
    return in.textFrom(start);
  }

  /** Reads and encodes an object of this shape. If something else comes, it takes nothing. */
  boolean read(JsonScanner in, ByteWriter out, Values values) {
    int textStart = in.position();
    int start = Encoding.open(out, Encoding.OBJECT);
    if (readFields(in, out, values) && in.take('}')) {
      Encoding.close(out, start);
      return true;
    }
    in.rewind(textStart);
    out.truncate(start);
    return false;
  }

  private boolean readFields(JsonScanner in, ByteWriter out, Values values) {
    for (Field field : fields) {
      if (!in.take(field.lead)) {
        return false;
      }
      field.name.writeTo(out);
      boolean isRead =
          field.inner == null ? readPlainValue(in, out) : field.inner.read(in, out, values);
      if (!isRead) {
        values.read(level);
      }
    }
    return true;
  }

  /** Takes a value if it is of the commonest kinds, which need none of the full reader's state. */
  private static boolean readPlainValue(JsonScanner in, ByteWriter out) {
    int next = in.peek();
    if (next == '"') {
      in.readText(out);
      return true;
    } else if (next < '0' || next > '9') {
      return false;
    }
    int start = in.position();
    if (in.readNumber(out)) {
      return true;
    }
    in.rewind(start);
    return false;
  }
}
