package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.json.Json;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.data.value.ValueOrder;
import dev.tenon.rollup.expression.Arguments;
import dev.tenon.rollup.state.Pages;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** MAP_AGG and HMAP_AGG. A contribution's rank is the map's key, and its value is [op, value]. */
final class MapAgg extends BagAccumulator {
  private enum Operation {
    UPSERT,
    INSERT,
    UPDATE,
    DELETE,
    IGNORE;

    Value with(Value value) {
      return ArrayValue.of(new IntValue(ordinal()), value);
    }
  }

  private static final List<Operation> OPERATIONS = List.of(Operation.values());

  private final boolean withHistogram;

  MapAgg(boolean withHistogram, Pages pages) {
    super(Comparator.comparing(Contribution::rank, ValueOrder::compare), pages);
    this.withHistogram = withHistogram;
  }

  static void contribute(Arguments arguments, ByteWriter out) {
    Operation operation = operation(arguments);
    Value value = arguments.get(1);
    boolean saysNothing = value == Missing.ABSENT && operation != Operation.DELETE;
    if (!arguments.get(0).isMissing() && operation != Operation.IGNORE && !saysNothing) {
      Intakes.give(operation.with(value), nameFor(arguments.get(0)), out);
    }
  }

  private static Operation operation(Arguments arguments) {
    if (arguments.count() < 3 || arguments.get(2).isMissing()) {
      return Operation.UPSERT;
    }
    String name = arguments.text(2);
    return OPERATIONS.stream()
        .filter(operation -> operation.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                arguments.invalid(
                    "the op "
                        + Json.excerpt(arguments.get(2))
                        + " is none of "
                        + OPERATIONS
                        + "."));
  }

  static TextValue nameFor(Value value) {
    return Json.asText(Key.canonical(value));
  }

  @Override
  public void add(Contribution contribution) {
    Operation operation =
        OPERATIONS.get((int) ((IntValue) ((ArrayValue) contribution.value()).get(0)).value());
    boolean present = bag.find(contribution) != null;
    if (operation == (present ? Operation.INSERT : Operation.UPDATE)) {
      return;
    }
    bag.remove(contribution);
    if (operation != Operation.DELETE) {
      Value upsert = Operation.UPSERT.with(valueOf(contribution));
      bag.add(new Contribution(upsert, contribution.rank(), Origin.NONE));
    }
  }

  private static Value valueOf(Contribution contribution) {
    return ((ArrayValue) contribution.value()).get(1);
  }

  @Override
  public Value result() {
    Document.Builder map = Document.builder();
    bag.forEach(entry -> map.add((TextValue) entry.rank(), valueOf(entry)));
    return withHistogram
        ? Document.builder().add("map", map.build()).add("histogram", histogram()).build()
        : map.build();
  }

  @Override
  public boolean collects() {
    return true;
  }

  private Document histogram() {
    Map<TextValue, Long> counts = new TreeMap<>(ValueOrder::compare);
    bag.forEach(entry -> counts.merge(nameFor(valueOf(entry)), 1L, Long::sum));
    Document.Builder histogram = Document.builder();
    counts.forEach((name, count) -> histogram.add(name, new IntValue(count)));
    return histogram.build();
  }
}
