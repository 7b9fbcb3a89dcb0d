package dev.tenon.rollup.data.value;

import dev.tenon.rollup.data.error.Limits;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Arithmetic that never wraps: exact operands give an exact result, and a float gives a float. */
public final class Numbers {
  private Numbers() {}

  /**
   * The exact number in {@code text}, or null if there is none or it passes the limit on digits.
   */
  public static @Nullable NumberValue parse(String text) {
    // Parsing takes quadratic time, so look at the length first.
    if (text.length() > 2 * Limits.NUMBER_DIGITS) {
      return null;
    }
    try {
      BigDecimal number = new BigDecimal(text);
      return withinLimit(number) ? NumberValue.exact(number) : null;
    } catch (NumberFormatException notANumber) {
      return null;
    }
  }

  public static NumberValue add(NumberValue left, NumberValue right) {
    if (left instanceof IntValue a && right instanceof IntValue b) {
      long sum = a.value() + b.value();
      if (!overflowed(a.value(), b.value(), sum)) {
        return new IntValue(sum);
      }
    } else if (left instanceof DecimalValue a
        && right instanceof DecimalValue b
        && a.isSmall()
        && b.isSmall()
        && a.scale == b.scale
        && a.scale != 0) {
      long sum = a.unscaled + b.unscaled;
      if (!overflowed(a.unscaled, b.unscaled, sum)) {
        return new DecimalValue(sum, a.scale);
      }
    }
    return eitherIsFloat(left, right)
        ? new FloatValue(left.toDouble() + right.toDouble())
        : NumberValue.exact(left.toDecimal().add(right.toDecimal()));
  }

  private static boolean overflowed(long left, long right, long sum) {
    return ((left ^ sum) & (right ^ sum)) < 0;
  }

  public static NumberValue negate(NumberValue number) {
    if (number instanceof IntValue integer && integer.value() != Long.MIN_VALUE) {
      return new IntValue(-integer.value());
    }
    return number instanceof FloatValue
        ? new FloatValue(-number.toDouble())
        : NumberValue.exact(number.toDecimal().negate());
  }

  public static boolean eitherIsFloat(NumberValue left, NumberValue right) {
    return left instanceof FloatValue || right instanceof FloatValue;
  }

  /**
   * Whether {@code number} has few enough digits, written out, for {@link Limits#NUMBER_DIGITS}.
   */
  public static boolean withinLimit(BigDecimal number) {
    return number.precision() <= Limits.NUMBER_DIGITS
        && Math.abs((long) number.scale()) <= Limits.NUMBER_DIGITS;
  }
}
