package dev.tenon.rollup.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.data.row.EncodedRow;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Expression;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class GroupTest {
  /** A view would keep the whole record's bytes, for which the query has not been charged. */
  @Test
  void aQuerysGroupCopiesWhatItKeepsOfALargeRecord() {
    Grouping grouping = new Grouping(List.of(), List.of(max(0), max(1)));
    Group group = new Group(grouping);
    Value large = TextValue.of("x".repeat(1_000));
    EncodedRow record = grouping.contribute(Tuple.of(new IntValue(7), large));

    group.add(record);
    Arrays.fill(record.array(), (byte) 0);

    assertThat(group.result(Key.of()).values()).containsExactly(new IntValue(7), large);
  }

  private static Aggregate max(int slot) {
    return new Aggregate(
        MergeFunctions.named("MAX").orElseThrow(),
        List.of(new Expression.Slot(slot)),
        List.of(),
        Expression.Constant.TRUE,
        new Modifiers(false, false, false, List.of(), Modifiers.NO_LIMIT));
  }
}
