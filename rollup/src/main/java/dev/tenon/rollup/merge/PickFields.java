package dev.tenon.rollup.merge;

import dev.tenon.rollup.bytes.ByteReader;
import dev.tenon.rollup.bytes.ByteWriter;
import dev.tenon.rollup.row.Origin;
import dev.tenon.rollup.value.Document;
import dev.tenon.rollup.value.FieldIndex;
import dev.tenon.rollup.value.FieldName;
import dev.tenon.rollup.value.Fields;
import dev.tenon.rollup.value.Missing;
import dev.tenon.rollup.value.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code MAX_BY(i.*, by)} and its kin: a {@link Pick} for each field. Fields that were won by the
 * same record form a layer and share its rank and origin, so a row holds about one per input.
 *
 * <p>Stored as a varint count and the layers, in order of origin.
 */
final class PickFields implements Accumulator.Selecting {
  private final Preference preference;
  private final boolean nullsLose;
  private final List<Contribution> layers = new ArrayList<>();

  // About the record being added. A reader never adds, so the index is made on demand.
  private @Nullable FieldIndex newFields;
  private final BitSet beaten = new BitSet();

  PickFields(Preference preference, boolean nullsLose) {
    this.preference = preference;
    this.nullsLose = nullsLose;
  }

  @Override
  public void add(Contribution record) {
    if (newFields == null) {
      newFields = new FieldIndex();
    }
    newFields.reset(fieldsOf(record));
    beaten.clear();
    int place = 0;
    for (int i = layers.size() - 1; i >= 0; i--) {
      Contribution layer = layers.get(i);
      Document survivors = contest(layer, record, newFields);
      if (survivors.isEmpty()) {
        layers.remove(i);
      } else {
        layers.set(i, withValue(layer, survivors));
        place += layer.origin().compareTo(record.origin()) <= 0 ? 1 : 0;
      }
    }
    Document winners = unbeatenFields(record);
    // An empty record stays until another comes, so that the result is {} rather than null.
    if (!winners.isEmpty() || layers.isEmpty()) {
      layers.add(place, withValue(record, winners));
    }
  }

  /** The layer's fields that outlast {@code record}. Notes those of the record that lose. */
  private Document contest(Contribution layer, Contribution record, FieldIndex index) {
    Document fields = fieldsOf(layer);
    // Mostly the two records' ranks and origins settle every field, whatever its values.
    boolean settled =
        preference.isByRank() && !nullsLose && layer.origin().compareTo(record.origin()) != 0;
    boolean layerWins = settled && preference.compare(layer, record) < 0;
    Document.Builder survivors = null;
    for (Fields field = fields.fields(); field.next(); ) {
      int rival = index.find(field);
      boolean stays = rival < 0;
      if (!stays) {
        stays =
            settled
                ? layerWins
                : beats(withValue(layer, field.value()), withValue(record, index.value(rival)));
        if (stays) {
          beaten.set(rival);
        }
      }
      if (survivors != null && stays) {
        survivors.add(field);
      } else if (survivors == null && !stays) {
        survivors = Document.builder(fields.byteCount()).addAll(field.earlier());
      }
    }
    return survivors == null ? fields : survivors.build();
  }

  private boolean beats(Contribution held, Contribution rival) {
    if (nullsLose && held.value().isMissing() != rival.value().isMissing()) {
      return rival.value().isMissing();
    }
    return preference.compare(held, rival) <= 0;
  }

  private Document unbeatenFields(Contribution record) {
    Document fields = fieldsOf(record);
    if (beaten.isEmpty()) {
      return fields;
    }
    Document.Builder winners = Document.builder(fields.byteCount());
    Fields field = fields.fields();
    for (int number = 0; field.next(); number++) {
      if (!beaten.get(number)) {
        winners.add(field);
      }
    }
    return winners.build();
  }

  private static Document fieldsOf(Contribution layer) {
    return (Document) layer.value();
  }

  private static Contribution withValue(Contribution contribution, Value value) {
    return new Contribution(value, contribution.rank(), contribution.origin());
  }

  @Override
  public Value result() {
    if (layers.isEmpty()) {
      return Missing.NULL;
    }
    Document.Builder all = Document.builder((int) resultBytes());
    layers.forEach(layer -> all.addAll(fieldsOf(layer)));
    return all.build();
  }

  @Override
  public @Nullable Origin pickedFrom(@Nullable FieldName field) {
    List<Origin> origins =
        layers.stream()
            .filter(layer -> field == null || fieldsOf(layer).get(field) != Missing.ABSENT)
            .map(Contribution::origin)
            .toList();
    return origins.stream().map(Origin::input).distinct().count() == 1 ? origins.get(0) : null;
  }

  @Override
  public long resultBytes() {
    long bytes = 0;
    for (int i = 0; i < layers.size(); i++) {
      bytes += layers.get(i).estimateBytes();
    }
    return bytes;
  }

  @Override
  public int fieldCount() {
    return layers.stream().mapToInt(layer -> fieldsOf(layer).size()).sum();
  }

  @Override
  public Iterable<Contribution> kept() {
    return layers;
  }

  @Override
  public Comparator<Contribution> order() {
    return Contribution::byOrigin;
  }

  @Override
  public void reset() {
    layers.clear();
  }

  @Override
  public void load(ByteReader in) {
    layers.clear();
    for (int left = in.readCount(); left > 0; left--) {
      layers.add(Contribution.CODEC.read(in));
    }
  }

  @Override
  public void store(ByteWriter out) {
    out.writeVarint(layers.size());
    for (int i = 0; i < layers.size(); i++) {
      Contribution.CODEC.write(layers.get(i), out);
    }
  }
}
