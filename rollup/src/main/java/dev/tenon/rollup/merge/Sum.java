package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.DecimalValue;
import dev.tenon.rollup.data.value.FloatValue;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.NumberValue;
import dev.tenon.rollup.data.value.Numbers;
import dev.tenon.rollup.data.value.RunningSum;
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
  private final boolean averages;
  private final RunningSum total = new RunningSum();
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
    if (contribution.addValueIfAlike(total)) {
      count++;
      decimals += total.hasDecimalPlaces() ? 1 : 0;
    } else {
      apply((NumberValue) contribution.value(), 1);
    }
  }

  @Override
  public void retract(Contribution contribution) {
    apply((NumberValue) contribution.value(), -1);
    // The scale is trimmed, or a retracted value's decimal places would stay in the result.
    total.set((NumberValue) Key.canonical(total.get()));
  }

  @Override
  public void absorb(Accumulator other) {
    Sum sum = (Sum) other;
    total.add(sum.total.get());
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
      total.add(sign > 0 ? exact : Numbers.negate(exact));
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
    NumberValue sum = total.get();
    if (averages) {
      BigDecimal mean = sum.toDecimal().divide(BigDecimal.valueOf(count), MathContext.DECIMAL128);
      return new FloatValue(mean.doubleValue());
    }
    if (floats > 0) {
      return new FloatValue(sum.toDouble());
    }
    // A sum of decimals stays a decimal, or dividing it would truncate.
    return decimals > 0 && sum instanceof IntValue
        ? new DecimalValue(sum.toDecimal().setScale(1))
        : sum;
  }

  @Override
  public void reset() {
    total.reset();
    count = 0;
    decimals = 0;
    floats = 0;
    positiveInfinities = 0;
    negativeInfinities = 0;
  }

  @Override
  public void load(ByteReader in) {
    count = in.readVarint();
    total.load(in);
    decimals = in.readVarint();
    floats = in.readVarint();
    positiveInfinities = floats == 0 ? 0 : in.readVarint();
    negativeInfinities = floats == 0 ? 0 : in.readVarint();
  }

  @Override
  public void store(ByteWriter out) {
    out.writeVarint(count);
    total.store(out);
    out.writeVarint(decimals);
    out.writeVarint(floats);
    if (floats != 0) {
      out.writeVarint(positiveInfinities);
      out.writeVarint(negativeInfinities);
    }
  }
}
