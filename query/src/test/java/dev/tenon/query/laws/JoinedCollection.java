package dev.tenon.query.laws;

import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.testing.Dice;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A collection defined by JOIN, with nested loops for its oracle. Relation n is called xn, and a
 * joined row is a list of facts, null where it is padded.
 *
 * @param joins one for each input but the first
 * @param picks the input that each of {@link #FIELDS} is selected from
 * @param computes whether a column can fail, which changes the plan
 */
record JoinedCollection(
    Header header,
    List<Join> joins,
    Check where,
    List<Integer> picks,
    boolean grouped,
    boolean computes)
    implements Joinable, Subject.Stored {
  private static final List<String> FIELDS = List.of("id", "p", "f", "g", "t");
  private static final Check ALWAYS = new Check("TRUE", row -> true);

  record Join(String kind, Check on) {}

  record Check(String sql, Predicate<List<Fact>> holds) {
    Check and(Check other) {
      return new Check(sql + " AND " + other.sql, holds.and(other.holds));
    }
  }

  private record Operand(String sql, Function<List<Fact>, Object> value) {
    static Operand of(int input, String field) {
      return new Operand(
          "x" + input + "." + field,
          row -> row.get(input) == null ? Plain.NULL : row.get(input).get(field));
    }

    Operand or(Operand other) {
      return new Operand(
          "COALESCE(" + sql + ", " + other.sql + ")",
          row -> Plain.isMissing(value.apply(row)) ? other.value.apply(row) : value.apply(row));
    }

    Check compared(String operator, Operand other) {
      return new Check(
          sql + " " + operator + " " + other.sql,
          row -> {
            Object left = Plain.asKey(value.apply(row));
            Object right = Plain.asKey(other.value.apply(row));
            return !Plain.isMissing(left)
                && !Plain.isMissing(right)
                && Integer.signum(Plain.compare(left, right)) == (operator.equals("=") ? 0 : -1);
          });
    }
  }

  static JoinedCollection random(String name, List<Joinable> inputs, Dice dice) {
    boolean mostlyOneKey = dice.oneIn(2);
    List<Join> joins = new ArrayList<>();
    for (int input = 1; input < inputs.size(); input++) {
      Check on =
          mostlyOneKey && !dice.oneIn(6)
              ? keyToKey(inputs, input, dice)
              : anyEquality(inputs, input, dice);
      if (dice.oneIn(mostlyOneKey ? 10 : 3)) {
        on =
            on.and(
                Operand.of(dice.below(input + 1), "t")
                    .compared("<", Operand.of(dice.below(input + 1), "g")));
      }
      joins.add(new Join(dice.among(List.of("INNER", "LEFT", "RIGHT", "FULL")), on));
    }
    return new JoinedCollection(
            header(name, inputs, dice), joins, ALWAYS, List.of(), dice.oneIn(4), false)
        .revised(dice);
  }

  private static Header header(String name, List<Joinable> inputs, Dice dice) {
    return new Header(
        name, List.copyOf(inputs), dice.oneIn(2) ? Plan.Publish.Mode.CHANGES : null, false, false);
  }

  /** The rows of {@code left} by the id of the partner that their f names, or else by null. */
  static JoinedCollection withNullGroup(String name, Joinable left, Joinable right) {
    List<Joinable> inputs = List.of(left, right);
    return new JoinedCollection(
        new Header(name, List.copyOf(inputs), null, false, false),
        List.of(new Join("LEFT", Operand.of(0, "f").compared("=", id(inputs, 1)))),
        ALWAYS,
        List.of(1, 0, 0, 0, 0),
        true,
        false);
  }

  /** Children by their parent, which is either of the first two inputs. Most are one merge. */
  static JoinedCollection byParent(String name, List<Joinable> inputs, Dice dice) {
    int parent = dice.below(2);
    List<Join> joins = new ArrayList<>();
    for (int input = 1; input < inputs.size(); input++) {
      Check on =
          input == 1
              ? Operand.of(1 - parent, "f").compared("=", id(inputs, parent))
              : Operand.of(dice.below(input), "f").compared("=", id(inputs, input));
      joins.add(new Join(dice.among(List.of("INNER", "INNER", "LEFT")), on));
    }
    List<Integer> picks =
        List.of(parent, dice.below(inputs.size()), 0, dice.below(inputs.size()), 1 - parent);
    return new JoinedCollection(header(name, inputs, dice), joins, ALWAYS, picks, true, false)
        .revised(dice);
  }

  private static Operand id(List<Joinable> inputs, int input) {
    return new Operand(
        "x" + input + "." + inputs.get(input).idSql(), Operand.of(input, "id").value());
  }

  private static Check keyToKey(List<Joinable> inputs, int input, Dice dice) {
    int other = dice.below(input);
    Operand earlier =
        dice.oneIn(2)
            ? id(inputs, other)
            : IntStream.range(0, input)
                .mapToObj(i -> id(inputs, i))
                .reduce(Operand::or)
                .orElseThrow();
    Check on = earlier.compared("=", id(inputs, input));
    return inputs.get(input).hasTwoPartKey()
        ? Operand.of(input, "p").compared("=", Operand.of(other, "p")).and(on)
        : on;
  }

  private static Check anyEquality(List<Joinable> inputs, int input, Dice dice) {
    int other = dice.below(input);
    return switch (dice.below(4)) {
      case 0 -> Operand.of(other, "g").compared("=", Operand.of(input, "f"));
      case 1 -> Operand.of(input, "f").compared("=", id(inputs, other));
      default -> Operand.of(other, "f").compared("=", id(inputs, input));
    };
  }

  /** Whether the id is shown decides the name of the key, so the picks stay once they are made. */
  @Override
  public JoinedCollection revised(Dice dice) {
    int inputs = header.inputs().size();
    int tested = dice.below(inputs);
    Check newWhere =
        switch (dice.below(6)) {
          case 0 -> Operand.of(tested, "t").compared("<", Operand.of(dice.below(inputs), "g"));
          case 1 ->
              new Check(
                  "x" + tested + ".id IS NULL",
                  row -> Plain.isMissing(Operand.of(tested, "id").value().apply(row)));
          case 2 ->
              new Check(
                  "x" + tested + ".t IS NOT UNDEFINED",
                  row -> !Plain.ABSENT.equals(Operand.of(tested, "t").value().apply(row)));
          default -> ALWAYS;
        };
    List<Integer> newPicks =
        picks.isEmpty() ? FIELDS.stream().map(field -> dice.below(inputs)).toList() : picks;
    return new JoinedCollection(header, joins, newWhere, newPicks, grouped, dice.oneIn(3));
  }

  private Operand picked(String field) {
    return Operand.of(picks.get(FIELDS.indexOf(field)), field);
  }

  /** It is null where an outer join pads that input. */
  private Operand groupKey() {
    return picked("id");
  }

  private Map<String, Operand> columns() {
    Map<String, Operand> columns = new LinkedHashMap<>();
    FIELDS.forEach(field -> columns.put(field, picked(field)));
    IntStream.range(0, header.inputs().size())
        .forEach(input -> columns.put("id" + input, Operand.of(input, "id")));
    if (computes) {
      columns.put("n", new Operand("CAST(" + picked("t").sql() + " AS int)", picked("t").value()));
    }
    return columns;
  }

  @Override
  public String sql() {
    String select =
        grouped
            ? "%s AS id, MIN(%s) p, COUNT(*) f, MAX(%s) g, SUM(%s) t"
                .formatted(
                    groupKey().sql(), picked("p").sql(), picked("g").sql(), picked("t").sql())
            : columns().entrySet().stream()
                .map(column -> column.getValue().sql() + " AS " + column.getKey())
                .collect(Collectors.joining(", "));
    StringBuilder from = new StringBuilder(header.inputs().get(0).name() + " x0");
    for (int input = 1; input <= joins.size(); input++) {
      Join join = joins.get(input - 1);
      from.append(
          " %s JOIN %s x%d ON %s"
              .formatted(join.kind(), header.inputs().get(input).name(), input, join.on().sql()));
    }
    String options =
        header.publish() == null
            ? ""
            : " WITH (KAFKA_TOPIC='" + header.outputTopic() + "', PARTITIONS=2)";
    return "COLLECTION %s%s AS SELECT %s FROM %s WHERE %s%s"
        .formatted(name(), options, select, from, where.sql(), grouped ? " GROUP BY 1" : "");
  }

  @Override
  public Outcome expect(Map<String, Outcome> earlier) {
    List<List<Fact>> rows =
        earlier.get(header.inputs().get(0).name()).rows().stream().map(List::of).toList();
    for (int input = 1; input <= joins.size(); input++) {
      rows = join(rows, input, earlier.get(header.inputs().get(input).name()).rows());
    }
    Stream<List<Fact>> selected = rows.stream().filter(where.holds());
    Stream<Map<String, Object>> results =
        grouped
            ? selected.collect(Collectors.groupingBy(groupKey().value())).values().stream()
                .map(this::merge)
            : selected.map(this::project);
    return new Outcome(results.map(Fact::computed).toList(), List.of());
  }

  private List<List<Fact>> join(List<List<Fact>> lefts, int input, List<Fact> rights) {
    Join join = joins.get(input - 1);
    List<List<Fact>> rows = new ArrayList<>();
    for (List<Fact> left : lefts) {
      List<List<Fact>> pairs =
          rights.stream().map(right -> pair(left, right)).filter(join.on().holds()).toList();
      rows.addAll(
          pairs.isEmpty() && join.kind().matches("LEFT|FULL") ? List.of(pair(left, null)) : pairs);
    }
    for (Fact right : join.kind().matches("RIGHT|FULL") ? rights : List.<Fact>of()) {
      if (lefts.stream().map(left -> pair(left, right)).noneMatch(join.on().holds())) {
        rows.add(pair(Collections.nCopies(input, null), right));
      }
    }
    return rows;
  }

  private static List<Fact> pair(List<Fact> left, Fact right) {
    List<Fact> row = new ArrayList<>(left);
    row.add(right);
    return row;
  }

  private Map<String, Object> project(List<Fact> row) {
    Map<String, Object> fields = new LinkedHashMap<>();
    columns()
        .forEach((column, operand) -> fields.put(column, Plain.orNull(operand.value().apply(row))));
    return fields;
  }

  private Map<String, Object> merge(List<List<Fact>> group) {
    return Map.of(
        "id",
        groupKey().value().apply(group.get(0)),
        "p",
        reduce(group, "p", BigDecimal::min),
        "f",
        Plain.number(group.size()),
        "g",
        reduce(group, "g", BigDecimal::max),
        "t",
        reduce(group, "t", BigDecimal::add));
  }

  private Object reduce(List<List<Fact>> group, String field, BinaryOperator<BigDecimal> combine) {
    return group.stream()
        .map(picked(field).value())
        .filter(value -> !Plain.isMissing(value))
        .map(BigDecimal.class::cast)
        .reduce(combine)
        .map(Object.class::cast)
        .orElse(Plain.NULL);
  }

  @Override
  public List<String> shownKey() {
    return grouped ? List.of("id") : List.of();
  }

  @Override
  public boolean onlyAppends() {
    return false;
  }
}
