package dev.tenon.rollup.data.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tenon.rollup.data.bytes.ByteWriter;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

public final class FloatValue extends NumberValue {
  // Between these, a float is written with a decimal point and no exponent.
  private static final double LEAST_PLAIN = 1e-3;
  private static final double LEAST_WITH_EXPONENT = 1e7;

  /** That makes at most 13 digits, and no two such numbers are the same float. */
  private static final int MOST_PLACES_TRIED = 6;

  private final double value;

  public FloatValue(double value) {
    this.value = value;
  }

  public double value() {
    return value;
  }

  @Override
  public Kind kind() {
    return Kind.FLOAT;
  }

  @Override
  public double toDouble() {
    return value;
  }

  @Override
  public BigDecimal toDecimal() {
    return toExact().value();
  }

  /** The same digits as {@link #toDecimal}. Most amounts have few, and those need no text. */
  public DecimalValue toExact() {
    if (Math.abs(value) >= LEAST_PLAIN && Math.abs(value) < LEAST_WITH_EXPONENT) {
      double power = 10;
      for (byte scale = 1; scale <= MOST_PLACES_TRIED; scale++, power *= 10) {
        double unscaled = Math.rint(value * power);
        if (unscaled / power == value) {
          return new DecimalValue((long) unscaled, scale);
        }
      }
    }
    return new DecimalValue(new BigDecimal(toString()));
  }

  @Override
  public boolean isFinite() {
    return Double.isFinite(value);
  }

  @Override
  public void writeTo(ByteWriter out) {
    out.writeByte(Encoding.FLOAT);
    out.writeLong(Double.doubleToLongBits(value));
  }

  /** Not the JDK's digits: those changed in Java 19, and stored keys depend on them. */
  @Override
  public String toString() {
    return NumberOutput.toString(value, true);
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof FloatValue other && Double.compare(value, other.value) == 0;
  }

  @Override
  public int hashCode() {
    return Double.hashCode(value);
  }
}
