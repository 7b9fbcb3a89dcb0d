package dev.tenon.rollup.operator.table;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Label;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.SourcePosition;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.operator.DocumentRows;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.TableRules;
import java.util.List;

/**
 * A {@link Layer} as bytes. It leaves out whatever is usual, since most rows are small.
 *
 * <pre>
 * varint flags | signed varint event time, in ms unless 4 | origin | of a change event: position
 * if 8: version | if 16: headers | if 128: array of unchanged fields | if 256: i64 awaited
 * unless the flags' low two bits say how the row's key gives it: record key
 * document
 * </pre>
 *
 * <p>The flags 32 and 64 hold its {@link Layer.Visibility}.
 */
final class LayerCodec {
  private static final int KEY_FORM = 3;
  private static final int KEY_IS_STORED = 0;
  private static final int KEY_IS_PART = 1;
  private static final int KEY_IS_PART_AS_TEXT = 2;
  private static final int KEY_IS_OBJECT_OF_PARTS = 3;
  private static final int HAS_MICROS = 4;
  private static final int HAS_VERSION = 8;
  private static final int HAS_HEADERS = 16;
  private static final int VISIBILITY_SHIFT = 5;
  private static final int HAS_UNCHANGED = 128;
  private static final int AWAITS = 256;
  private static final List<Layer.Visibility> VISIBILITIES = List.of(Layer.Visibility.values());

  private final Label label;
  private final boolean holdsEvents;
  private final List<TextValue> keyColumns;

  LayerCodec(TableRules rules, Job job) {
    label = DocumentRows.labelOf(job, job.inputs().get(0));
    holdsEvents = rules.readsChangeEvents();
    keyColumns = rules.keyColumns().stream().map(TextValue::of).toList();
  }

  Label label() {
    return label;
  }

  Layer read(ByteReader in, Key key) {
    int flags = in.readCount();
    long timeMicros = in.readSignedVarint() * ((flags & HAS_MICROS) != 0 ? 1 : 1000);
    Origin origin = Origin.read(in);
    SourcePosition position = holdsEvents ? SourcePosition.read(in) : SourcePosition.UNKNOWN;
    Value version = (flags & HAS_VERSION) != 0 ? Encoding.read(in) : Missing.NULL;
    Document headers = (flags & HAS_HEADERS) != 0 ? (Document) Encoding.read(in) : Document.EMPTY;
    List<TextValue> unchanged =
        (flags & HAS_UNCHANGED) != 0 ? Layer.names(Encoding.read(in)) : List.of();
    long awaited = (flags & AWAITS) != 0 ? in.readLong() : 0;
    int keyForm = flags & KEY_FORM;
    Value recordKey = keyForm == KEY_IS_STORED ? Encoding.read(in) : recordKey(keyForm, key);
    Document document = (Document) Encoding.read(in);
    return new Layer(
        new SequenceKey(version, position, origin),
        new DocumentRow(document, recordKey, timeMicros, origin, headers, label, key, null),
        unchanged,
        awaited,
        VISIBILITIES.get(flags >> VISIBILITY_SHIFT & 3));
  }

  void write(Layer layer, Key key, ByteWriter out) {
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
    }
    row.document().writeTo(out);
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
    if (recordKey instanceof Document) {
      return recordKey.equals(objectOfParts(parts)) ? KEY_IS_OBJECT_OF_PARTS : KEY_IS_STORED;
    }
    Value first = Encoding.valueAt(parts, 0);
    if (first instanceof IntValue && recordKey instanceof TextValue text) {
      return first.equals(text.asPlainInteger()) ? KEY_IS_PART_AS_TEXT : KEY_IS_STORED;
    }
    boolean hasOneSpelling = first instanceof IntValue || first instanceof TextValue;
    return hasOneSpelling && first.equals(recordKey) ? KEY_IS_PART : KEY_IS_STORED;
  }

  private Value recordKey(int form, Key key) {
    if (form == KEY_IS_OBJECT_OF_PARTS) {
      return objectOfParts(key.bytes());
    }
    Value first = Encoding.valueAt(key.bytes(), 0);
    return form == KEY_IS_PART ? first : TextValue.of(Long.toString(((IntValue) first).value()));
  }

  private Document objectOfParts(byte[] parts) {
    Document.Builder object = Document.builder(parts.length + 24);
    ByteReader in = new ByteReader(parts);
    for (int i = 0; i < keyColumns.size() && in.hasMore(); i++) {
      object.add(keyColumns.get(i), Encoding.read(in));
    }
    return object.build();
  }
}
