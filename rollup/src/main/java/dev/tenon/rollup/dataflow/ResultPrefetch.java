package dev.tenon.rollup.dataflow;

import dev.tenon.rollup.data.bytes.Prefetch;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.Span;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.operator.Change;
import java.util.List;

/**
 * Brings a stage's results into the cache: see {@link Prefetch}. They were made shard by shard, so
 * in their order they lie far apart. Each loop goes one reference further than the last.
 */
final class ResultPrefetch {
  private ResultPrefetch() {}

  static void run(List<Change> results) {
    Tuple[] rows = new Tuple[results.size()];
    int count = 0;
    for (int i = 0; i < rows.length; i++) {
      if (results.get(i).after() instanceof Tuple row) {
        rows[count++] = row;
      }
    }
    long sum = 0;
    for (int i = 0; i < count; i++) {
      DocumentRow cause = rows[i].cause();
      sum += rows[i].values().length + (cause == null ? 0 : cause.headers().start());
    }
    for (int i = 0; i < count; i++) {
      for (Value value : rows[i].values()) {
        sum += value instanceof Span span ? span.start() : 0;
      }
    }
    for (int i = 0; i < count; i++) {
      for (Value value : rows[i].values()) {
        sum +=
            value instanceof Span span && span.start() < span.end()
                ? span.array()[span.start()]
                : 0;
      }
    }
    Prefetch.keep(sum);
  }
}
