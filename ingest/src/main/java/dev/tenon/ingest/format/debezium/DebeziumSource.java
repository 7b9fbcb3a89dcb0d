package dev.tenon.ingest.format.debezium;

import dev.tenon.rollup.data.bytes.PackedBytes;
import dev.tenon.rollup.data.row.SourcePosition;
import dev.tenon.rollup.data.row.SourcePosition.Log;
import dev.tenon.rollup.data.row.SourcePosition.Operation;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.FieldName;
import dev.tenon.rollup.data.value.Fields;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads the {@code source} of change events. Not thread-safe. */
final class DebeziumSource {
  private static final Map<Value, Log> LOGS =
      Map.of(
          TextValue.of("postgresql"), Log.POSTGRESQL,
          TextValue.of("mysql"), Log.BINLOG,
          TextValue.of("mariadb"), Log.BINLOG,
          TextValue.of("sqlserver"), Log.SQL_SERVER,
          TextValue.of("mongodb"), Log.MONGODB);
  private static final TextValue INCREMENTAL = TextValue.of("incremental");
  private static final Pattern HEX_LSN = Pattern.compile("[0-9a-fA-F:]{1,22}");
  private static final List<Field> FIELDS = List.of(Field.values());
  private static final Field[] NAMES = {
    Field.CONNECTOR, Field.NAME, Field.DB, Field.SCHEMA, Field.TABLE, Field.COLLECTION
  };

  /** An LSN of SQL Server is a file's number, and then this many bits. */
  private static final int LSN_LOW_BITS = 48;

  private enum Field {
    CONNECTOR,
    SNAPSHOT,
    TS_MS,
    TS_US,
    NAME,
    DB,
    SCHEMA,
    TABLE,
    COLLECTION,
    LSN,
    SEQUENCE,
    TXID,
    SERVER_ID,
    GTID,
    FILE,
    POS,
    ROW,
    COMMIT_LSN,
    CHANGE_LSN,
    ORD
  }

  // The source that is being read, and where each field's value starts in it, or -1.
  private byte[] array = {};
  private final int[] starts = FIELDS.stream().mapToInt(field -> -1).toArray();

  /** The last source's names, and which field each is, or -1. The next mostly has the same. */
  private PackedBytes[] shape = {};

  private int[] places = {};

  /**
   * The last event's names, which the next one nearly always repeats, and what follows from them.
   */
  private final PackedBytes[] lastNames = new PackedBytes[NAMES.length];

  private boolean namesConnector;
  private Log connectorsLog = Log.NONE;

  private long table;
  private long server;

  DebeziumSource() {
    hashNames();
  }

  SourcePosition position(Document source, Operation operation) {
    load(source);
    Log log = log();
    // An incremental snapshot is woven into the stream at the right places, whatever it says here.
    if (INCREMENTAL.equals(get(Field.SNAPSHOT))) {
      return at(
          log == Log.MONGODB ? log : Log.NONE,
          operation == Operation.SNAPSHOT ? Operation.INCREMENTAL_SNAPSHOT : operation,
          0,
          0,
          0,
          0,
          0);
    }
    boolean isSnapshot = operation == Operation.SNAPSHOT;
    long lsn = number(Field.LSN);
    return switch (log) {
      case POSTGRESQL ->
          isSnapshot
              ? at(log, operation, server, 0, 0, lsn, 0)
              : at(log, operation, server, number(Field.TXID), lastCommit(), lsn, 0);
      case BINLOG -> inBinlog(operation);
      case SQL_SERVER -> inSqlServer(operation);
      case MONGODB ->
          isSnapshot
              ? at(log, operation, 0, 0, 0, 0, 0)
              : at(log, operation, server, 0, number(Field.TS_MS), number(Field.ORD), 0);
      case NONE -> at(log, operation, 0, 0, 0, 0, 0);
    };
  }

  private void load(Document source) {
    array = source.array();
    if (!loadAsShaped(source)) {
      learnShape(source);
      var unused = loadAsShaped(source);
      hashNames();
    } else if (!hasLastNames()) {
      hashNames();
    }
  }

  /** Returns whether the source has the fields of the last one. */
  private boolean loadAsShaped(Document source) {
    int position = source.start();
    for (int i = 0; i < shape.length; i++) {
      if (position == source.end() || !shape[i].areAt(array, position)) {
        return false;
      }
      position += shape[i].byteCount();
      if (places[i] >= 0) {
        starts[places[i]] = position;
      }
      position = Encoding.skip(array, position);
    }
    return position == source.end();
  }

  private void learnShape(Document source) {
    Arrays.fill(starts, -1);
    shape = new PackedBytes[source.size()];
    places = new int[shape.length];
    Fields field = source.fields();
    for (int i = 0; field.next(); i++) {
      shape[i] = PackedBytes.sized(field.name().toByteArray());
      places[i] =
          FIELDS.stream()
              .filter(it -> field.matches(FieldName.of(it.name())))
              .mapToInt(Enum::ordinal)
              .findAny()
              .orElse(-1);
    }
  }

