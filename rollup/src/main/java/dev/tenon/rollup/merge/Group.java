package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.Limits;
import dev.tenon.rollup.data.row.EncodedRow;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.FieldName;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.NumberValue;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.state.Pages;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The merged state of one key.
 *
 * <pre>
 * for each key part: varint records that did not spell it as text
 * for each function: its accumulator
 * </pre>
 */
public final class Group {
  /** An absent value and an absent rank. */
  private static final int BYTES_OF_NOTHING = 2;

  /** A value that is kept as a view keeps all that its record contributed. */
  private static final int MOST_BYTES_KEPT_FOR_A_VIEW = 128;

  private final long[] spelledAsValue;
  private final Accumulator[] accumulators;
  private boolean staysInMemory;

  /** A group that lives in memory and is only added to, as in a query. */
  public Group(Grouping grouping) {
    this(grouping, Set.of(), new Pages());
    staysInMemory = true;
  }

  public Group(Grouping grouping, Set<Integer> retractingInputs, Pages pages) {
    spelledAsValue = new long[grouping.keys().size()];
    accumulators = new Accumulator[grouping.aggregates().size()];
    Arrays.setAll(
        accumulators, i -> grouping.aggregates().get(i).newAccumulator(retractingInputs, pages));
  }

  /** Takes what {@link Grouping#contribute} gave. */
  public void add(EncodedRow contributions) {
    apply(contributions, 1);
  }

  /** Takes back what was added from an input that retracts. */
  public void retract(EncodedRow contributions) {
    apply(contributions, -1);
  }

  private void apply(EncodedRow contributions, int sign) {
    byte[] array = contributions.array();
    int position = 0;
    for (int part = 0; part < spelledAsValue.length; part++) {
      spelledAsValue[part] += Encoding.isText(array, position) ? 0 : sign;
      position = Encoding.skip(array, position);
    }
    for (Accumulator accumulator : accumulators) {
      if (Encoding.isAbsent(array, position)) {
        position += BYTES_OF_NOTHING;
      } else {
        int rankStart = Encoding.skip(array, position);
        Contribution given = Contribution.at(array, position, rankStart, contributions.origin());
        if (sign > 0) {
          accumulator.add(
              staysInMemory && array.length > MOST_BYTES_KEPT_FOR_A_VIEW ? given.copy() : given);
        } else {
          ((Accumulator.Reversible) accumulator).retract(given);
        }
        position = Encoding.skip(array, rankStart);
      }
    }
  }

  /**
   * Takes in all of another group of the same grouping, which stays as it is. Both must be of
   * streams. Lists get the other's values after their own; the BY_OFFSET functions interleave the
   * two by origin, so origins must be in order of arrival.
   */
  public void absorb(Group other) {
    for (int part = 0; part < spelledAsValue.length; part++) {
      spelledAsValue[part] += other.spelledAsValue[part];
    }
    for (int i = 0; i < accumulators.length; i++) {
      accumulators[i].absorb(other.accumulators[i]);
    }
  }

  /** The key's parts, then each function's result. An integer that only came as text stays text. */
  public Tuple result(Key key) {
    return result(key, slot -> true);
  }

  /** The same, with null for each function whose slot is not {@code wanted}. */
  public Tuple result(Key key, IntPredicate wanted) {
    Value[] values = new Value[spelledAsValue.length + accumulators.length];
    Iterator<Value> parts = key.asArray().iterator();
    for (int slot = 0; slot < spelledAsValue.length; slot++) {
      Value part = parts.next();
      boolean wasText = spelledAsValue[slot] == 0 && part instanceof NumberValue;
      values[slot] = wasText ? TextValue.of(part.toString()) : part;
    }
    for (int i = 0; i < accumulators.length; i++) {
      int slot = spelledAsValue.length + i;
      values[slot] = wanted.test(slot) ? accumulators[i].result() : Missing.NULL;
    }
    return Tuple.of(values);
  }

  /** The record that the value in this slot of the result, or this field of it, was picked from. */
  public @Nullable Origin pickedFrom(int slot, @Nullable FieldName field) {
    int function = slot - spelledAsValue.length;
    return function < 0 ? null : accumulators[function].pickedFrom(field);
  }

  /** The limit on a row's size that this group has passed, in words, if any. */
  public @Nullable String passedLimit() {
    return passedLimit(0);
  }

  /** The same, if it may have so many bytes more. */
  public @Nullable String passedLimit(long extraBytes) {
    long bytes = resultBytes();
    if (bytes > Limits.ROW_BYTES + extraBytes) {
      return "The row would be larger than "
          + (Limits.ROW_BYTES >> 20)
          + " MiB, counting the values that DISTINCT keeps. Group by a finer key, or give any ARRAY_AGG a LIMIT.";
    }
    // Counting fields means walking them, and each takes more than a byte.
    if (bytes > Limits.FIELDS_PER_ROW
        && Arrays.stream(accumulators).mapToInt(Accumulator::fieldCount).sum()
            > Limits.FIELDS_PER_ROW) {
      return "The row would have more than "
          + Limits.FIELDS_PER_ROW
          + " fields. Use MAP_AGG for names that are data.";
    }
    return null;
  }

  /** About how large the results are that can grow. */
  public long resultBytes() {
    long bytes = 0;
    for (Accumulator accumulator : accumulators) {
      bytes += accumulator.resultBytes();
    }
    return bytes;
  }

  /** About how many bytes of values the group holds. */
  public long heldBytes() {
    long bytes = 0;
    for (Accumulator accumulator : accumulators) {
      bytes += accumulator.heldBytes();
    }
    return bytes;
  }

  public void reset() {
    Arrays.fill(spelledAsValue, 0);
    for (Accumulator accumulator : accumulators) {
      accumulator.reset();
    }
  }

  public void load(ByteReader in) {
    for (int part = 0; part < spelledAsValue.length; part++) {
      spelledAsValue[part] = in.readVarint();
    }
    Contribution previous = null;
    for (Accumulator accumulator : accumulators) {
      if (accumulator instanceof OneContribution one) {
        previous = one.load(in, previous);
      } else {
        accumulator.load(in);
      }
    }
  }

  public void store(ByteWriter out) {
    for (long count : spelledAsValue) {
      out.writeVarint(count);
    }
    Contribution previous = null;
    for (Accumulator accumulator : accumulators) {
      if (accumulator instanceof OneContribution one) {
        previous = one.store(out, previous);
      } else {
        accumulator.store(out);
      }
    }
  }

  /** Deletes the group's pages. */
  public void erase() {
    for (Accumulator accumulator : accumulators) {
      accumulator.erase();
    }
  }
}
