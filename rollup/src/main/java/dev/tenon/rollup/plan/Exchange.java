package dev.tenon.rollup.plan;

import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.Limits;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.row.EncodedRow;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.BooleanValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.state.EntryKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Brings rows with equal keys together: a hand-over in memory, or a repartition topic. */
public record Exchange(Plan input, Keying keying) {
  /** Finds a row's key, or null for a row that is of no concern. */
  public interface Keying {
    /**
     * @throws TenonException if the row has no usable key
     */
    @Nullable Key keyOf(Row row);
  }

  /** The key of a plan that has no key columns, and so one row. */
  public static final Key ONLY_ROW = Key.of(BooleanValue.TRUE);

  /** In place of a key, for a row that concerns every key. Each shard gets it once. */
  public static final Key EVERY_SHARD = Key.ofBytes(EntryKind.NOTE.key());

  /** Null is a key like any other. A row in which every part is absent has none. */
  static Exchange byLeadingSlots(Plan input, List<String> keyColumns) {
    return new Exchange(input, new LeadingSlots(keyColumns));
  }

  /** Null is a key like any other, and so is absent. */
  static Exchange byExpressions(Plan input, List<Expression> key) {
    return new Exchange(
        input, row -> key.isEmpty() ? ONLY_ROW : boundedKey(Expression.evaluateAll(key, row)));
  }

  /** By the leading slots, as ksqlDB groups: a record with a null among them is a dead letter. */
  static Exchange byGroupWithoutNull(Plan input, int keyWidth) {
    return new Exchange(
        input,
        row -> {
          Value[] parts = leadingSlots(row, keyWidth);
          for (Value part : parts) {
            if (part.isMissing()) {
              throw new TenonException(
                  ErrorCode.INVALID_RECORD,
                  "The record is in no group: an expression of GROUP BY is null. COALESCE can give it one.");
            }
          }
          return keyWidth == 0 ? ONLY_ROW : boundedKey(parts);
        });
  }

  static Value[] leadingSlots(Row row, int count) {
    Value[] parts = new Value[count];
    for (int slot = 0; slot < count; slot++) {
      parts[slot] = row.get(slot);
    }
    return parts;
  }

  private record LeadingSlots(List<String> keyColumns) implements Keying {
    @Override
    public Key keyOf(Row row) {
      Key plain =
          keyColumns.size() == 1 && row instanceof EncodedRow encoded
              ? Key.ofPlain(encoded.array(), 0)
              : null;
      if (plain != null) {
        return plain;
      }
      Value[] parts = leadingSlots(row, keyColumns.size());
      for (Value part : parts) {
        if (part != Missing.ABSENT) {
          return boundedKey(parts);
        }
      }
      if (parts.length == 0) {
        return ONLY_ROW;
      }
      throw new TenonException(
          ErrorCode.INVALID_RECORD,
          "The record has no key: " + String.join(", ", keyColumns) + " is absent.");
    }
  }

  /**
   * The key of a table's row, which is never null.
   *
   * @throws TenonException if no part has a value, or the key is too long
   */
  public static Key rowKey(Value[] parts, List<String> keyColumns) {
    boolean hasValue = false;
    for (Value part : parts) {
      hasValue |= !part.isMissing();
    }
    if (!hasValue) {
      throw new TenonException(ErrorCode.INVALID_RECORD, lackOfKey(keyColumns));
    }
    return boundedKey(parts);
  }

  public static String lackOfKey(List<String> keyColumns) {
    return "The record has no key: " + String.join(", ", keyColumns) + " is null or absent.";
  }

  static Key boundedKey(Value[] parts) {
    Key key = Key.of(parts);
    if (key.bytes().length > Limits.KEY_BYTES) {
      throw new TenonException(
          ErrorCode.LIMIT_EXCEEDED, "The key is longer than " + Limits.KEY_BYTES + " bytes.");
    }
    return key;
  }
}
