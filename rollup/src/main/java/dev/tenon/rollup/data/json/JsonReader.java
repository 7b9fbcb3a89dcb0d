package dev.tenon.rollup.data.json;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.Limits;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.BooleanValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.FloatValue;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Validates JSON and encodes it in one pass. This is the hottest code in ingestion, which is why it
 * is not Jackson; a test holds it to Jackson's verdicts. Not thread-safe.
 */
public final class JsonReader {
  private static final int LARGEST_BUFFER_KEPT = 1 << 20;
  private static final int MOST_NAMES_COMPARED = 32;

  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  /** A reader that is used once learns nothing, and one whose objects vary seldom tries. */
  private static final int READS_BEFORE_LEARNING = 100;

  /** A misfit may be found late and double the work, so a shape must fit two times in three. */
  private static final int TRUST_LOST_BY_MISFIT = 2;

  private static final int MOST_TRUST = 16;

  private static final List<FloatValue> NON_FINITE =
      List.of(
          new FloatValue(Double.NaN),
          new FloatValue(Double.POSITIVE_INFINITY),
          new FloatValue(Double.NEGATIVE_INFINITY));

  private final JsonShape.Values values = this::readWithin;
  private @Nullable JsonShape shape;
  private int trustInShape;
  private int readsWithoutShape;

  private final JsonScanner in = new JsonScanner();
  private ByteWriter out = new ByteWriter();

  // One element per open array or object. Not recursion, so that JSON which is nested too deeply
  // can still be read to its end and spoil only its own document.
  private int[] starts = new int[16];
  private int[] firstNames = new int[16];
  private int depth;

  /** The open objects that a shape is reading. */
  private int levelsAround;

  /** Hashes of the names in the open objects, to notice cheaply that one may repeat. */
  private int[] nameHashes = new int[64];

  private int nameCount;
  private boolean namesMayRepeat;
  private boolean hasReadNonFinite;
  private boolean isInMessageArray;
  private @Nullable String passedLimit;

  /** One document of a message: where it stands in the text, and what was read there. */
  public sealed interface Part {
    int start();

    int end();
  }

  public record Accepted(int start, int end, Document document) implements Part {}

  /** Sound JSON that is not an object, or passes a limit. */
  public record Refused(int start, int end, String reason) implements Part {}

  /** The one value in {@code utf8}. */
  public Value readValue(byte[] utf8) {
    in.reset(utf8);
    hasReadNonFinite = false;
    return checkEnd(read());
  }

  /** The value at {@code start}, which must be the last of the one object in {@code utf8}. */
  public Value readLastField(byte[] utf8, int start) {
    in.reset(utf8);
    in.rewind(start);
    hasReadNonFinite = false;
    Value value = read();
    expect('}', "'}'");
    return checkEnd(value);
  }

  private Value checkEnd(Value value) {
    if (in.peek() != JsonScanner.END) {
      throw in.broken("nothing more");
    }
    if (passedLimit != null) {
      throw new TenonException(ErrorCode.LIMIT_EXCEEDED, passedLimit);
    }
    return value;
  }

  /**
   * The documents of a message: one object, an array of objects, or several in a row. If there are
   * thousands, the list reads them again as they are asked for.
   *
   * @throws TenonException if the JSON is broken anywhere
   */
  public List<Part> readMessage(byte[] utf8) {
    in.reset(utf8);
    hasReadNonFinite = false;
    if (!findPart()) {
      return List.of();
    }
    Part first = readPart();
    return findNextPart() ? readFurtherParts(utf8, first) : List.of(first);
  }

  private List<Part> readFurtherParts(byte[] utf8, Part first) {
    List<Part> parts = new ArrayList<>(List.of(first));
    if (!readParts(PagedParts.PAGE_SIZE - 1, parts::add)) {
      return parts;
    }
    PagedParts paged = new PagedParts(utf8, parts);
    do {
      paged.beginPage(in.position(), isInMessageArray);
    } while (readParts(PagedParts.PAGE_SIZE, part -> paged.countPart()));
    return paged;
  }