  private boolean hasLastNames() {
    for (int i = 0; i < NAMES.length; i++) {
      int start = starts[NAMES[i].ordinal()];
      if (start >= 0 && !lastNames[i].areAt(array, start)) {
        return false;
      }
    }
    return true;
  }

  private void hashNames() {
    Arrays.setAll(lastNames, i -> new PackedBytes(ArrayValue.of(get(NAMES[i])).toByteArray()));
    Value name = get(Field.TABLE).isMissing() ? get(Field.COLLECTION) : get(Field.TABLE);
    // Never 0 or 1, which stand for no table.
    table =
        name.isMissing()
            ? 0
            : Key.of(get(Field.NAME), get(Field.DB), get(Field.SCHEMA), name).fingerprint() | 2;
    // Shards that are routed to one topic each have a log of their own.
    server = hash(get(Field.NAME), get(Field.DB));
    namesConnector = !get(Field.CONNECTOR).isMissing();
    connectorsLog = LOGS.getOrDefault(get(Field.CONNECTOR), Log.NONE);
  }

  /** Others have fields of the same names with other meanings: Informix's LSNs are decimal. */
  private Log log() {
    if (namesConnector) {
      return connectorsLog;
    } else if (!get(Field.LSN).isMissing()) {
      return Log.POSTGRESQL;
    } else if (!get(Field.FILE).isMissing()) {
      return Log.BINLOG;
    }
    return get(Field.COMMIT_LSN).isMissing() ? Log.NONE : Log.SQL_SERVER;
  }

  private SourcePosition at(
      Log log,
      Operation operation,
      long server,
      long transaction,
      long major,
      long minor,
      long step) {
    long micros = number(Field.TS_US);
    long timeMicros = micros != 0 ? micros : 1000 * number(Field.TS_MS);
    return new SourcePosition(
        log, operation, table, timeMicros, server, transaction, major, minor, step);
  }

  /** Short, since every row keeps it, and never 0. */
  private static long hash(Value... names) {
    return 1 + (Key.of(names).fingerprint() & 0xFFFFF);
  }

  /** The first of a sequence such as {@code ["450","300"]}. It is null at the stream's start. */
  private long lastCommit() {
    long lsn = 0;
    if (get(Field.SEQUENCE) instanceof TextValue text) {
      for (int i = text.start(); i < text.end() && text.array()[i] != ','; i++) {
        int digit = text.array()[i] - '0';
        lsn = digit >= 0 && digit <= 9 ? 10 * lsn + digit : lsn;
      }
    }
    return lsn;
  }

  /**
   * A GTID ends in a number, after a server's UUID in MySQL, or a domain and server in MariaDB. The
   * row is only a step, since it starts again with each statement of a compressed transaction.
   * MariaDB 11.4 logs no place within a transaction, and then {@code pos} is not positive.
   */
  private SourcePosition inBinlog(Operation operation) {
    String gtid = text(Field.GTID);
    int numberStart = Math.max(gtid.lastIndexOf(':'), gtid.lastIndexOf('-')) + 1;
    boolean isSnapshot = operation == Operation.SNAPSHOT;
    long origin =
        hash(get(Field.NAME), get(Field.SERVER_ID), TextValue.of(gtid.substring(0, numberStart)));
    String file = text(Field.FILE);
    return at(
        Log.BINLOG,
        operation,
        isSnapshot ? 0 : origin,
        isSnapshot ? 0 : number(TextValue.of(gtid.substring(numberStart))),
        fileNumber(file.substring(file.lastIndexOf('.') + 1)),
        number(Field.POS),
        number(Field.ROW));
  }

  /** As a number, since mysql-bin.999999 is followed by mysql-bin.1000000. */
  private static long fileNumber(String suffix) {
    try {
      return Long.parseLong(suffix);
    } catch (NumberFormatException unnumbered) {
      return 0;
    }
  }

  /** Only the commit proves an order. SQL Server does not promise one of change_lsn. */
  private SourcePosition inSqlServer(Operation operation) {
    BigInteger commit = hexLsn(Field.COMMIT_LSN);
    long file = commit.shiftRight(LSN_LOW_BITS).longValue();
    long place = commit.longValue() & ((1L << LSN_LOW_BITS) - 1);
    long step = hexLsn(Field.CHANGE_LSN).subtract(commit).longValue();
    return at(Log.SQL_SERVER, operation, server, 0, file, place, step);
  }

  private BigInteger hexLsn(Field field) {
    String lsn = text(field);
    return new BigInteger("0" + (HEX_LSN.matcher(lsn).matches() ? lsn.replace(":", "") : ""), 16);
  }

  private Value get(Field field) {
    int start = starts[field.ordinal()];
    return start < 0 ? Missing.ABSENT : Encoding.valueAt(array, start);
  }

  private String text(Field field) {
    return get(field) instanceof TextValue text ? text.toString() : "";
  }

  private long number(Field field) {
    return starts[field.ordinal()] < 0 ? 0 : number(get(field));
  }

  private static long number(Value value) {
    return Key.canonical(value) instanceof IntValue number ? Math.max(0, number.value()) : 0;
  }
}
