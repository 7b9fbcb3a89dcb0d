package dev.tenon.rollup.data.json;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.bytes.PackedBytes;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Fields;
import dev.tenon.rollup.data.value.Value;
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
  record Field(PackedBytes lead, PackedBytes name, @Nullable JsonShape inner) {}

  private final Field[] fields;
  private final RepeatedValues repeated;
  private final int level;

  /** What it reads by: the fields, or fewer once the repeated ones are joined. */
  private Field[] steps;

  private JsonShape(Field[] fields, RepeatedValues repeated, int level) {
    this.fields = fields;
    this.repeated = repeated;
    steps = fields;
    this.level = level;
  }

  /** Takes the text that {@code object} was read from. It must have fields, and none twice. */
  static JsonShape learn(Document object, JsonScanner in, Values values) {
    return learn(object, 1, in, values);
  }

  private static JsonShape learn(Document object, int level, JsonScanner in, Values values) {
    List<Field> fields = new ArrayList<>();
    List<RepeatedValues.@Nullable Repeat> repeats = new ArrayList<>();
    for (Fields field = object.fields(); field.next(); ) {
      PackedBytes lead = takeLead(in, fields.isEmpty() ? '{' : ',');
      int start = in.position();
      JsonShape inner = null;
      if (level < MOST_LEVELS && field.value() instanceof Document nested && !nested.isEmpty()) {
        inner = learn(nested, level + 1, in, values);
      } else {
        values.read(level);
      }
      repeats.add(
          mayRepeat(field.value())
              ? new RepeatedValues.Repeat(
                  in.textFrom(start), new PackedBytes(ArrayValue.of(field.value()).toByteArray()))
              : null);
      fields.add(new Field(lead, PackedBytes.sized(field.name().toByteArray()), inner));
    }
    in.take('}');
    return new JsonShape(fields.toArray(Field[]::new), new RepeatedValues(repeats), level);
  }

  /** Reading others may leave a note in the reader, as a NaN does. */
  private static boolean mayRepeat(Value value) {
    return switch (value.kind()) {
      case NULL, BOOLEAN, INT, STRING -> true;
      default -> false;
    };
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
      if (repeated.areWatched() && repeated.countRead()) {
        steps = repeated.join(fields);
      }
      return true;
    }
    in.rewind(textStart);
    out.truncate(start);
    if (steps.length == fields.length) {
      return false;
    }
    steps = fields;
    repeated.watch();
    return read(in, out, values);
  }

  private boolean readFields(JsonScanner in, ByteWriter out, Values values) {
    Field[] all = steps;
    boolean isWatched = repeated.areWatched();
    for (int i = 0; i < all.length; i++) {
      Field field = all[i];
      if (!in.take(field.lead)) {
        return false;
      }
      field.name.writeTo(out);
      int start = in.position();
      boolean isRead =
          field.inner == null ? readPlainValue(in, out) : field.inner.read(in, out, values);
      if (!isRead) {
        values.read(level);
      }
      if (isWatched) {
        repeated.note(i, in, start);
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