  /** A page of a message that {@link #readMessage} has found sound. */
  List<Part> readPage(byte[] utf8, int start, boolean isInArray) {
    in.reset(utf8);
    in.rewind(start);
    isInMessageArray = isInArray;
    List<Part> parts = new ArrayList<>();
    var unused = readParts(PagedParts.PAGE_SIZE, parts::add);
    return parts;
  }

  /** Returns whether more documents follow. */
  private boolean readParts(int most, Consumer<Part> parts) {
    for (int count = 0; count < most; count++) {
      parts.accept(readPart());
      if (!findNextPart()) {
        return false;
      }
    }
    return true;
  }

  private boolean findPart() {
    while ((isInMessageArray = in.take('[')) && in.take(']')) {
      if (in.peek() == JsonScanner.END) {
        return false;
      }
    }
    return true;
  }

  private boolean findNextPart() {
    if (!isInMessageArray) {
      in.expectEndOfWord();
    } else if (in.take(',')) {
      return true;
    } else {
      expect(']', "',' or ']'");
    }
    return in.peek() != JsonScanner.END && findPart();
  }

  private Part readPart() {
    in.peek();
    int start = in.position();
    Value value = read();
    if (passedLimit != null) {
      return new Refused(start, in.position(), passedLimit);
    }
    return value instanceof Document document
        ? new Accepted(start, in.position(), document)
        : new Refused(
            start, in.position(), "Expected a JSON object but found " + Json.excerpt(value) + ".");
  }

  private Value read() {
    if (out.array().length > LARGEST_BUFFER_KEPT) {
      out = new ByteWriter();
    }
    out.truncate(0);
    namesMayRepeat = false;
    passedLimit = null;
    in.peek();
    int start = in.position();
    if (!readAsShaped()) {
      readWithin(0);
    }
    if (passedLimit != null) {
      return Missing.ABSENT;
    }
    Value value = Encoding.valueAt(out.toByteArray(), 0);
    if (namesMayRepeat) {
      return withLastOfEachName(value);
    }
    if (shape == null && ++readsWithoutShape >= READS_BEFORE_LEARNING) {
      learnShape(value, start);
    }
    return value;
  }

  private boolean readAsShaped() {
    if (shape == null) {
      return false;
    }
    boolean fits = shape.read(in, out, values);
    trustInShape = Math.min(MOST_TRUST, trustInShape + (fits ? 1 : -TRUST_LOST_BY_MISFIT));
    if (trustInShape < 0) {
      shape = null;
    }
    return fits;
  }

  private void learnShape(Value lastRead, int start) {
    readsWithoutShape = 0;
    if (lastRead instanceof Document object && !object.isEmpty()) {
      in.rewind(start);
      shape = JsonShape.learn(object, in, values);
      trustInShape = 2 * TRUST_LOST_BY_MISFIT;
    }
  }

  private void readWithin(int levels) {
    levelsAround = levels;
    depth = 0;
    nameCount = 0;
    boolean more = true;
    while (more) {
      more = beginValue() || (depth > 0 && endValue());
    }
  }

  /** Reads a whole value and returns false, or opens a container and returns true. */
  private boolean beginValue() {
    int next = in.peek();
    if (next == '"') {
      in.readText(out);
    } else if ((next >= '0' && next <= '9') || (next == '-' && !in.isSecond('I'))) {
      if (!in.readNumber(out)) {
        passedLimit = "A number has more than " + Limits.NUMBER_DIGITS + " digits.";
      }
    } else if (in.take('{')) {
      return open(Encoding.OBJECT, '}');
    } else if (in.take('[')) {
      return open(Encoding.ARRAY, ']');
    } else {
      readLiteral(next);
    }
    return false;
  }

  private void readLiteral(int firstLetter) {
    switch (firstLetter) {
      case 't' -> readLiteral("true", BooleanValue.TRUE);
      case 'f' -> readLiteral("false", BooleanValue.FALSE);
      case 'n' -> readLiteral("null", Missing.NULL);
      default -> readNonFinite();
    }
  }

  /** Not JSON, but what Python and others write for these floats. */
  private void readNonFinite() {
    for (FloatValue number : NON_FINITE) {
      if (in.takeWord(number.toString())) {
        number.writeTo(out);
        hasReadNonFinite = true;
        return;
      }
    }
    throw in.broken("a value");
  }

