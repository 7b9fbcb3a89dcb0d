package dev.tenon.query.runtime;

import dev.tenon.rollup.testing.Dice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A table's options, and random records for its topic of one partition. */
public final class TableHistory {
  private static final int ROWS = 6;
  private static final String UNAVAILABLE = "__debezium_unavailable_value";

  public record Sent(String key, String value, Map<String, String> headers) {}

  private record SourceRow(int id, int code, int version, boolean isGone, int big) {}

  private final Dice dice;
  private final boolean hasEvents;
  private final boolean changesKeys;

  private final String primaryKey;
  private final String connector;
  private final String keyForm;
  private final String options;
  private final Map<Integer, SourceRow> source = new HashMap<>();
  private final List<Sent> events = new ArrayList<>();
  private int count;

  /**
   * @param changesKeys if not, every record key has one row, and every row one record key
   */
  public TableHistory(Dice dice, boolean changesKeys) {
    this.dice = dice;
    this.changesKeys = changesKeys;
    hasEvents = !dice.oneIn(3);
    boolean patches = dice.oneIn(3);
    boolean forgetsDeletes = dice.oneIn(3);
    primaryKey = dice.among("", "id", "code");

    connector = dice.among("postgresql", "mysql");
    keyForm =
        hasEvents
            ? dice.among("{'id':%d}", "{'id':%d}", "{'id':%d,'a':1}")
            : dice.among("%d", "k%d");
    options =
        "PARTITIONS=1, DELETE_WHEN='gone'"
            + (hasEvents ? ", ENVELOPE='debezium'" : "")
            + (primaryKey.isEmpty() ? "" : ", PRIMARY_KEY='" + primaryKey + "'")
            + (dice.oneIn(3) ? ", VERSION='version'" : "")
            + (patches ? ", UPDATES='patch'" : "")
            + (forgetsDeletes ? ", DELETE_MEMORY='0 seconds'" : "");
  }

  public String options() {
    return options;
  }

  /** The records of one more change. */
  public List<Sent> next() {
    count++;
    int id = 1 + dice.below(ROWS);
    if (dice.oneIn(15)) {
      return erasure(id);
    } else if (!hasEvents) {
      return List.of(plainRecord(id));
    } else if (changesKeys && !events.isEmpty() && dice.oneIn(15)) {
      return List.copyOf(
          events.subList(Math.max(0, events.size() - 1 - dice.below(8)), events.size()));
    }
    List<Sent> change = change(id);
    events.addAll(change);
    return change;
  }

  private List<Sent> erasure(int id) {
    String row =
        switch (primaryKey) {
          case "code" -> "[" + (10 + id) + "]";
          case "id" -> "[" + id + "]";
          default ->
              keyForm.contains("a")
                  ? "[" + id + ",1]"
                  : keyForm.contains("k") ? "[\"k" + id + "\"]" : "[" + id + "]";
        };
    String header = "tenon.row:" + (primaryKey.isEmpty() ? "_key" : primaryKey);
    return List.of(new Sent(keyForm.formatted(id), null, Map.of(header, row)));
  }

  private Sent plainRecord(int id) {
    String key = keyForm.formatted(changesKeys && dice.oneIn(3) ? 1 + dice.below(ROWS) : id);
    String version = "'version':" + (count / 2 + dice.below(4));
    String value =
        switch (dice.below(8)) {
          case 0, 1 -> null;
          case 2 ->
              "{'gone':true,%s}".formatted(dice.oneIn(3) ? version : keys(id) + "," + version);
          default -> "{%s,%s,'f%d':%d}".formatted(keys(id), version, dice.below(3), count);
        };
    return new Sent(key, value, Map.of());
  }

  private static String keys(int id) {
    return "'id':%d,'code':%d".formatted(id, 10 + id);
  }

  private List<Sent> change(int id) {
    SourceRow old = source.remove(id);
    int code =
        changesKeys && dice.oneIn(3) ? 11 + dice.below(ROWS) : old == null ? 10 + id : old.code;

    if (dice.oneIn(40)) {
      source.clear();
      return List.of(new Sent(null, "{'op':'t'," + position() + "}", Map.of()));
    } else if (old == null) {
      return List.of(event("c", null, new SourceRow(id, code, count, false, count), Map.of()));
    }
    int otherId = 1 + dice.below(ROWS);
    Sent tombstone = new Sent(keyForm.formatted(id), null, Map.of());
    if (dice.oneIn(3)) {
      Sent delete = event("d", old, null, Map.of());
      return dice.among(List.of(List.of(delete, tombstone), List.of(delete), List.of(tombstone)));
    } else if (changesKeys && dice.oneIn(4) && otherId != id && !source.containsKey(otherId)) {
      SourceRow moved = new SourceRow(otherId, code, count, old.isGone, old.big);
      return List.of(
          event("d", old, null, Map.of("__debezium.newkey", "x")),
          tombstone,
          event("c", old, moved, Map.of("__debezium.oldkey", "x")));
    }
    SourceRow updated =
        new SourceRow(id, code, count, dice.oneIn(6), dice.oneIn(3) ? count : old.big);
    return List.of(event("u", old, updated, Map.of()));
  }

  private Sent event(String op, SourceRow before, SourceRow after, Map<String, String> headers) {
    boolean isPostgresql = connector.equals("postgresql");
    String oldRow = "null";
    if (op.equals("d") && isPostgresql) {
      oldRow = "{'id':" + before.id + "}";
    } else if (!op.equals("c") && !isPostgresql) {
      oldRow = json(before, false);
    }
    String newRow = "null";
    if (after != null) {
      source.put(after.id, after);
      boolean keepsBig = isPostgresql && before != null && before.big == after.big;

      newRow = json(after, keepsBig);
    }
    return new Sent(
        keyForm.formatted(after != null ? after.id : before.id),
        "{'op':'%s','before':%s,'after':%s,%s}".formatted(op, oldRow, newRow, position()),
        headers);
  }

  private static String json(SourceRow row, boolean omitsBig) {
    return "{'id':%d,'code':%d,'version':%d,'gone':%b,'big':'%s'}"
        .formatted(
            row.id, row.code, row.version, row.isGone, omitsBig ? UNAVAILABLE : "b" + row.big);
  }

  private String position() {
    return "'source':{'connector':'%s','table':'t','lsn':%d,'file':'log.1','pos':%2$d}"
        .formatted(connector, count);
  }
}
