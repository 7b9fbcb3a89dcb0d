package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.NumberValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Arguments;

/** The intakes that pass their arguments on as they are, which most functions have. */
enum PlainIntake implements MergeFunction.Intake {
  ANY_VALUE,
  NUMBER,
  VALUE_OR_NULL,
  RANKED_VALUE;

  @Override
  public void contribute(Arguments arguments, ByteWriter out) {
    Value rank = this == RANKED_VALUE ? arguments.get(1) : Missing.ABSENT;
    contribute(arguments.function(), arguments.get(0), rank, out);
  }

  /** How many arguments it looks at. */
  int argumentCount() {
    return this == RANKED_VALUE ? 2 : 1;
  }

  /**
   * @param rank absent unless it is {@link #RANKED_VALUE}
   */
  void contribute(String function, Value value, Value rank, ByteWriter out) {
    if (value == Missing.ABSENT
        || (value == Missing.NULL && (this == ANY_VALUE || this == NUMBER))
        || (this == RANKED_VALUE && rank instanceof Missing)) {
      return;
    }
    if (this == NUMBER && !(value instanceof NumberValue)) {
      throw new Arguments(function, new Value[] {value}).mismatch(0, "a number");
    }
    Intakes.give(value, rank, out);
  }
}
