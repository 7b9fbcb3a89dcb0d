package dev.tenon.rollup.value;

import dev.tenon.rollup.bytes.ByteWriter;
import java.math.BigDecimal;

public record IntValue(long value) implements NumberValue {
  @Override
  public Kind kind() {
    return Kind.INT;
  }

  @Override
  public double toDouble() {
    return (double) value;
  }

  @Override
  public BigDecimal toDecimal() {
    return BigDecimal.valueOf(value);
  }

  @Override
  public void writeTo(ByteWriter out) {
    Encoding.writeInt(out, value);
  }

  @Override
  public String toString() {
    return Long.toString(value);
  }
}
