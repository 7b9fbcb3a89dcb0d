package dev.tenon.query.execution;

import dev.tenon.rollup.api.Cursor;
import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.EncodedRow;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.merge.Group;
import dev.tenon.rollup.merge.Grouping;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * GROUP BY. A group is quickest as objects and several times smaller as bytes, so only the first
 * groups and the large ones stay objects; the rest are stored as a collection stores them.
 */
final class GroupCursor implements Cursor<Row> {
  private static final int MOST_SMALL_LIVE_GROUPS = 4_096;

  /** Far below a bag's page, so a stored group never needs one. */
  private static final int MOST_STORED_BYTES = 512;

  /** The objects around one value that an accumulator keeps. */
  private static final int KEPT_VALUE_BYTES = 160;

  private final Grouping grouping;
  private final QueryBudget.Account memory;
  private final KeyNumbers keys;

  private final ByteWriter out = new ByteWriter();

  /** By key number: a {@link Live} or a byte array, and null once it has been given. */
  private final List<@Nullable Object> groups = new ArrayList<>();

  private Group scratch;
  private int given;

  GroupCursor(Grouping grouping, Cursor<Row> input, QueryBudget budget) {
    this.grouping = grouping;
    memory =
        budget.account(
            "its groups", "Filter first, group by fewer values, or group in a collection.");
    keys = new KeyNumbers(memory);
    scratch = new Group(grouping);
    if (grouping.keys().isEmpty()) {
      numberOf(Key.of());
    }
    for (Row row = input.next(); row != null; row = input.next()) {
      add(grouping.contribute(row));
    }
  }

  private int numberOf(Key key) {
    int number = keys.add(key);
    if (number == groups.size()) {
      groups.add(number < MOST_SMALL_LIVE_GROUPS ? new Live(new Group(grouping)) : null);
    }
    return number;
  }

  private void add(EncodedRow contributions) {
    int number = numberOf(grouping.keyOf(contributions));
    if (groups.get(number) instanceof Live live) {
      live.add(contributions);
      return;
    }
    Group group = take(number);
    group.add(contributions);
    out.clear();
    if (group.heldBytes() > MOST_STORED_BYTES) {
      Live live = new Live(group);
      groups.set(number, live);
      scratch = new Group(grouping);
    } else {
      group.store(out);
      byte[] stored = out.toByteArray();
      memory.add(Packed.heapBytes(stored));
      groups.set(number, stored);
    }
  }

  /** Removes a group from the table. */
  private Group take(int number) {
    Object held = groups.set(number, null);
    if (held instanceof Live live) {
      memory.add(-live.chargedBytes);
      return live.group;
    }
    if (held instanceof byte[] stored) {
      memory.add(-Packed.heapBytes(stored));
      scratch.load(new ByteReader(stored));
    } else {
      scratch.reset();
    }
    return scratch;
  }

  @Override
  public @Nullable Row next() {
    return given == groups.size() ? null : take(given).result(keys.get(given++));
  }

  @Override
  public void close() {
    memory.clear();
  }

  private final class Live {
    private final Group group;
    private long peakBytes = -1;
    private long chargedBytes;

    Live(Group group) {
      this.group = group;
      charge();
    }

    void add(EncodedRow contributions) {
      group.add(contributions);
      charge();
    }

    /** A group that has grown may have kept one more value for each function. */
    private void charge() {
      long bytes = group.heldBytes();
      if (bytes > peakBytes) {
        long more = bytes - peakBytes + (long) KEPT_VALUE_BYTES * grouping.aggregates().size();
        peakBytes = bytes;
        chargedBytes += more;
        memory.add(more);
      }
    }
  }
}
