package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.FieldFilter;
import dev.tenon.rollup.data.value.FieldIndex;
import dev.tenon.rollup.data.value.FieldName;
import dev.tenon.rollup.data.value.FieldNames;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.PackedFields;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.state.Pages;
import java.util.ArrayList;
import java.util.BitSet;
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
  /**
   * @param fields as {@link FieldNames} packs them
   * @param record of which only the rank and the origin count
   */
  private record Layer(BytesValue fields, Contribution record) {}

  private final Preference preference;
  private final boolean nullsLose;
  private final Pages pages;
  private final List<Layer> layers = new ArrayList<>();
  private final PackedFields field = new PackedFields();

  // These describe the record being added. A reader never adds, so the index is made on demand.
  private @Nullable FieldIndex newFields;
  private final BitSet beaten = new BitSet();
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
    beaten.clear();
    int place = 0;
    // A name is in one layer at most, so the search ends when all have been met. Most are in the
    // layer of the record's own input.
    unmet = newFields.size();
    int input = record.input();
    for (int round = 0; round < 2; round++) {
      for (int i = layers.size() - 1; i >= 0; i--) {
        Layer layer = layers.get(i);
        if ((layer.record.input() == input) == (round == 0)) {
          int byOrigin = Contribution.compareOrigins(layer.record, record);
          BytesValue survivors = contest(layer, record, byOrigin != 0, newFields);
          if (survivors.isEmpty()) {
            layers.remove(i);
            continue;
          }
          if (survivors.byteCount() != layer.fields.byteCount()) {
            layers.set(i, new Layer(survivors, layer.record));
          }
          place += byOrigin <= 0 ? 1 : 0;
        }
      }
    }
    BytesValue winners = newFields.without(beaten);
    // An empty record stays until another comes, so that the result is {} rather than null.
    if (!winners.isEmpty() || layers.isEmpty()) {
      layers.add(place, new Layer(winners, record));
    }
  }

  /** The layer's fields that outlast {@code record}. Notes those of the record that lose. */
  private BytesValue contest(
      Layer layer, Contribution record, boolean originsDiffer, FieldIndex index) {
    if (unmet == 0) {
      return layer.fields;
    }
    // Usually the two records' ranks and origins decide every field, so values are not compared.
    boolean settled = preference.isByRank() && originsDiffer;
    boolean layerWins = settled && preference.compare(layer.record, record) < 0;
    FieldFilter survivors = new FieldFilter(layer.fields);
    for (field.moveTo(layer.fields); unmet > 0 && field.next(); ) {
      int rival = index.find(field);
      if (rival < 0) {
        continue;
      }
      unmet--;
      boolean stays = layerWins;
      if (nullsLose && field.isNull() != index.isNull(rival)) {
        stays = index.isNull(rival);
      } else if (!settled) {
        Contribution held = layer.record.withValue(field.value());
        stays = preference.compare(held, record.withValue(index.value(rival))) <= 0;
      }
      if (stays) {
        beaten.set(rival);
      } else {
        survivors.drop(field);
      }
    }
    return survivors.rest();
  }

  private Document fieldsOf(Layer layer) {
    return pages.fieldNames().unpack(layer.fields);
  }

  @Override
  public Value result() {
    if (layers.isEmpty()) {
      return Missing.NULL;
    }
    List<BytesValue> parts = new ArrayList<>(layers.size());
    layers.forEach(layer -> parts.add(layer.fields));
    return pages.fieldNames().unpack(parts);
  }

  @Override
  public @Nullable Origin pickedFrom(@Nullable FieldName name) {
    List<Origin> origins =
        layers.stream()
            .filter(layer -> name == null || fieldsOf(layer).get(name) != Missing.ABSENT)
            .map(layer -> layer.record.origin())
            .toList();
    return origins.stream().map(Origin::input).distinct().count() == 1 ? origins.get(0) : null;
  }

  @Override
  public long resultBytes() {
    long bytes = 0;
    for (int i = 0; i < layers.size(); i++) {
      bytes += layers.get(i).fields.byteCount() + layers.get(i).record.rankBytes();
    }
    return bytes;
  }

  @Override
  public int fieldCount() {
    int count = 0;
    for (Layer layer : layers) {
      for (field.moveTo(layer.fields); field.next(); ) {
        count++;
      }
    }
    return count;
  }

  @Override
  public Iterable<Contribution> kept() {
    return layers.stream().map(layer -> layer.record.withValue(fieldsOf(layer))).toList();
  }

  @Override
  public Comparator<Contribution> order() {
    return Contribution::byOrigin;
  }

  @Override
  public void reset() {
    layers.clear();
    withUnknownNames = null;
  }

  @Override
  public void load(ByteReader in) {
    reset();
    for (int left = in.readCount(); left > 0; left--) {
      layers.add(new Layer(readFields(in), Contribution.readWithoutValue(in)));
    }
  }

  private BytesValue readFields(ByteReader in) {
    if (in.array()[in.position()] == Encoding.OBJECT) {
      ByteWriter packed = new ByteWriter();
      var unused = pages.fieldNames().pack((Document) Encoding.read(in), packed);
      return new BytesValue(packed.array(), 0, packed.size());
    }
    int size = in.readCount() / 2;
    in.skip(size);
    return new BytesValue(in.array(), in.position() - size, in.position());
  }

  @Override
  public void store(ByteWriter out) {
    out.writeVarint(layers.size());
    for (int i = 0; i < layers.size(); i++) {
      BytesValue fields = layers.get(i).fields;
      out.writeVarint(2L * fields.byteCount() + 1);
      out.writeBytes(fields.array(), fields.start(), fields.byteCount());
      layers.get(i).record.writeRank(out);
      layers.get(i).record.writeOrigin(out);
    }
    if (withUnknownNames != null) {
      pages.noteFieldNames(withUnknownNames);
      withUnknownNames = null;
    }
  }
}
