package dev.tenon.rollup.state;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.FieldNames;
import dev.tenon.rollup.data.value.Fields;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.TextValue;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Decides which names join a shard's {@link FieldNames}. That list outlives the rows, so a name
 * that is one person's data must stay out of it: only one that several rows have gets a number.
 */
public final class FieldNameCandidates {
  private static final int LEAST_ROWS = 8;
  private static final int MOST_CANDIDATES = 256;
  private static final int MOST_TURNED_AWAY = 16_384;

  /** The fingerprints of the rows' keys, by the fingerprint of the name. */
  private final Map<Long, Set<Long>> rowsByName = new HashMap<>();

  private long turnedAway;

  /** Counts the document's names for the row with this key, and stores those that have won. */
  public void note(Document document, byte[] rowKey, State state) {
    long row = Key.ofBytes(rowKey).fingerprint();
    for (Fields field = document.fields(); !state.fieldNames().isFull() && field.next(); ) {
      TextValue name = field.name();
      if (state.fieldNames().hasRoomFor(name) && isCommon(name, row)) {
        ByteWriter longer = new ByteWriter();
        state.fieldNames().writeWith(name, longer);
        state.put(EntryKind.FIELD_NAMES.key(), longer);
      }
    }
  }

  private boolean isCommon(TextValue name, long row) {
    long fingerprint = Key.ofBytes(name.toByteArray()).fingerprint();
    if (rowsByName.size() == MOST_CANDIDATES && !rowsByName.containsKey(fingerprint)) {
      // The candidates have had their chance by then, and make way for others.
      if (++turnedAway % MOST_TURNED_AWAY == 0) {
        rowsByName.clear();
      }
      return false;
    }
    Set<Long> rows = rowsByName.computeIfAbsent(fingerprint, absent -> new HashSet<>(2));
    rows.add(row);
    return rows.size() >= LEAST_ROWS && rowsByName.remove(fingerprint, rows);
  }
}
