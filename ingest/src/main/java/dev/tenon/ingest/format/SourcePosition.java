package dev.tenon.ingest.format;

import dev.tenon.rollup.value.ArrayValue;
import dev.tenon.rollup.value.Document;
import dev.tenon.rollup.value.FieldName;
import dev.tenon.rollup.value.IntValue;
import dev.tenon.rollup.value.Key;
import dev.tenon.rollup.value.Missing;
import dev.tenon.rollup.value.NumberValue;
import dev.tenon.rollup.value.TextValue;
import dev.tenon.rollup.value.Value;

/**
 * Where a change stands in its database's log, as a version. A snapshot shows the rows as they were
 * at its position, so it ranks below a change that is logged at that very position.
 */
final class SourcePosition {
  private static final FieldName SNAPSHOT = FieldName.of("snapshot");
  private static final FieldName LSN = FieldName.of("lsn");
  private static final FieldName FILE = FieldName.of("file");
  private static final FieldName POS = FieldName.of("pos");
  private static final FieldName ROW = FieldName.of("row");
  private static final FieldName COMMIT_LSN = FieldName.of("commit_lsn");
  private static final FieldName CHANGE_LSN = FieldName.of("change_lsn");
  private static final FieldName SERIAL = FieldName.of("event_serial_no");
  private static final TextValue INCREMENTAL = TextValue.of("incremental");

  private SourcePosition() {}

  /** Absent if the event's {@code source} gives none. */
  static Value of(Document source, boolean isSnapshot) {
    // An incremental snapshot is woven into the stream at the right places, whatever it says here.
    if (INCREMENTAL.equals(source.get(SNAPSHOT))) {
      return Missing.ABSENT;
    }
    Value logged = new IntValue(isSnapshot ? 0 : 1);
    if (Key.canonical(source.get(LSN)) instanceof NumberValue lsn) {
      return ArrayValue.of(lsn, logged); // PostgreSQL
    }
    if (fileNumber(source.get(FILE)) instanceof IntValue file
        && source.get(POS) instanceof IntValue pos) {
      return ArrayValue.of(file, pos, logged, orZero(source.get(ROW))); // MySQL and MariaDB
    }
    if (source.get(COMMIT_LSN) instanceof TextValue commit) {
      // SQL Server, whose LSNs are hexadecimal text of one width.
      return ArrayValue.of(
          commit, logged, orZero(source.get(CHANGE_LSN)), orZero(source.get(SERIAL)));
    }
    return Missing.ABSENT;
  }

  /** As a number, since mysql-bin.999999 is followed by mysql-bin.1000000. */
  private static Value fileNumber(Value file) {
    String name = file instanceof TextValue ? file.toString() : "";
    try {
      return name.isEmpty()
          ? Missing.ABSENT
          : new IntValue(Long.parseLong(name.substring(name.lastIndexOf('.') + 1)));
    } catch (NumberFormatException unnumbered) {
      return Missing.ABSENT;
    }
  }

  private static Value orZero(Value value) {
    return value.isMissing() ? new IntValue(0) : value;
  }
}
