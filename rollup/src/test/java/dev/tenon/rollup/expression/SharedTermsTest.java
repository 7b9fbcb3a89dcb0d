package dev.tenon.rollup.expression;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.FieldName;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SharedTermsTest {
  private static final List<String> NAMES =
      List.of(
          "",
          "a",
          "A",
          "id",
          "ID",
          "Id",
          "größe",
          "GRÖßE",
          "k",
          "\u212a",
          "a_long_name_1",
          "A_LONG_NAME_1");

  private final AtomicInteger calls = new AtomicInteger();
  private final ScalarFunction next =
      ScalarFunction.of("NEXT(x)", "Counts its calls.", x -> new IntValue(calls.incrementAndGet()));

  @Test
  void pathsGiveWhatTheyGiveAlone() {
    Random random = new Random(1);
    for (int round = 0; round < 3_000; round++) {
      List<Expression> paths = Stream.generate(() -> path(random)).limit(12).toList();
      Row row = Tuple.of(value(random, 2));

      assertThat(evaluate(paths, row)).containsExactly(Expression.evaluateAll(paths, row));
    }
  }

  @Test
  void aRepeatedTermIsEvaluatedOnceAndOnlyIfNeeded() {
    Expression call = Call.of(next, new Expression.Slot(0));
    Expression guarded = new Expression.Coalesce(List.of(new Expression.Slot(0), call));
    Row row = Tuple.of(new IntValue(7));

    assertThat(evaluate(List.of(guarded, guarded), row)).containsOnly(new IntValue(7));
    assertThat(calls).hasValue(0);
    assertThat(evaluate(List.of(call, call), row)).containsOnly(new IntValue(1));
  }

  @Test
  void aVolatileTermIsEvaluatedEachTime() {
    Expression term =
        new Expression.OrNull(
            Call.of(next.with(ScalarFunction.Trait.VOLATILE), new Expression.Slot(0)));

    assertThat(evaluate(List.of(term, term), Tuple.of(new IntValue(7))))
        .containsExactly(new IntValue(1), new IntValue(2));
  }

  private static Value[] evaluate(List<Expression> expressions, Row row) {
    SharedTerms terms = new SharedTerms(expressions);
    return Expression.evaluateAll(
        expressions.stream().map(terms::rewrite).toList(), terms.over(row));
  }

  private static Expression path(Random random) {
    Expression object = random.nextInt(3) == 0 ? path(random) : new Expression.Slot(0);
    String name = NAMES.get(random.nextInt(NAMES.size()));
    return new Expression.Field(object, FieldName.of(name, random.nextInt(4) == 0));
  }

  private static Value value(Random random, int levels) {
    if (levels == 0 || random.nextInt(5) == 0) {
      return random.nextBoolean() ? Missing.NULL : new IntValue(random.nextInt());
    }
    List<String> names = new ArrayList<>(NAMES);
    Collections.shuffle(names, random);
    Document.Builder document = Document.builder();
    names.subList(0, random.nextInt(8)).forEach(it -> document.add(it, value(random, levels - 1)));
    return document.build();
  }
}