  /** Whether the last text was valid JSON, without a bare NaN or infinity. */
  public boolean wasStrictJson() {
    return !hasReadNonFinite;
  }

  private void readLiteral(String word, Value value) {
    in.readLiteral(word);
    value.writeTo(out);
  }

  private boolean open(int tag, char closer) {
    if (levelsAround + depth == Limits.NESTING_DEPTH) {
      passedLimit = "The document is nested more than " + Limits.NESTING_DEPTH + " levels deep.";
    }
    int start = Encoding.open(out, tag);
    if (in.take(closer)) {
      return false;
    }
    if (depth == starts.length) {
      starts = Arrays.copyOf(starts, 2 * depth);
      firstNames = Arrays.copyOf(firstNames, 2 * depth);
    }
    starts[depth] = start;
    firstNames[depth++] = nameCount;
    if (tag == Encoding.OBJECT) {
      readName();
    }
    return true;
  }

  /** Closes the containers that end here. Returns whether another value follows in an open one. */
  private boolean endValue() {
    for (; depth > 0; depth--) {
      boolean inObject = out.array()[starts[depth - 1]] == Encoding.OBJECT;
      if (in.take(',')) {
        if (inObject) {
          readName();
        }
        return true;
      }
      expect(inObject ? '}' : ']', inObject ? "',' or '}'" : "',' or ']'");
      Encoding.close(out, starts[depth - 1]);
      closeNames(firstNames[depth - 1]);
    }
    return false;
  }

  private void readName() {
    if (in.peek() != '"') {
      throw in.broken("a name in double quotes");
    }
    int start = out.openSized();
    in.readString(out);
    out.closeSized(start);
    if (nameCount == nameHashes.length) {
      nameHashes = Arrays.copyOf(nameHashes, 2 * nameCount);
    }
    nameHashes[nameCount++] = hashOfOutputFrom(start + 1);
    expect(':', "':'");
  }

  /** It reads the very words that were just written, which the processor has at hand. */
  private int hashOfOutputFrom(int start) {
    byte[] bytes = out.arrayWithRoom(Long.BYTES);
    int end = out.size();
    long hash = 0;
    int position = start;
    while (end - position >= Long.BYTES) {
      hash = Long.rotateLeft((hash ^ ByteReader.longAt(bytes, position)) * GOLDEN_RATIO, 29);
      position += Long.BYTES;
    }
    long rest = ByteReader.longAt(bytes, position) & ~(-1L << (Byte.SIZE * (end - position)));
    return (int) (((hash ^ rest) * GOLDEN_RATIO) >>> Integer.SIZE);
  }

  private void closeNames(int first) {
    int count = nameCount - first;
    if (count > Limits.FIELDS_PER_ROW) {
      passedLimit = "An object has more than " + Limits.FIELDS_PER_ROW + " fields.";
    }
    if (count > MOST_NAMES_COMPARED) {
      Arrays.sort(nameHashes, first, nameCount);
    }
    // A name is compared with the earlier ones only if one of them has set its bit.
    long seen = 0;
    for (int i = first; i < nameCount; i++) {
      long bit = 1L << (nameHashes[i] >>> 26);
      if ((seen & bit) != 0) {
        for (int earlier = count > MOST_NAMES_COMPARED ? i - 1 : first; earlier < i; earlier++) {
          namesMayRepeat |= nameHashes[earlier] == nameHashes[i];
        }
      }
      seen |= bit;
    }
    nameCount = first;
  }

  private void expect(char token, String description) {
    if (!in.take(token)) {
      throw in.broken(description);
    }
  }

  private static Value withLastOfEachName(Value value) {
    if (value instanceof ArrayValue array) {
      return ArrayValue.of(array.toList().stream().map(JsonReader::withLastOfEachName).toList());
    }
    if (value instanceof Document document) {
      Map<String, Value> fields = document.toMap();
      fields.replaceAll((name, field) -> withLastOfEachName(field));
      return Document.of(fields);
    }
    return value;
  }
}
