package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Arguments;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.expression.SharedTerms;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An {@link Aggregate}, ready to work out what each record gives it. */
final class MergeCall {
  private final String name;
  private final MergeFunction.Intake intake;
  private final Modifiers modifiers;
  private final @Nullable Expression filter;
  private final Expression[] arguments;

  /** If not, a record that lacks the first argument needs no more looking at. */
  private final boolean mayFailLater;

  private final List<Expression> orderBy;

  MergeCall(Aggregate call, SharedTerms terms) {
    name = call.function().name();
    intake = call.function().intake();
    modifiers = call.modifiers();
    filter = call.filter().equals(Expression.Constant.TRUE) ? null : terms.rewrite(call.filter());
    arguments = call.arguments().stream().map(terms::rewrite).toArray(Expression[]::new);
    // A third argument is an option, which the intake may refuse.
    mayFailLater =
        arguments.length > 2
            || call.arguments().stream().skip(1).anyMatch(Expression::computesAnything);
    orderBy = call.orderBy().stream().map(terms::rewrite).toList();
  }

  /** Writes a value and a rank. Both are absent if the row gives nothing. */
  void contribute(Row row, ByteWriter out) {
    int start = out.size();
    if (filter == null || filter.holds(row)) {
      Value first = Expression.valueOf(arguments[0], row);
      if (first != Missing.ABSENT || mayFailLater) {
        contribute(first, row, out);
      }
    }
    if (out.size() == start) {
      Intakes.give(Missing.ABSENT, Missing.ABSENT, out);
    } else if (!orderBy.isEmpty()) {
      out.truncate(Encoding.skip(out.array(), start));
      int terms = Encoding.open(out, Encoding.ARRAY);
      for (int i = 0; i < orderBy.size(); i++) {
        Encoding.write(Missing.orNull(Expression.valueOf(orderBy.get(i), row)), out);
      }
      Encoding.close(out, terms);
    }
  }

  private void contribute(Value first, Row row, ByteWriter out) {
    if (intake instanceof PlainIntake plain && arguments.length == plain.argumentCount()) {
      Value rank = arguments.length == 1 ? Missing.ABSENT : Expression.valueOf(arguments[1], row);
      if (takes(first)) {
        plain.contribute(name, first, rank, out);
      }
      return;
    }
    Value[] values = new Value[arguments.length];
    values[0] = first;
    for (int i = 1; i < values.length; i++) {
      values[i] = Expression.valueOf(arguments[i], row);
    }
    if (takes(first)) {
      intake.contribute(new Arguments(name, values), out);
    }
  }

  private boolean takes(Value first) {
    return modifiers.eachField()
        ? first instanceof Document
        : !(modifiers.ignoreNulls() && first.isMissing());
  }
}
