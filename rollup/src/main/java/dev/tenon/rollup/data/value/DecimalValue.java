package dev.tenon.rollup.data.value;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.Limits;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** An exact number with decimal places, or too large for an int. */
public final class DecimalValue extends NumberValue {
  private static final int MOST_ZEROS_WRITTEN_OUT = 40;

  /** Null for a small one, as amounts of money are: those are added and stored without it. */
  private final @Nullable BigDecimal large;

  final long unscaled;
  final byte scale;

  public DecimalValue(BigDecimal value) {
    large = value;
    unscaled = 0;
    scale = 0;
  }

  DecimalValue(long unscaled, byte scale) {
    large = null;
    this.unscaled = unscaled;
    this.scale = scale;
  }

  public BigDecimal value() {
    return large != null ? large : BigDecimal.valueOf(unscaled, scale);
  }

  public int scale() {
    return large != null ? large.scale() : scale;
  }

  boolean isSmall() {
    return large == null;
  }

  @Override
  public Kind kind() {
    return Kind.DECIMAL;
  }

  @Override
  public double toDouble() {
    return value().doubleValue();
  }

  @Override
  public BigDecimal toDecimal() {
    return value();
  }

  @Override
  public void writeTo(ByteWriter out) {
    if (large == null) {
      Encoding.writeSmallDecimal(out, unscaled, scale);
    } else {
      write(large, out);
    }
  }

  private static void write(BigDecimal value, ByteWriter out) {
    BigInteger unscaled = value.unscaledValue();
    if (unscaled.bitLength() < Long.SIZE && value.scale() == (byte) value.scale()) {
      Encoding.writeSmallDecimal(out, unscaled.longValue(), value.scale());
      return;
    }
    int start = Encoding.open(out, Encoding.BIG_DECIMAL);
    out.writeInt(value.scale());
    out.writeBytes(unscaled.toByteArray());
    Encoding.close(out, start);
  }

  @Override
  public String toString() {
    BigDecimal value = value();
    int zeros = Math.max(-value.scale(), value.scale() - value.precision());
    boolean readableBack = value.precision() - value.scale() <= Limits.NUMBER_DIGITS;
    return zeros <= MOST_ZEROS_WRITTEN_OUT && readableBack
        ? value.toPlainString()
        : value.toString();
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof DecimalValue other && value().equals(other.value());
  }

  @Override
  public int hashCode() {
    return value().hashCode();
  }
}
