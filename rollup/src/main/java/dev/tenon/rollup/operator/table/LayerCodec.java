package dev.tenon.rollup.operator.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Label;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.SourcePosition;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.FieldNames;
import dev.tenon.rollup.data.value.Fields;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.operator.DocumentRows;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.TableRules;
import dev.tenon.rollup.state.State;
import java.util.List;

/**
 * A {@link Layer} as bytes. It leaves out whatever is usual, since most rows are small.
 *
 * <pre>
 * varint flags | signed varint event time, in ms unless 8 | origin | of a change event: position
 * if 16: version | if 32: headers | if 256: array of unchanged fields | if 512: i64 awaited
 * record key, as the flags' low three bits say: 0 a value, 1 packed, or else given by the row's key
 * document, packed
 * </pre>
 *
 * <p>What is packed is sized, and has its {@link FieldNames} by number. The flags 64 and 128 hold
 * the {@link Layer.Visibility}. Any thread may read with it, and one at a time may write.
 */
final class LayerCodec {
  private static final int KEY_FORM = 7;
  private static final int KEY_IS_STORED = 0;
  private static final int KEY_IS_PACKED = 1;
  private static final int KEY_IS_PART = 2;
  private static final int KEY_IS_PART_AS_TEXT = 3;
  private static final int KEY_IS_OBJECT_OF_PARTS = 4;
  private static final int HAS_MICROS = 8;
  private static final int HAS_VERSION = 16;
  private static final int HAS_HEADERS = 32;
  private static final int VISIBILITY_SHIFT = 6;
  private static final int HAS_UNCHANGED = 256;
  private static final int AWAITS = 512;
  private static final List<Layer.Visibility> VISIBILITIES = List.of(Layer.Visibility.values());

  private final Label label;
  private final boolean holdsEvents;
  private final boolean hasPrimaryKey;
  private final byte[][] keyColumns;
  private final ByteWriter packed = new ByteWriter();

