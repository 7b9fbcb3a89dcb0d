package dev.tenon.rollup.operator.table;

import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.operator.Operator;
import dev.tenon.rollup.plan.TableRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A record key stands for its row only while the row's current version came under it. This finds
 * the others among a batch's writes to one row, and has {@link RecordKeyOperator} forget them.
 */
final class SupersededKeys {
  private final List<DocumentRow> records = new ArrayList<>();

  void begin(@Nullable DocumentRow stored) {
    records.clear();
    if (stored != null) {
      records.add(stored);
    }
  }

  /**
   * @param hasRow whether there is a row after the write
   */
  void note(TableWrite write, boolean hasRow) {
    if (write.action() == TableWrite.Action.UPSERT) {
      records.add(write.record());
    } else if (!hasRow) {
      // The delete's own key is dropped, or remembered for a time, by the stage that passed it on.
      records.removeIf(record -> haveOneKey(record, write.record()));
    }
  }

  void forgetAllBut(@Nullable DocumentRow current, Key rowKey, Operator.Context context) {
    for (DocumentRow record : records) {
      Key key =
          current != null && haveOneKey(record, current) ? null : TableRules.recordKeyOf(record);
      if (key != null) {
        TableWrite write = new TableWrite(record, TableWrite.Action.UPSERT);
        context.sendBack(key, write.bare(TableWrite.Action.FORGET, record.key(), rowKey));
      }
    }
    records.clear();
  }

  static boolean haveOneKey(DocumentRow one, DocumentRow other) {
    return one.key().equals(other.key())
        || Objects.equals(TableRules.recordKeyOf(one), TableRules.recordKeyOf(other));
  }
}
