package dev.tenon.rollup.value;

import dev.tenon.rollup.bytes.ByteWriter;
import java.time.LocalDate;

public record DateValue(int epochDays) implements Value {
  public static DateValue of(LocalDate date) {
    return new DateValue(Math.toIntExact(date.toEpochDay()));
  }

  public LocalDate toLocalDate() {
    return LocalDate.ofEpochDay(epochDays);
  }

  public TimestampValue atMidnight() {
    return new TimestampValue(Math.multiplyExact(TimestampValue.MICROS_PER_DAY, epochDays));
  }

  @Override
  public Kind kind() {
    return Kind.DATE;
  }

  @Override
  public void writeTo(ByteWriter out) {
    out.writeByte(Encoding.DATE);
    out.writeInt(epochDays);
  }

  @Override
  public String toString() {
    return toLocalDate().toString();
  }
}
