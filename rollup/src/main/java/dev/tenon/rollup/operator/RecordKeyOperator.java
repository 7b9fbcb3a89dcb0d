package dev.tenon.rollup.operator;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.bytes.ByteReader;
import dev.tenon.rollup.bytes.ByteWriter;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.plan.Retention;
import dev.tenon.rollup.plan.TableRules;
import dev.tenon.rollup.row.TableWrite;
import dev.tenon.rollup.state.Timers;
import dev.tenon.rollup.value.Encoding;
import dev.tenon.rollup.value.Key;
import dev.tenon.rollup.value.Missing;
import dev.tenon.rollup.value.Value;
import dev.tenon.rollup.value.ValueOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * For a table with a primary key: remembers what was last written under each record key, since that
 * is all that a tombstone says.
 *
 * <pre>
 * row key, sized | highest version | i64 time at which to forget, µs
 * </pre>
 */
final class RecordKeyOperator implements Operator {
  private final TableRules rules;
  private final ByteWriter out = new ByteWriter();

  private record Written(Key rowKey, Value version, long expiryMicros) {
    static @Nullable Written read(byte @Nullable [] entry) {
      if (entry == null) {
        return null;
      }
      ByteReader in = new ByteReader(entry);
      return new Written(Key.ofBytes(in.readSized()), Encoding.read(in), in.readLong());
    }
  }

  RecordKeyOperator(Plan.RecordKeys plan) {
    rules = plan.rules();
  }

  @Override
  public void apply(Key recordKey, List<Change> changes, Context context) {
    if (recordKey.asArray().get(0).isMissing()) {
      changes.forEach(change -> context.emit(null, change.after()));
      return;
    }
    Written stored = Written.read(context.get(recordKey.bytes()));
    Written last = stored;
    for (Change change : changes) {
      last = pass((TableWrite) requireNonNull(change.after()), last, context);
    }
    if (last == null) {
      context.delete(recordKey.bytes());
    } else if (!last.equals(stored)) {
      out.clear();
      out.writeSized(last.rowKey.bytes());
      last.version.writeTo(out);
      out.writeLong(last.expiryMicros);
      context.put(recordKey.bytes(), out);
      if (last.expiryMicros < (stored == null ? Timers.NEVER : stored.expiryMicros)) {
        context.schedule(recordKey, last.expiryMicros);
      }
    }
  }

  /** Passes the write on, and returns what to remember after it. */
  private @Nullable Written pass(TableWrite write, @Nullable Written last, Context context) {
    Key named = write.rowKey();
    if (write.action() == TableWrite.Action.TRUNCATE) {
      context.emit(null, write);
      return last;
    }
    if (named != null) {
      context.emit(null, write);
    } else if (last != null) {
      Value version = write.version() == Missing.ABSENT ? last.version : write.version();
      context.emit(null, write.as(write.action(), version, last.rowKey));
    }
    if (write.action() != TableWrite.Action.UPSERT || named == null) {
      return afterRemoval(write, last, context.nowMicros());
    }
    long expiryMicros = rules.retention().expiryMicros(write.eventTimeMicros());
    if (last == null) {
      return new Written(named, write.version(), expiryMicros);
    }
    Value highest = isOlder(write, last) ? last.version : write.version();
    return new Written(named, highest, Math.max(expiryMicros, last.expiryMicros));
  }

  /** What the record key stands for after a write that removes something. */
  private @Nullable Written afterRemoval(TableWrite write, @Nullable Written last, long nowMicros) {
    Key named = write.rowKey();
    boolean elsewhere = last != null && named != null && !named.equals(last.rowKey);
    boolean lost = last != null && isOlder(write, last);
    if (rules.tombstonesTrailDeletes() && write.action() == TableWrite.Action.DELETE) {
      // The tombstone that trails another row's delete must not find this one.
      return lost && !elsewhere ? last : null;
    }
    if (write.action() == TableWrite.Action.ERASE) {
      return elsewhere ? last : null;
    }
    if (elsewhere || lost || rules.tombstonesTrailDeletes()) {
      return last;
    }
    // A versioned delete is remembered here for as long as it is under its row.
    Key rowKey = last != null ? last.rowKey : named;
    if (rowKey == null || rules.version() == null || rules.deleteMemoryMicros() == 0) {
      return null;
    }
    Value version =
        last != null && write.version() == Missing.ABSENT ? last.version : write.version();
    return new Written(
        rowKey, version, new Retention(rules.deleteMemoryMicros()).expiryMicros(nowMicros));
  }

  private static boolean isOlder(TableWrite write, Written last) {
    return write.version() != Missing.ABSENT
        && ValueOrder.compare(write.version(), last.version) < 0;
  }

  @Override
  public void onTimer(Key recordKey, long dueMicros, Context context) {
    Written last = Written.read(context.get(recordKey.bytes()));
    if (last == null || last.expiryMicros == Timers.NEVER) {
      return;
    }
    if (last.expiryMicros > context.nowMicros()) {
      context.schedule(recordKey, last.expiryMicros);
    } else {
      context.delete(recordKey.bytes());
    }
  }
}
