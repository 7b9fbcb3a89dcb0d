package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;

/** COUNT and COUNT_IF. Stored as a varint. */
sealed class Count implements Accumulator.Reversible {
  private long count;

  @Override
  public void add(Contribution contribution) {
    count++;
  }

  @Override
  public void retract(Contribution contribution) {
    count--;
  }

  @Override
  public void absorb(Accumulator other) {
    count += ((Count) other).count;
  }

  @Override
  public Value result() {
    return new IntValue(count);
  }

  @Override
  public void reset() {
    count = 0;
  }

  @Override
  public void load(ByteReader in) {
    count = in.readVarint();
  }

  @Override
  public void store(ByteWriter out) {
    out.writeVarint(count);
  }

  /** Gives a constant while the count is 0, and otherwise null. */
  static final class IfZero extends Count {
    private final Value constant;

    IfZero(Value constant) {
      this.constant = constant;
    }

    @Override
    public Value result() {
      return super.count == 0 ? constant : Missing.NULL;
    }
  }
}
