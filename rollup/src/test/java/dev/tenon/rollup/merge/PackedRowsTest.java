package dev.tenon.rollup.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.FieldName;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.state.EntryKind;
import dev.tenon.rollup.state.MapState;
import dev.tenon.rollup.state.Pages;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stored rows give names by number and share ranks, and still mean what they did. */
class PackedRowsTest {
  private static final Expression RECORD = new Expression.Slot(0);
  private static final Expression RANK = new Expression.Slot(1);
  private static final int KEYS = 40;

  private final MapState state = new MapState();

  /** The larger cases have more names than get numbers, and names too long for one. */
  @ParameterizedTest
  @CsvSource({"1, 6, false", "2, 90, false", "3, 700, false", "4, 6, true", "5, 700, true"})
  void eachFieldHasItsGreatestRankWhileNamesGetNumbers(long seed, int names, boolean nullsLose) {
    Random random = new Random(seed);
    Grouping grouping = new Grouping(List.of(), List.of(eachField(nullsLose)));
    Map<Integer, List<Tuple>> records = new HashMap<>();
    for (int offset = 0; offset < 1_500; offset++) {
      int key = random.nextInt(KEYS);
      Tuple record = randomRecord(random, names, offset);
      records.computeIfAbsent(key, absent -> new ArrayList<>()).add(record);

      assertThat(((Document) merge(grouping, key, record).get(0)).toMap())
          .isEqualTo(winners(records.get(key), nullsLose));
    }
    assertThat(storedNames()).contains("f1");
  }

  @ParameterizedTest
  @CsvSource({"1", "2", "3"})
  void columnsThatShareRanksKeepTheirOwnWinners(long seed) {
    Random random = new Random(seed);
    List<Aggregate> columns =
        IntStream.range(0, 8)
            .mapToObj(
                i ->
                    Aggregate.of(
                        i % 4 == 3 ? "MIN_BY" : "MAX_BY",
                        field(nameOf(i)),
                        i % 3 == 2 ? field(nameOf(0)) : RANK))
            .toList();
    Grouping together = new Grouping(List.of(), columns);
    List<Grouping> apart =
        columns.stream().map(it -> new Grouping(List.of(), List.of(it))).toList();
    for (int offset = 0; offset < 2_000; offset++) {
      int key = random.nextInt(KEYS);
      Tuple record = randomRecord(random, 8, offset);
      Tuple row = merge(together, key, record);

      for (int i = 0; i < columns.size(); i++) {
        assertThat(row.get(i)).isEqualTo(merge(apart.get(i), key + KEYS * (i + 1), record).get(0));
      }
    }
  }

  @Test
  void aNameThatOnlyOneRowHasIsStoredNowhereElse() {
    Grouping grouping = new Grouping(List.of(), List.of(eachField(false)));
    for (int offset = 0; offset < 1_000; offset++) {
      int key = offset % KEYS;
      Document document = Document.builder().add("common", 1).add("person" + key, 1).build();
      merge(grouping, key, record(document, offset, new Origin(0, 0, 0, offset, 0)));
    }

    assertThat(storedNames()).contains("common").doesNotContain("person");
  }

  private String storedNames() {
    return new String(state.get(EntryKind.FIELD_NAMES.key()), StandardCharsets.ISO_8859_1);
  }

  /** Merges a record into the key's stored group, and reads that again. */
  private Tuple merge(Grouping grouping, int number, Tuple record) {
    Key key = Key.of(new IntValue(number));
    Group group = load(grouping, key);
    group.add(grouping.contribute(record));
    ByteWriter out = new ByteWriter();
    group.store(out);
    state.put(key.bytes(), out);
    return load(grouping, key).result(key);
  }

  private Group load(Grouping grouping, Key key) {
    Pages pages = new Pages();
    pages.moveTo(state, key.bytes());
    Group group = new Group(grouping, Set.of(), pages);
    if (state.get(key.bytes()) != null) {
      group.load(new ByteReader(state.get(key.bytes())));
    }
    return group;
  }

  private static Map<String, Value> winners(List<Tuple> records, boolean nullsLose) {
    Map<String, Value> winners = new HashMap<>();
    records.stream()
        .sorted(
            Comparator.<Tuple>comparingLong(record -> ((IntValue) record.get(1)).value())
                .thenComparing(Tuple::origin))
        .flatMap(record -> ((Document) record.get(0)).toMap().entrySet().stream())
        .forEach(
            field ->
                winners.merge(
                    field.getKey(),
                    field.getValue(),
                    (held, later) -> nullsLose && later.isMissing() ? held : later));
    return winners;
  }

  private static Tuple randomRecord(Random random, int names, int offset) {
    List<Integer> numbers = new ArrayList<>(IntStream.range(0, names).boxed().toList());
    Collections.shuffle(numbers, random);
    Document.Builder document = Document.builder();
    for (int number : numbers.subList(0, random.nextInt(Math.min(names, 40)))) {
      Value value = TextValue.of("v".repeat(random.nextInt(10)) + offset);
      document.add(nameOf(number), random.nextInt(4) == 0 ? Missing.NULL : value);
    }
    Origin origin = new Origin(random.nextInt(3), random.nextInt(2), random.nextInt(2), offset, 0);
    return record(document.build(), random.nextInt(300), origin);
  }

  private static Tuple record(Document document, int rank, Origin origin) {
    return new Tuple(new Value[] {document, new IntValue(rank)}, origin, 0, null);
  }

  private static String nameOf(int number) {
    return number == 4 ? "" : (number % 10 == 5 ? "größe".repeat(number % 30) : "f") + number;
  }

  private static Expression field(String name) {
    return new Expression.Field(RECORD, FieldName.of(name));
  }

  private static Aggregate eachField(boolean nullsLose) {
    return new Aggregate(
        MergeFunctions.named("MAX_BY").orElseThrow(),
        List.of(RECORD, RANK),
        List.of(),
        Expression.Constant.TRUE,
        new Modifiers(false, nullsLose, true, List.of(), Modifiers.NO_LIMIT));
  }
}