  LayerCodec(TableRules rules, Job job) {
    label = DocumentRows.labelOf(job, job.inputs().get(0));
    holdsEvents = rules.readsChangeEvents();
    hasPrimaryKey = !rules.primaryKey().isEmpty();
    keyColumns =
        rules.keyColumns().stream().map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new);
  }

  Label label() {
    return label;
  }

  Layer read(ByteReader in, Key key, FieldNames names) {
    int flags = in.readCount();
    long timeMicros = in.readSignedVarint() * ((flags & HAS_MICROS) != 0 ? 1 : 1000);
    Origin origin = Origin.read(in);
    SourcePosition position = holdsEvents ? SourcePosition.read(in) : SourcePosition.UNKNOWN;
    Value version = (flags & HAS_VERSION) != 0 ? Encoding.read(in) : Missing.NULL;
    Document headers = (flags & HAS_HEADERS) != 0 ? (Document) Encoding.read(in) : Document.EMPTY;
    List<TextValue> unchanged =
        (flags & HAS_UNCHANGED) != 0 ? Layer.names(Encoding.read(in)) : List.of();
    long awaited = (flags & AWAITS) != 0 ? in.readLong() : 0;
    Value recordKey =
        switch (flags & KEY_FORM) {
          case KEY_IS_STORED -> Encoding.read(in);
          case KEY_IS_PACKED -> unpack(in, names);
          case KEY_IS_PART -> Encoding.valueAt(key.bytes(), 0);
          case KEY_IS_PART_AS_TEXT -> TextValue.of((IntValue) Encoding.valueAt(key.bytes(), 0));
          default -> objectOfParts(key.bytes());
        };
    Document document = unpack(in, names);
    return new Layer(
        new SequenceKey(version, position, origin),
        new DocumentRow(document, recordKey, timeMicros, origin, headers, label, key, null),
        unchanged,
        awaited,
        VISIBILITIES.get(flags >> VISIBILITY_SHIFT & 3));
  }

  void write(Layer layer, Key key, State state, ByteWriter out) {
    DocumentRow row = layer.row();
    int flags = flagsOf(layer, key);
    out.writeVarint(flags);
    out.writeSignedVarint(
        (flags & HAS_MICROS) != 0 ? row.eventTimeMicros() : row.eventTimeMicros() / 1000);
    row.origin().writeTo(out);
    if (holdsEvents) {
      layer.sequence().position().writeTo(out);
    }
    if ((flags & HAS_VERSION) != 0) {
      layer.sequence().version().writeTo(out);
    }
    if ((flags & HAS_HEADERS) != 0) {
      row.headers().writeTo(out);
    }
    if ((flags & HAS_UNCHANGED) != 0) {
      ArrayValue.of(layer.unchanged()).writeTo(out);
    }
    if ((flags & AWAITS) != 0) {
      out.writeLong(layer.awaited());
    }
    if ((flags & KEY_FORM) == KEY_IS_STORED) {
      row.key().writeTo(out);
    } else if ((flags & KEY_FORM) == KEY_IS_PACKED) {
      pack((Document) row.key(), key, state, out);
    }
    pack(row.document(), key, state, out);
  }

  private int flagsOf(Layer layer, Key key) {
    return keyFormOf(layer.recordKey(), key)
        | (layer.row().eventTimeMicros() % 1000 == 0 ? 0 : HAS_MICROS)
        | (layer.sequence().version() == Missing.NULL ? 0 : HAS_VERSION)
        | (layer.row().headers().isEmpty() ? 0 : HAS_HEADERS)
        | layer.visibility().ordinal() << VISIBILITY_SHIFT
        | (layer.unchanged().isEmpty() ? 0 : HAS_UNCHANGED)
        | (layer.awaited() == 0 ? 0 : AWAITS);
  }

  private int keyFormOf(Value recordKey, Key key) {
    byte[] parts = key.bytes();
    if (recordKey instanceof Document object) {
      return hasPrimaryKey && isObjectOfParts(object, parts)
          ? KEY_IS_OBJECT_OF_PARTS
          : KEY_IS_PACKED;
    }
    Value first = Encoding.valueAt(parts, 0);
    if (first instanceof IntValue && recordKey instanceof TextValue text) {
      return first.equals(text.asPlainInteger()) ? KEY_IS_PART_AS_TEXT : KEY_IS_STORED;
    }
    boolean hasOneSpelling = first instanceof IntValue || first instanceof TextValue;
    return hasOneSpelling && first.equals(recordKey) ? KEY_IS_PART : KEY_IS_STORED;
  }

  private static Document unpack(ByteReader in, FieldNames names) {
    int size = in.readCount();
    in.skip(size);
    return names.unpack(new BytesValue(in.array(), in.position() - size, in.position()));
  }

  private void pack(Document document, Key key, State state, ByteWriter out) {
    packed.clear();
    if (!state.fieldNames().pack(document, packed)) {
      state.noteFieldNames(document, key.bytes());
    }
    out.writeVarint(packed.size());
    out.writeBytes(packed.array(), 0, packed.size());
  }

  private boolean isObjectOfParts(Document object, byte[] parts) {
    Fields field = object.fields();
    for (int i = 0, start = 0; i < keyColumns.length && start < parts.length; i++) {
      if (!field.next()
          || !field.isNamed(keyColumns[i])
          || !Encoding.areSame(object.array(), field.valueStart(), parts, start)) {
        return false;
      }
      start = Encoding.skip(parts, start);
    }
    return !field.next();
  }

  private Document objectOfParts(byte[] parts) {
    Document.Builder object = Document.builder(parts.length + 24);
    ByteReader in = new ByteReader(parts);
    for (int i = 0; i < keyColumns.length && in.hasMore(); i++) {
      object.add(new TextValue(keyColumns[i], 0, keyColumns[i].length), Encoding.read(in));
    }
    return object.build();
  }
}
