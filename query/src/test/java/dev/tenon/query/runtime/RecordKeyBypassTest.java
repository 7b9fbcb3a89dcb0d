package dev.tenon.query.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.query.testing.TestDatabase;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.testing.Dice;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Two tables get the same records. One has an entry for a record key, and so bypasses nothing. */
class RecordKeyBypassTest {
  private static final int ROWS = 4;
  private static final int RECORDS_PER_TASK = 512;

  /** Enough to reach every shard, and for a turn to grow to several tasks. */
  private static final int FIRST_RECORDS = 4_000;

  @AutoClose private final TestDatabase db = new TestDatabase();
  private final List<String> story = new ArrayList<>();
  private final List<Topics.Outgoing> unsent = new ArrayList<>();
  private boolean hasEvents;
  private int count;

  static LongStream seeds() {
    return Dice.seeds(12);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void passingTheRecordKeysChangesNoRow(long seed) {
    Dice dice = Dice.of(seed);
    hasEvents = dice.oneIn(2);
    String options = "PRIMARY_KEY='id', PARTITIONS=1" + (hasEvents ? ", ENVELOPE='debezium'" : "");
    db.run("CREATE TABLE quick WITH (%s); CREATE TABLE slow WITH (%1$s)".formatted(options));
    db.send("slow", "{'id':-1}", value(-2));
    sendOtherRows(FIRST_RECORDS);
    assertSameRows();

    sendChanges(dice, 2);
    sendOtherRows(dice.oneIn(4) ? 0 : RECORDS_PER_TASK);
    sendChanges(dice, 8);

    assertSameRows();
    for (int key = 0; key < ROWS; key++) {
      send(key, null);
      assertSameRows();
    }
  }

  private void sendChanges(Dice dice, int changesPerOtherRow) {
    for (int left = 1 + dice.below(6); left > 0; left--) {
      int key = dice.below(ROWS);
      String value =
          dice.oneIn(8) ? null : value(dice.oneIn(changesPerOtherRow) ? dice.below(ROWS) : key);
      story.add(key + " " + value);
      send(key, value);
    }
  }

  private void sendOtherRows(int rows) {
    for (int id = ROWS; id < ROWS + rows; id++) {
      send(id, value(id));
    }
  }

  private String value(int id) {
    String row = "{'id':%d,'n':%d}".formatted(id, ++count);
    return hasEvents ? "{'op':'u','after':%s,'source':{'lsn':%d}}".formatted(row, count) : row;
  }

  private void send(int key, String value) {
    for (String topic : List.of("quick", "slow")) {
      unsent.add(
          new Topics.Outgoing(
              topic, utf8("{'id':" + key + "}"), value == null ? null : utf8(value)));
    }
  }

  private static byte[] utf8(String json) {
    return json.replace('\'', '"').getBytes(UTF_8);
  }

  private void assertSameRows() {
    db.broker.write(List.copyOf(unsent)).join();
    unsent.clear();
    String select = "SELECT id, n FROM %s WHERE id >= 0 ORDER BY id";
    assertThat(db.rows(select.formatted("quick")))
        .as(story.toString())
        .isEqualTo(db.rows(select.formatted("slow")));
  }
}
