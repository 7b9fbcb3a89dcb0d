package dev.tenon.query.execution;

import dev.tenon.query.plan.QueryPlan;
import dev.tenon.rollup.engine.Cursor;
import dev.tenon.rollup.row.Origin;
import dev.tenon.rollup.row.Row;
import dev.tenon.rollup.row.Tuple;
import dev.tenon.rollup.value.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * ORDER BY. With a limit it holds twice that many rows at most, and selects only from those that
 * may stay.
 */
final class SortCursor implements Cursor<Row> {
  private static final int ENTRY_BYTES = 24;
  private static final int LEAST_BATCH = 256;

  /**
   * @param prefix orders as the first term does, but may tie where that does not
   * @param packed the terms, then the document
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record Entry(long prefix, byte[] packed) {}

  private final QueryPlan.Sort sort;
  private final int terms;
  private final Allowance allowance;
  private final Allowance.Account memory;
  private final List<Entry> entries = new ArrayList<>();

  /** The last row that is in the top so far, once there are enough. */
  private Value @Nullable [] cutOff;

  private int given;

  SortCursor(QueryPlan.Sort sort, Cursor<Row> input, Allowance allowance) {
    this.sort = sort;
    this.terms = sort.order().size();
    this.allowance = allowance;
    memory = allowance.account("ORDER BY", "Add a LIMIT, or select fewer rows or columns.");
    Packed packer = new Packed();
    for (Row row = input.next(); row != null; row = input.next()) {
      add(row, packer);
    }
    keepTop();
  }

  private void add(Row row, Packed packer) {
    Value[] values = new Value[terms + 1];
    for (int i = 0; i < terms; i++) {
      values[i] = sort.order().get(i).term().evaluate(row);
    }
    if (cutOff != null && compare(values, cutOff) >= 0) {
      return;
    }
    values[terms] = sort.document().evaluate(row);
    byte[] packed = packer.pack(Origin.NONE, values);
    memory.add(Packed.heapBytes(packed) + ENTRY_BYTES);
    entries.add(new Entry(SortPrefix.of(values[0], sort.order().get(0).order()), packed));
    if (entries.size() >= LEAST_BATCH && entries.size() / 2 >= sort.count()) {
      keepTop();
      cutOff = entries.isEmpty() ? null : termsOf(entries.get(entries.size() - 1));
    }
  }

  private void keepTop() {
    entries.sort(this::compare);
    while (entries.size() > sort.count()) {
      memory.add(-Packed.heapBytes(entries.remove(entries.size() - 1).packed()) - ENTRY_BYTES);
    }
  }

  private int compare(Entry left, Entry right) {
    allowance.step();
    int order = Long.compare(left.prefix(), right.prefix());
    return order != 0 ? order : compare(termsOf(left), termsOf(right));
  }

  private Value[] termsOf(Entry entry) {
    return Packed.unpack(entry.packed(), terms).values();
  }

  private int compare(Value[] left, Value[] right) {
    int order = 0;
    for (int i = 0; order == 0 && i < terms; i++) {
      order = sort.order().get(i).order().compare(left[i], right[i]);
    }
    return order;
  }

  /** A row's origin is its place, so merge functions over a sorted subquery see that order. */
  @Override
  public @Nullable Row next() {
    if (given == entries.size()) {
      return null;
    }
    Value document = Packed.unpack(entries.get(given).packed(), terms + 1).get(terms);
    return new Tuple(new Value[] {document}, new Origin(0, 0, 0, given++, 0), 0, null);
  }

  @Override
  public void close() {
    memory.clear();
  }
}
