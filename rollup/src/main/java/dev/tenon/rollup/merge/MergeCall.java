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
  private final List<Expression> arguments;
  private final List<Expression> orderBy;

  MergeCall(Aggregate call, SharedTerms terms) {
    name = call.function().name();
    intake = call.function().intake();
    modifiers = call.modifiers();
    filter = call.filter().equals(Expression.Constant.TRUE) ? null : terms.rewrite(call.filter());
    arguments = call.arguments().stream().map(terms::rewrite).toList();
    orderBy = call.orderBy().stream().map(terms::rewrite).toList();
  }

  /** Writes a value and a rank. Both are absent if the row gives nothing. */
  void contribute(Row row, ByteWriter out) {
    int start = out.size();
    if (filter == null || filter.holds(row)) {
      Value[] values = Expression.evaluateAll(arguments, row);
      if (takes(values[0])) {
        intake.contribute(new Arguments(name, values), out);
      }
    }
    if (out.size() == start) {
      Missing.ABSENT.writeTo(out);
      Missing.ABSENT.writeTo(out);
    } else if (!orderBy.isEmpty()) {
      out.truncate(Encoding.skip(out.array(), start));
      int terms = Encoding.open(out, Encoding.ARRAY);
      for (int i = 0; i < orderBy.size(); i++) {
        Encoding.write(Missing.orNull(orderBy.get(i).evaluate(row)), out);
      }
      Encoding.close(out, terms);
    }
  }

  private boolean takes(Value first) {
    return modifiers.eachField()
        ? first instanceof Document
        : !(modifiers.ignoreNulls() && first.isMissing());
  }
}
