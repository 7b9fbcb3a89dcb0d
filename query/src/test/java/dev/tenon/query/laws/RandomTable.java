package dev.tenon.query.laws;

import dev.tenon.rollup.testing.Dice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * A table, and a history of writes whose outcome is promised whatever order the partitions arrive
 * in: a row's records are spread over partitions only if versions order them.
 */
final class RandomTable implements Subject.Source {
  private enum Order {
    OFFSET,
    VERSION,
    DEBEZIUM
  }

  /**
   * @param row null for a truncate
   * @param fields null for a delete
   */
  private record Write(
      String row, int version, int partition, long offset, Map<String, Object> fields) {}

  private static final Comparator<Write> OLDER_FIRST =
      Comparator.comparingInt(Write::version)
          .thenComparingInt(Write::partition)
          .thenComparingLong(Write::offset);

  private final String name;
  private final Dice dice;
  private final Supplier<Map<String, Object>> documents;
  private final Order order;
  private final boolean hasPrimaryKey;
  private final boolean patches;
  private final boolean spreadsRows;
  private final long[] ends;
  private final List<Sent> messages = new ArrayList<>();
  private final List<Write> writes = new ArrayList<>();
  private final Map<String, String> rowsByRecordKey = new HashMap<>();
  private final Map<Write, String> recordKeys = new HashMap<>();

  RandomTable(String name, int count, int keys, int spread, Dice dice) {
    this.name = name;
    this.dice = dice;
    documents = new RandomStream(name, 0, keys, spread, dice)::document;
    order = dice.among(List.of(Order.values()));
    hasPrimaryKey = dice.oneIn(2);
    patches = dice.oneIn(3);
    spreadsRows = order != Order.OFFSET && !dice.oneIn(3);
    ends = new long[1 + dice.below(3)];
    int rows = 1 + dice.below(1 + count / 2);
    for (int i = 0; i < count; i++) {
      int row = dice.below(rows);
      int partition = spreadsRows ? dice.below(ends.length) : row % ends.length;
      if (order == Order.DEBEZIUM) {
        addEvent("r" + row, partition);
      } else {
        addRecord("r" + row, partition);
      }
    }
  }

  private void addRecord(String row, int partition) {
    String key = recordKey(row, partition);
    int version = order == Order.VERSION ? dice.below(8) : 0;
    // What a tombstone removes must not depend on how far another partition has been read.
    if (dice.oneIn(6) && key != null && (!spreadsRows || (hasPrimaryKey && !patches))) {
      addTombstone(key, partition);
      return;
    }
    boolean deletes = dice.oneIn(7);
    Map<String, Object> fields = deletes ? new LinkedHashMap<>(Map.of("gone", true)) : document();
    fields.put("id", row);
    fields.put("version", Plain.number(version));
    Write write = new Write(row, version, partition, ends[partition], deletes ? null : fields);
    writes.add(write);
    recordKeys.put(write, key);
    if (key != null && !deletes) {
      rowsByRecordKey.put(key, row);
    }
    send(partition, key, Plain.json(fields));
  }

  /** A record key stands for its row only while that row's current version came under it. */
  private void addTombstone(String key, int partition) {
    String row = rowsByRecordKey.get(key);
    writes.stream()
        .filter(write -> write.row.equals(row) && write.partition == partition)
        .max(OLDER_FIRST)
        .filter(current -> key.equals(recordKeys.get(current)))
        .ifPresent(
            current ->
                writes.add(new Write(row, current.version, partition, ends[partition], null)));
    send(partition, key, null);
  }

  private String recordKey(String row, int partition) {
    if (!hasPrimaryKey) {
      return row;
    }
    if (!spreadsRows && dice.oneIn(2)) {
      // The key spells a row of this partition, which need not be the record's.
      return order == Order.OFFSET && dice.oneIn(2)
          ? "r" + (partition + ends.length * dice.below(2))
          : row;
    }
    String stem = order == Order.OFFSET ? "reused" + dice.below(3) : row;
    return dice.oneIn(5) ? null : stem + "@" + partition;
  }

