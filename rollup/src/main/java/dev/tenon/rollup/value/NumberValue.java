package dev.tenon.rollup.value;

import java.math.BigDecimal;

/** Numbers in records are exact: an int or a decimal. A float only comes from SQL. */
public sealed interface NumberValue extends Value permits IntValue, DecimalValue, FloatValue {
  double toDouble();

  /** Every digit; for a float, which must be finite, the shortest digits that identify it. */
  BigDecimal toDecimal();

  default boolean isFinite() {
    return true;
  }

  /** An int if {@code number} has no decimal places and fits, else a decimal. */
  static NumberValue exact(BigDecimal number) {
    return number.scale() == 0 && number.unscaledValue().bitLength() < Long.SIZE
        ? new IntValue(number.longValue())
        : new DecimalValue(number);
  }
}
