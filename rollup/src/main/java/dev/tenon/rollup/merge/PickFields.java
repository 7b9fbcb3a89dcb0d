package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.FieldIndex;
import dev.tenon.rollup.data.value.FieldName;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.PackedFields;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.state.Pages;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code MAX_BY(i.*, by)} and its kin: a {@link Pick} for each field. Fields that were won by the
 * same record form a layer and share its rank and origin, so a row holds about one per input.
 *
 * <pre>
 * varint layers, then each in order of origin:
 *   varint twice the fields' size, plus 1 | the fields, packed | rank | origin
 * </pre>
 *
 * In format 1 the fields are an object, whose first byte is even.
 */
final class PickFields implements Accumulator.Selecting {
  /** Beyond this, the layers that were replaced are left to the collector. */
  private static final int MOST_DRAFT_BYTES = 16 << 10;

  /** A view of a layer's bytes, after its size. */
  private record Layer(byte[] array, int start, int rankStart, int end) {
    BytesValue fields() {
      return new BytesValue(array, start, rankStart);
    }

    /** Only its rank and its origin count. */
    Contribution record() {
      return Contribution.withoutValueAt(array, rankStart);
    }
  }

  private final Preference preference;
  private final boolean nullsLose;
  private final Pages pages;
  private final List<Layer> layers = new ArrayList<>();
  private final PackedFields field = new PackedFields();

  // These serve the record being added. A reader never adds, so they are made on demand.
  private @Nullable FieldIndex newFields;
  private @Nullable ByteWriter drafts;
  private int unmet;
  private @Nullable Document withUnknownNames;

  PickFields(Preference preference, boolean nullsLose, Pages pages) {
    this.preference = preference;
    this.nullsLose = nullsLose;
    this.pages = pages;
  }

  @Override
  public void add(Contribution record) {
    if (newFields == null) {
      newFields = new FieldIndex();
    }
    Document document = (Document) record.value();
    newFields.reset(document, pages.fieldNames());
    if (!newFields.knowsAllNames() && pages.isStored()) {
      withUnknownNames = document;
    }
    // A group that stays in memory is never reset, and must keep no more than its layers.
    if (drafts == null || !pages.isStored() || drafts.size() > MOST_DRAFT_BYTES) {
      drafts = new ByteWriter(document.byteCount());
    }
    // A name is in one layer at most, so the search ends when all have been met.
    unmet = newFields.size();
    int place = 0;
    for (int i = layers.size() - 1; i >= 0; i--) {
      Layer layer = layers.get(i);
      int byOrigin = Contribution.compareOrigins(layer.record(), record);
      Layer survivors =
          unmet == 0 ? layer : contest(layer, record, byOrigin != 0, newFields, drafts);
      if (survivors.start == survivors.rankStart) {
        layers.remove(i);
      } else {
        layers.set(i, survivors);
        place += byOrigin <= 0 ? 1 : 0;
      }
    }
    int start = drafts.size();
    newFields.packRest(drafts);
    // An empty record stays until another comes, so that the result is {} rather than null.
    if (drafts.size() > start || layers.isEmpty()) {
      layers.add(place, finish(drafts, start, record));
    }
  }

  /** The layer's fields that outlast {@code record}. Drops those of the record that lose. */
  private Layer contest(
      Layer layer, Contribution record, boolean originsDiffer, FieldIndex index, ByteWriter out) {
    // Usually the two records' ranks and origins decide every field, so values are not compared.
    boolean settled = preference.isByRank() && originsDiffer;
    boolean layerWins = settled && preference.compare(layer.record(), record) < 0;
    int start = out.size();
    int uncopied = layer.start;
    for (field.moveTo(layer.array, layer.start, layer.rankStart); unmet > 0 && field.next(); ) {
      int rival = index.find(field);
      if (rival < 0) {
        continue;
      }
      unmet--;
      boolean stays = layerWins;
      if (nullsLose && field.isNull() != index.isNull(rival)) {
        stays = index.isNull(rival);
      } else if (!settled) {
        Contribution held = layer.record().withValue(field.value());
        stays = preference.compare(held, record.withValue(index.value(rival))) <= 0;
      }
      if (stays) {
        index.drop(rival);
      } else {
        if (uncopied < field.start()) {
          out.writeBytes(layer.array, uncopied, field.start() - uncopied);
        }
        uncopied = field.end();
      }
    }
    if (out.size() == start) {
      return new Layer(layer.array, uncopied, layer.rankStart, layer.end);
    }
    out.writeBytes(layer.array, uncopied, layer.end - uncopied);
    return new Layer(out.array(), start, out.size() - (layer.end - layer.rankStart), out.size());
  }

