package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.DecimalValue;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.FloatValue;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.NumberValue;
import dev.tenon.rollup.data.value.Numbers;
import dev.tenon.rollup.data.value.Value;
import java.math.BigDecimal;
import java.math.MathContext;

/**
 * SUM and AVG. Floats are summed exactly too, so that the result does not depend on order or on
 * retractions.
 *
 * <pre>
 * varint count, total, varint decimals, varint floats; unless that is 0: varint +∞s, varint −∞s
 * </pre>
 *
 * NaN counts as one infinity of each sign.
 */
final class Sum implements Accumulator.Reversible {
  private static final IntValue ZERO = new IntValue(0);

  private final boolean averages;
  private NumberValue total = ZERO;
  private long count;
  private long decimals;
  private long floats;
  private long positiveInfinities;
  private long negativeInfinities;

  Sum(boolean averages) {
    this.averages = averages;
  }

  @Override
  public void add(Contribution contribution) {
    apply((NumberValue) contribution.value(), 1);
  }

  @Override
  public void retract(Contribution contribution) {
    apply((NumberValue) contribution.value(), -1);
    // The scale is trimmed, or a retracted value's decimal places would stay in the result.
    total = (NumberValue) Key.canonical(total);
  }

  @Override
  public void absorb(Accumulator other) {
    Sum sum = (Sum) other;
    total = Numbers.add(total, sum.total);
    count += sum.count;
    decimals += sum.decimals;
    floats += sum.floats;
    positiveInfinities += sum.positiveInfinities;
    negativeInfinities += sum.negativeInfinities;
  }

  private void apply(NumberValue number, int sign) {
    count += sign;
    decimals += number instanceof DecimalValue decimal && decimal.scale() != 0 ? sign : 0;
    floats += number instanceof FloatValue ? sign : 0;
    if (number.isFinite()) {
      NumberValue exact = number instanceof FloatValue inexact ? inexact.toExact() : number;
      total = Numbers.add(total, sign > 0 ? exact : Numbers.negate(exact));
    } else {
      positiveInfinities += number.toDouble() < 0 ? 0 : sign;
      negativeInfinities += number.toDouble() > 0 ? 0 : sign;
    }
  }

  @Override
  public Value result() {
    if (count == 0) {
      return Missing.NULL;
    }
    if (positiveInfinities > 0 || negativeInfinities > 0) {
      return new FloatValue(
          (positiveInfinities > 0 ? Double.POSITIVE_INFINITY : 0)
              + (negativeInfinities > 0 ? Double.NEGATIVE_INFINITY : 0));
    }
    if (averages) {
      BigDecimal mean = total.toDecimal().divide(BigDecimal.valueOf(count), MathContext.DECIMAL128);
      return new FloatValue(mean.doubleValue());
    }
    if (floats > 0) {
      return new FloatValue(total.toDouble());
    }
    // A sum of decimals stays a decimal, or dividing it would truncate.
    return decimals > 0 && total instanceof IntValue
        ? new DecimalValue(total.toDecimal().setScale(1))
        : total;
  }

  @Override
  public void reset() {
    total = ZERO;
    count = 0;
    decimals = 0;
    floats = 0;
    positiveInfinities = 0;
    negativeInfinities = 0;
  }

  @Override
  public void load(ByteReader in) {
    count = in.readVarint();
    total = (NumberValue) Encoding.read(in);
    decimals = in.readVarint();
    floats = in.readVarint();
    positiveInfinities = floats == 0 ? 0 : in.readVarint();
    negativeInfinities = floats == 0 ? 0 : in.readVarint();
  }

  @Override
  public void store(ByteWriter out) {
    out.writeVarint(count);
    Encoding.write(total, out);
    out.writeVarint(decimals);
    out.writeVarint(floats);
    if (floats != 0) {
      out.writeVarint(positiveInfinities);
      out.writeVarint(negativeInfinities);
    }
  }
}
