package dev.tenon.rollup.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tenon.rollup.bytes.ByteWriter;
import java.math.BigDecimal;

public record FloatValue(double value) implements NumberValue {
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
    return new BigDecimal(toString());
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
}
