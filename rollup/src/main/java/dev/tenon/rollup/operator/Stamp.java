package dev.tenon.rollup.operator;

import dev.tenon.rollup.row.Origin;
import dev.tenon.rollup.value.Value;
import dev.tenon.rollup.value.ValueOrder;

/** Places a write among the others to its row: by version, then by where it stands in its topic. */
record Stamp(Value version, Origin origin) implements Comparable<Stamp> {
  @Override
  public int compareTo(Stamp other) {
    int order = ValueOrder.compare(version, other.version);
    return order != 0 ? order : origin.compareTo(other.origin);
  }
}
