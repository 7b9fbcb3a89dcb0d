package dev.tenon.rollup.dataflow;

import dev.tenon.rollup.data.bytes.Prefetch;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.EncodedRow;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.SourcePosition;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.Span;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.operator.Change;
import java.util.List;

/**
 * Brings changes that another core may have made into this one's cache: see {@link Prefetch}. Each
 * loop goes one reference further than the last, so that few instructions lie between its cache
 * misses and more of them overlap.
 */
final class ChangePrefetch {
  /** Enough for an update that comes as a retraction and an insert. */
  private static final int CHANGES_PER_KEY = 2;

  private ChangePrefetch() {}

  /** Touches only each key's first changes, which are usually all that it has. */
  static void run(List<KeyChanges> groups) {
    KeyChanges[] keys = groups.toArray(new KeyChanges[0]);
    long sum = 0;
    for (KeyChanges group : keys) {
      sum += group.first().side() + group.key().bytes().length;
    }
    // A store in a Row[] would read the row to check its type, and wait for that.
    Object[] rows = new Object[2 * CHANGES_PER_KEY * keys.length];
    int count = 0;
    for (KeyChanges group : keys) {
      count = addRows(group.first(), rows, count);
      Change second = group.second();
      count = second == null ? count : addRows(second, rows, count);
    }
    for (int i = 0; i < count; i++) {
      if (rows[i] instanceof TableWrite write) {
        SourcePosition position = write.event().position();
        sum += position.table() + position.step() + write.record().eventTimeMicros();
        rows[i] = write.record();
      }
    }
    for (int i = 0; i < count; i++) {
      Object row = rows[i];
      sum +=
          row instanceof EncodedRow encoded
              ? touch(encoded.origin()) + encoded.array().length
              : row instanceof DocumentRow record
                  ? touch(record.origin()) + record.document().start()
                  : row instanceof Tuple tuple ? touch(tuple.origin()) + tuple.values().length : 0;
    }
    for (int i = 0; i < count; i++) {
      Object row = rows[i];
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

  private static int addRows(Change change, Object[] rows, int count) {
    int end = count;
    if (change.before() != null) {
      rows[end++] = change.before();
    }
    if (change.after() != null) {
      rows[end++] = change.after();
    }
    return end;
  }

  /** Both of its ends, which often lie in two cache lines. */
  private static int touch(Origin origin) {
    return origin.input() + origin.index();
  }

  private static int touch(Value value) {
    return value instanceof Span span ? Prefetch.touch(span.array(), span.start(), span.end()) : 0;
  }
}
