package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.BooleanValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Arguments;
import java.util.function.Function;

/** What a record's arguments contribute, for the functions that have no intake of their own. */
final class Intakes {
  private Intakes() {}

  static void give(Value value, Value rank, ByteWriter out) {
    Encoding.write(value, out);
    Encoding.write(rank, out);
  }

  /** Null counts only if the last of the further arguments is FALSE. */
  static void valueOrWantedNull(Arguments arguments, ByteWriter out) {
    if (arguments.count() > 1 && arguments.get(arguments.count() - 1) == BooleanValue.FALSE) {
      PlainIntake.VALUE_OR_NULL.contribute(arguments, out);
    } else {
      PlainIntake.ANY_VALUE.contribute(arguments, out);
    }
  }

  static void twoNumbers(Arguments arguments, ByteWriter out) {
    if (!arguments.get(0).isMissing() && !arguments.get(1).isMissing()) {
      give(arguments.number(0), arguments.number(1), out);
    }
  }

  /** TOPK's x, ranked by itself; with further columns, an object of them all. */
  static void contender(Arguments arguments, ByteWriter out) {
    Value rank = arguments.get(0);
    if (!rank.isMissing()) {
      give(arguments.count() == 2 ? rank : contenderColumns(arguments), rank, out);
    }
  }

  private static Document contenderColumns(Arguments arguments) {
    Document.Builder object = Document.builder();
    for (int i = 0; i < arguments.count() - 1; i++) {
      object.add(contenderField(i), Missing.orNull(arguments.get(i)));
    }
    return object.build();
  }

  static String contenderField(int column) {
    return column == 0 ? "sort_col" : "col" + (column - 1);
  }

  static MergeFunction.Intake checked(Function<Arguments, Value> check) {
    return (arguments, out) -> {
      if (!arguments.get(0).isMissing()) {
        giveUnlessMissing(check.apply(arguments), out);
      }
    };
  }

  static Value truth(Arguments arguments) {
    return arguments.truth(0, "true or false");
  }

  private static void giveUnlessMissing(Value value, ByteWriter out) {
    if (!value.isMissing()) {
      give(value, Missing.ABSENT, out);
    }
  }
}
