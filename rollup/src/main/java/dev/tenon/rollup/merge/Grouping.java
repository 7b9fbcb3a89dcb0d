package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.EncodedRow;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.expression.SharedTerms;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A GROUP BY and its merge functions. It works in two steps, with room for an exchange between
 * them: {@link #contribute} does all that can fail, and a {@link Group} takes what it gives.
 */
public final class Grouping {
  private static final int SPARE_BYTES = 24;
  private static final int MOST_LIKELY_BYTES = 4 << 10;

  private final List<Expression> keys;
  private final List<Aggregate> aggregates;
  private final SharedTerms terms;
  private final Expression[] keysOverTerms;
  private final MergeCall[] calls;

  /** Threads race on it, and any of their guesses will do. */
  private int likelyBytes;

  public Grouping(List<Expression> keys, List<Aggregate> aggregates) {
    this.keys = keys;
    this.aggregates = aggregates;
    List<Expression> all = new ArrayList<>(keys);
    for (Aggregate aggregate : aggregates) {
      all.add(aggregate.filter());
      all.addAll(aggregate.arguments());
      all.addAll(aggregate.orderBy());
    }
    terms = new SharedTerms(all);
    keysOverTerms = keys.stream().map(terms::rewrite).toArray(Expression[]::new);
    calls =
        aggregates.stream()
            .map(aggregate -> new MergeCall(aggregate, terms))
            .toArray(MergeCall[]::new);
  }

  public List<Expression> keys() {
    return keys;
  }

  public List<Aggregate> aggregates() {
    return aggregates;
  }

  /**
   * What {@code row} gives to its group: the key's parts as they were spelled, then a value and a
   * rank for each function. The value is absent where the row gives nothing.
   */
  public EncodedRow contribute(Row row) {
    return contribute(row, null);
  }

  /** The same, with any {@code last} in one more slot. */
  public EncodedRow contribute(Row row, @Nullable Value last) {
    Row shared = terms.over(row);
    ByteWriter out = new ByteWriter(likelyBytes + SPARE_BYTES);
    for (Expression key : keysOverTerms) {
      Encoding.write(key.evaluate(shared), out);
    }
    for (MergeCall call : calls) {
      call.contribute(shared, out);
    }
    if (last != null) {
      last.writeTo(out);
    }
    // Seldom written, since other cores read it.
    int bytes = Math.min(out.size(), MOST_LIKELY_BYTES);
    if (bytes > likelyBytes || bytes < likelyBytes / 4) {
      likelyBytes = bytes;
    }
    return EncodedRow.from(row, out, keys.size() + 2 * calls.length + (last == null ? 0 : 1));
  }

  /** The key of the group that {@code contributions} belong to. */
  public Key keyOf(Row contributions) {
    Value[] parts = new Value[keys.size()];
    Arrays.setAll(parts, contributions::get);
    return Key.of(parts);
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof Grouping other
        && keys.equals(other.keys)
        && aggregates.equals(other.aggregates);
  }

  @Override
  public int hashCode() {
    return Objects.hash(keys, aggregates);
  }
}
