package dev.tenon.rollup.data.value;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * An exact sum, as {@link Numbers#add} gives it. Amounts mostly have one scale and a total that
 * fits a long, and those are added as they are encoded.
 */
public final class RunningSum {
  private static final int NOT_SMALL = -1;

  private long unscaled;
  private int scale;

  /** The sum, if its scale is {@link #NOT_SMALL}. */
  private @Nullable NumberValue large;

  public void reset() {
    unscaled = 0;
    scale = 0;
    large = null;
  }

  public NumberValue get() {
    if (large != null) {
      return large;
    }
    return scale == 0 ? new IntValue(unscaled) : new DecimalValue(unscaled, (byte) scale);
  }

  public void set(NumberValue number) {
    reset();
    if (number instanceof IntValue integer) {
      unscaled = integer.value();
    } else if (number instanceof DecimalValue decimal && decimal.isSmall() && decimal.scale > 0) {
      unscaled = decimal.unscaled;
      scale = decimal.scale;
    } else {
      scale = NOT_SMALL;
      large = number;
    }
  }

  public void add(NumberValue exact) {
    set(Numbers.add(get(), exact));
  }

  /** Adds the encoded number if it has this sum's scale and fits. Returns whether it did. */
  public boolean addIfAlike(byte[] array, int position) {
    if (scale == NOT_SMALL || scale != scaleAt(array, position)) {
      return false;
    }
    long term = unscaledAt(array, position, scale);
    if (Numbers.overflowed(unscaled, term, unscaled + term)) {
      return false;
    }
    unscaled += term;
    return true;
  }

  public boolean hasDecimalPlaces() {
    return scale > 0;
  }

  public void load(ByteReader in) {
    int position = Encoding.pass(in);
    scale = scaleAt(in.array(), position);
    if (scale == NOT_SMALL) {
      large = (NumberValue) Encoding.valueAt(in.array(), position);
    } else {
      large = null;
      unscaled = unscaledAt(in.array(), position, scale);
    }
  }

  public void store(ByteWriter out) {
    if (large != null) {
      large.writeTo(out);
    } else if (scale == 0) {
      Encoding.writeInt(out, unscaled);
    } else {
      Encoding.writeSmallDecimal(out, unscaled, scale);
    }
  }

  private static int scaleAt(byte[] array, int position) {
    int kind = array[position] & 0xF0;
    if (kind == Encoding.INT) {
      return 0;
    }
    return kind == Encoding.SMALL_DECIMAL && array[position + 1] > 0
        ? array[position + 1]
        : NOT_SMALL;
  }

  private static long unscaledAt(byte[] array, int position, int scale) {
    return ByteReader.lowBytesAt(array, position + (scale == 0 ? 1 : 2), array[position] & 0x0F);
  }
}