  /** Makes a layer of the fields that were written from {@code start} on. */
  private static Layer finish(ByteWriter out, int start, Contribution record) {
    int rankStart = out.size();
    record.writeRank(out);
    record.writeOrigin(out);
    return new Layer(out.array(), start, rankStart, out.size());
  }

  private Document fieldsOf(Layer layer) {
    return pages.fieldNames().unpack(layer.fields());
  }

  @Override
  public Value result() {
    if (layers.isEmpty()) {
      return Missing.NULL;
    }
    List<BytesValue> parts = new ArrayList<>(layers.size());
    layers.forEach(layer -> parts.add(layer.fields()));
    return pages.fieldNames().unpack(parts);
  }

  @Override
  public @Nullable Origin pickedFrom(@Nullable FieldName name) {
    List<Origin> origins =
        layers.stream()
            .filter(layer -> name == null || fieldsOf(layer).get(name) != Missing.ABSENT)
            .map(layer -> layer.record().origin())
            .toList();
    return origins.stream().map(Origin::input).distinct().count() == 1 ? origins.get(0) : null;
  }

  @Override
  public long resultBytes() {
    long bytes = 0;
    for (int i = 0; i < layers.size(); i++) {
      bytes += layers.get(i).fields().byteCount() + layers.get(i).record().rankBytes();
    }
    return bytes;
  }

  @Override
  public int fieldCount() {
    int count = 0;
    for (Layer layer : layers) {
      for (field.moveTo(layer.fields()); field.next(); ) {
        count++;
      }
    }
    return count;
  }

  @Override
  public Iterable<Contribution> kept() {
    return layers.stream().map(layer -> layer.record().withValue(fieldsOf(layer))).toList();
  }

  @Override
  public Comparator<Contribution> order() {
    return Contribution::byOrigin;
  }

  @Override
  public void reset() {
    layers.clear();
    if (drafts != null) {
      drafts.clear();
    }
    withUnknownNames = null;
  }

  @Override
  public void load(ByteReader in) {
    reset();
    for (int left = in.readCount(); left > 0; left--) {
      layers.add(in.array()[in.position()] == Encoding.OBJECT ? readFormat1(in) : read(in));
    }
  }

  private static Layer read(ByteReader in) {
    int size = in.readCount() / 2;
    in.skip(size);
    int rankStart = Encoding.pass(in);
    Origin.pass(in);
    return new Layer(in.array(), rankStart - size, rankStart, in.position());
  }

  private Layer readFormat1(ByteReader in) {
    ByteWriter packed = new ByteWriter();
    var unused = pages.fieldNames().pack((Document) Encoding.read(in), packed);
    Contribution record = Contribution.withoutValueAt(in.array(), Encoding.pass(in));
    Origin.pass(in);
    return finish(packed, 0, record);
  }

  @Override
  public void store(ByteWriter out) {
    out.writeVarint(layers.size());
    for (int i = 0; i < layers.size(); i++) {
      Layer layer = layers.get(i);
      out.writeVarint(2L * (layer.rankStart - layer.start) + 1);
      out.writeBytes(layer.array, layer.start, layer.end - layer.start);
    }
    if (withUnknownNames != null) {
      pages.noteFieldNames(withUnknownNames);
      withUnknownNames = null;
    }
  }
}
