package dev.tenon.rollup.operator.table;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Fields;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.operator.Operator;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.plan.TableRules;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Matches the fields of record keys by name. A row's key has them in the order of the first key of
 * its kind, whose names the entry holds, as an object of nulls.
 */
public final class KeyFieldsOperator implements Operator {
  private final TableRules rules;

  public KeyFieldsOperator(Plan.KeyFields plan) {
    rules = plan.rules();
  }

  @Override
  public boolean relaysRecords() {
    return true;
  }

  @Override
  public void apply(Key kind, List<Change> changes, Context context) {
    byte[] entry = context.get(kind.bytes());
    Document names =
        entry != null
            ? (Document) Encoding.valueAt(entry, 0)
            : learn(kind, firstKey(kind, changes.get(0).write(), context), context);
    for (Change change : changes) {
      TableWrite write = change.write();
      Document key = keyOf(write);
      boolean stays = key.hasNamesOf(names) || write.action() == TableWrite.Action.ERASE;
      context.emit(
          null, stays ? write : write.as(write.action(), write.version(), rowKey(key, names)));
    }
  }

  /** The row that this stage would send the write to. */
  static @Nullable Key rowOf(TableWrite write, Key kind, EarlyDeletes.Shards shards) {
    byte[] entry = shards.ofKey(kind, write.origin()).get(kind.bytes());
    return entry == null
        ? write.rowKey()
        : rowKey(keyOf(write), (Document) Encoding.valueAt(entry, 0));
  }

  /** Rows from format 1 are stored in an order that was not noted. */
  private Document firstKey(Key kind, TableWrite arrived, Context context) {
    return keyOf(
        context.sampleRows().stream()
            .map(row -> new TableWrite(row, TableWrite.Action.UPSERT))
            .filter(
                stored -> rules.goesByKeyFields(stored) && rules.byKeyFields(stored).equals(kind))
            .findFirst()
            .orElse(arrived));
  }

  private static Document learn(Key kind, Document first, Context context) {
    Document.Builder builder = Document.builder();
    for (Fields field = first.fields(); field.next(); ) {
      builder.add(field.name(), Missing.NULL);
    }
    Document names = builder.build();
    ByteWriter out = new ByteWriter();
    names.writeTo(out);
    context.put(kind.bytes(), out);
    return names;
  }

  /**
   * A key with other field names becomes a single part, so that it cannot equal a key with the
   * usual names.
   */
  private static Key rowKey(Document key, Document names) {
    List<Value> parts = new ArrayList<>();
    for (Fields name = names.fields(); name.next(); ) {
      parts.add(key.getExactly(name.name()));
    }
    return parts.contains(Missing.ABSENT) ? Key.of(key) : Key.of(parts);
  }

  private static Document keyOf(TableWrite write) {
    return (Document) write.record().key();
  }
}
