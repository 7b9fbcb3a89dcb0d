package dev.tenon.rollup.dataflow;

import dev.tenon.rollup.data.bytes.Prefetch;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.EncodedRow;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.Span;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.operator.Change;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Brings changes that another core may have made into this one's cache: see {@link Prefetch}. Each
 * loop goes one reference further than the last, so that few instructions lie between its cache
 * misses and more of them overlap.
 */
final class ChangePrefetch {
  private ChangePrefetch() {}

  /** Touches only each key's first change, which is usually its only one. */
  static void run(List<KeyChanges> groups) {
    KeyChanges[] keys = groups.toArray(new KeyChanges[0]);
    long sum = 0;
    for (KeyChanges group : keys) {
      sum += group.first().side() + group.key().bytes().length;
    }
    for (KeyChanges group : keys) {
      if (group.first().after() instanceof TableWrite write) {
        sum += write.event().position().minor() + write.unchanged().size();
      }
    }
    for (KeyChanges group : keys) {
      Row row = newRowOf(group.first());
      sum +=
          row instanceof EncodedRow encoded
              ? touch(encoded.origin()) + encoded.array().length
              : row instanceof DocumentRow record
                  ? touch(record.origin()) + record.document().start()
                  : row instanceof Tuple tuple ? touch(tuple.origin()) + tuple.values().length : 0;
    }
    for (KeyChanges group : keys) {
      Row row = newRowOf(group.first());
      if (row instanceof EncodedRow encoded) {
        sum += Prefetch.touch(encoded.array(), 0, encoded.end());
      } else if (row instanceof DocumentRow record) {
        sum += touch(record.document()) + touch(record.key());
      } else if (row instanceof Tuple tuple) {
        for (Value value : tuple.values()) {
          sum += touch(value);
        }
      }
    }
    Prefetch.keep(sum);
  }

  private static @Nullable Row newRowOf(Change change) {
    return change.after() instanceof TableWrite write ? write.record() : change.after();
  }

  /** Both of its ends, which often lie in two cache lines. */
  private static int touch(Origin origin) {
    return origin.input() + origin.index();
  }

  private static int touch(Value value) {
    return value instanceof Span span ? Prefetch.touch(span.array(), span.start(), span.end()) : 0;
  }
}