  private void addEvent(String row, int partition) {
    boolean truncates = dice.oneIn(25);
    boolean deletes = dice.oneIn(5);
    // No two kinds of event share a position.
    int lsn = 3 * (1 + dice.below(truncates ? 7 : 14)) + (truncates ? 2 : deletes ? 1 : 0);
    Map<String, Object> event =
        new LinkedHashMap<>(Map.of("source", Map.of("lsn", Plain.number(lsn))));
    String key = truncates ? null : Plain.json(Map.of("id", row));
    Map<String, Object> fields = truncates || deletes ? null : document();
    if (fields == null) {
      event.put("op", truncates ? "t" : "d");
      event.put("before", truncates ? Plain.NULL : Map.of("id", row));
    } else {
      fields.put("id", row);
      event.put("op", dice.oneIn(2) ? "c" : "u");
      event.put("after", fields);
    }
    writes.add(new Write(truncates ? null : row, lsn, partition, ends[partition], fields));
    send(partition, key, Plain.json(event));
    if (deletes && !truncates && !dice.oneIn(3)) {
      send(partition, key, null);
    }
  }

  private Map<String, Object> document() {
    Map<String, Object> fields = documents.get();
    if (dice.oneIn(2)) {
      fields.put("nest", nested(2));
    }
    return fields;
  }

  private Object nested(int depth) {
    return switch (depth == 0 ? 0 : dice.below(6)) {
      case 0 -> dice.among(List.of(Plain.NULL, "leaf", Plain.number(depth)));
      case 1 -> Map.of();
      default -> Map.of("f" + dice.below(3), nested(depth - 1));
    };
  }

  private void send(int partition, String key, String value) {
    messages.add(new Sent(name, partition, key, value));
    ends[partition]++;
  }

  /** Sorts the whole history, and plays it. */
  @Override
  public Outcome expect(Map<String, Outcome> earlier) {
    Map<String, Fact> rows = new TreeMap<>();
    for (Write write : writes.stream().sorted(OLDER_FIRST).toList()) {
      if (write.row == null) {
        rows.clear();
      } else if (write.fields == null) {
        rows.remove(write.row);
      } else {
        Fact old = rows.get(write.row);
        Map<String, Object> fields =
            patches && old != null ? patched(old.fields(), write.fields) : write.fields;
        rows.put(write.row, new Fact(fields, name, 0, write.partition, write.offset, 0, ""));
      }
    }
    return new Outcome(List.copyOf(rows.values()), List.of());
  }

  /** A change event replaces whole columns. */
  private Map<String, Object> patched(Map<?, ?> base, Map<?, ?> patch) {
    Map<String, Object> result = new LinkedHashMap<>();
    base.forEach((field, value) -> result.put((String) field, value));
    patch.forEach(
        (field, value) ->
            result.put(
                (String) field,
                order != Order.DEBEZIUM
                        && base.get(field) instanceof Map<?, ?> old
                        && value instanceof Map<?, ?> inner
                    ? patched(old, inner)
                    : value));
    return result;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String sql() {
    String ordering =
        switch (order) {
          case OFFSET -> "DELETE_WHEN='gone'";
          case VERSION -> "DELETE_WHEN='gone', VERSION='version'";
          case DEBEZIUM -> "ENVELOPE='debezium'";
        };
    return "TABLE %s WITH (PARTITIONS=%d, %s%s%s)"
        .formatted(
            name,
            partitions(),
            ordering,
            hasPrimaryKey ? ", PRIMARY_KEY='id'" : "",
            patches ? ", UPDATES='patch'" : "");
  }

  @Override
  public boolean onlyAppends() {
    return false;
  }

  @Override
  public int partitions() {
    return ends.length;
  }

  @Override
  public List<Sent> messages() {
    return messages;
  }
}
