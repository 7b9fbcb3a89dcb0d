package dev.tenon.rollup.data.value;

import dev.tenon.rollup.data.error.Limits;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Arithmetic that never wraps: exact operands give an exact result, and a float gives a float. */
public final class Numbers {
  private static final long TOO_LARGE = Long.MIN_VALUE;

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
    } else if (isSmall(left) && isSmall(right)) {
      int scale = Math.max(scaleOf(left), scaleOf(right));
      long one = unscaled(left, scale);
      long other = unscaled(right, scale);
      if (scale > 0
          && one != TOO_LARGE
          && other != TOO_LARGE
          && !overflowed(one, other, one + other)) {
        return new DecimalValue(one + other, (byte) scale);
      }
    }
    return eitherIsFloat(left, right)
        ? new FloatValue(left.toDouble() + right.toDouble())
        : NumberValue.exact(left.toDecimal().add(right.toDecimal()));
  }

  private static boolean isSmall(NumberValue number) {
    return number instanceof IntValue
        || (number instanceof DecimalValue decimal && decimal.isSmall());
  }

  private static int scaleOf(NumberValue small) {
    return small instanceof DecimalValue decimal ? decimal.scale : 0;
  }

  /** A small number's digits at that scale, which is no less than its own. */
  private static long unscaled(NumberValue small, int scale) {
    long digits =
        small instanceof DecimalValue decimal ? decimal.unscaled : ((IntValue) small).value();
    for (int places = scaleOf(small); places < scale; places++) {
      if (digits > Long.MAX_VALUE / 10 || digits < Long.MIN_VALUE / 10) {
        return TOO_LARGE;
      }
      digits *= 10;
    }
    return digits;
  }

  static boolean overflowed(long left, long right, long sum) {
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
