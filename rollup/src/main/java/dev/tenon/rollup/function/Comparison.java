package dev.tenon.rollup.function;

import dev.tenon.rollup.value.BooleanValue;
import dev.tenon.rollup.value.Key;
import dev.tenon.rollup.value.Missing;
import dev.tenon.rollup.value.NumberValue;
import dev.tenon.rollup.value.TextValue;
import dev.tenon.rollup.value.Value;
import dev.tenon.rollup.value.ValueOrder;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** What {@code =} and {@code <} mean. */
final class Comparison {
  private Comparison() {}

  /** Whether the two have equal {@link Key}s; the common kinds are settled without making them. */
  static boolean equal(Value left, Value right) {
    if (left instanceof TextValue && right instanceof TextValue) {
      return left.equals(right);
    }
    if (left instanceof NumberValue && right instanceof NumberValue) {
      return ValueOrder.compare(left, right) == 0;
    }
    return left.equals(right) || Key.canonical(left).equals(Key.canonical(right));
  }

  /** Whether their order satisfies {@code holds}, or null if they have none. */
  static Value ordered(Value left, Value right, IntPredicate holds) {
    Value a = left;
    Value b = right;
    if (left.kind() != right.kind()) {
      boolean times = Times.isInstant(left) || Times.isInstant(right);
      a = times ? Times.instantOf(left) : numberOf(left);
      b = times ? Times.instantOf(right) : numberOf(right);
    }
    return a == null || b == null
        ? Missing.NULL
        : BooleanValue.of(holds.test(ValueOrder.compare(a, b)));
  }

  private static @Nullable NumberValue numberOf(Value value) {
    if (value instanceof TextValue text) {
      return text.asPlainInteger();
    }
    return value instanceof NumberValue number ? number : null;
  }
}
