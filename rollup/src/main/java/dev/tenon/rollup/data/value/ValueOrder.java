package dev.tenon.rollup.data.value;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The one total order of values: by {@link Kind}, then within the kind. Numbers order by size, with
 * NaN last; arrays element by element; objects field by field, in order of name.
 */
public final class ValueOrder {
  private static final long MICROS_PER_MONTH = 30 * TimestampValue.MICROS_PER_DAY;

  private ValueOrder() {}

  public static int compare(Value left, Value right) {
    if (left instanceof IntValue a && right instanceof IntValue b) {
      return Long.compare(a.value(), b.value());
    }
    if (left instanceof NumberValue a && right instanceof NumberValue b) {
      return compareNumbers(a, b);
    }
    Kind kind = left.kind();
    return kind == right.kind() ? compareAlike(kind, left, right) : kind.compareTo(right.kind());
  }

  /** Refines {@link #compare} until only equal values tie: 42 and 42.0 do not. */
  public static int compareStrictly(Value left, Value right) {
    int order = compare(left, right);
    return order != 0 || left.equals(right)
        ? order
        : ArrayValue.of(left).compareBytes(ArrayValue.of(right));
  }

  private static int compareAlike(Kind kind, Value left, Value right) {
    return switch (kind) {
      case ABSENT, NULL -> 0;
      case BOOLEAN -> Boolean.compare(left.isTrue(), right.isTrue());
      case INT, DECIMAL, FLOAT -> compareNumbers((NumberValue) left, (NumberValue) right);
      case STRING, BYTES -> ((Span) left).compareBytes((Span) right);
      case DATE -> Integer.compare(((DateValue) left).epochDays(), ((DateValue) right).epochDays());
      case TIME ->
          Long.compare(((TimeValue) left).microsOfDay(), ((TimeValue) right).microsOfDay());
      case TIMESTAMP ->
          Long.compare(
              ((TimestampValue) left).epochMicros(), ((TimestampValue) right).epochMicros());
      case INTERVAL -> compareIntervals((IntervalValue) left, (IntervalValue) right);
      case ARRAY -> compareInTurn(((ArrayValue) left).iterator(), ((ArrayValue) right).iterator());
      case OBJECT ->
          left.equals(right)
              ? 0
              : compareInTurn(namesAndValues((Document) left), namesAndValues((Document) right));
    };
  }

  private static int compareNumbers(NumberValue left, NumberValue right) {
    if (left instanceof FloatValue a && right instanceof FloatValue b) {
      // Adding zero turns -0.0 into 0.0.
      return Double.compare(a.value() + 0.0, b.value() + 0.0);
    }
    if (left instanceof FloatValue || right instanceof FloatValue) {
      if (!left.isFinite() || !right.isFinite()) {
        return Double.compare(
            left.isFinite() ? 0 : left.toDouble(), right.isFinite() ? 0 : right.toDouble());
      }
      // Rounding keeps order, so only a tie needs the digits.
      int roughly = Double.compare(left.toDouble() + 0.0, right.toDouble() + 0.0);
      if (roughly != 0) {
        return roughly;
      }
    }
    return left.toDecimal().compareTo(right.toDecimal());
  }

  private static int compareIntervals(IntervalValue left, IntervalValue right) {
    int byLength = roughMicros(left).compareTo(roughMicros(right));
    return byLength != 0 ? byLength : Integer.compare(left.months(), right.months());
  }

  private static BigInteger roughMicros(IntervalValue interval) {
    return BigInteger.valueOf(interval.months())
        .multiply(BigInteger.valueOf(MICROS_PER_MONTH))
        .add(BigInteger.valueOf(interval.micros()));
  }

  private static int compareInTurn(Iterator<Value> left, Iterator<Value> right) {
    while (left.hasNext() && right.hasNext()) {
      int order = compare(left.next(), right.next());
      if (order != 0) {
        return order;
      }
    }
    return Boolean.compare(left.hasNext(), right.hasNext());
  }

  private static Iterator<Value> namesAndValues(Document document) {
    List<Value> flat = new ArrayList<>();
    byName(document)
        .forEach(
            (name, value) -> {
              flat.add(name);
              flat.add(value);
            });
    return flat.iterator();
  }

  static Map<TextValue, Value> byName(Document document) {
    Map<TextValue, Value> sorted = new TreeMap<>(Span::compareBytes);
    for (Fields field = document.fields(); field.next(); ) {
      sorted.put(field.name(), field.value());
    }
    return sorted;
  }
}
