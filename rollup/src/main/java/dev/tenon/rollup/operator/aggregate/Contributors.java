package dev.tenon.rollup.operator.aggregate;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Origin;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How many live records each input has in a group, and which came last. An instance moves from
 * group to group. Most origins are only copied, so it leaves them encoded.
 *
 * <pre>
 * for each input: varint live records; unless that is 0: origin of the latest
 * </pre>
 */
final class Contributors {
  private final long[] records;

  /** Where it is null, the origin is as {@link #loaded} has it. */
  private final @Nullable Origin[] latest;

  private final int[] latestStarts;
  private byte[] loaded = {};

  Contributors(int inputs) {
    records = new long[inputs];
    latest = new Origin[inputs];
    latestStarts = new int[inputs];
  }

  int inputs() {
    return records.length;
  }

  long records(int input) {
    return records[input];
  }

  /** How many inputs have a record. */
  int present() {
    int present = 0;
    for (long count : records) {
      present += count == 0 ? 0 : 1;
    }
    return present;
  }

  /** Only for an input that has a record. */
  Origin latest(int input) {
    Origin origin = latest[input];
    return origin != null
        ? origin
        : Origin.read(new ByteReader(loaded, latestStarts[input], loaded.length));
  }

  /** Adds a record, or with a sign of -1 takes it out. */
  void count(Origin origin, int sign) {
    records[origin.input()] += sign;
    if (sign > 0) {
      latest[origin.input()] = origin;
    }
  }

  /** Counts the other's records too. */
  void absorb(Contributors other) {
    Arrays.setAll(records, input -> records[input] + other.records[input]);
  }

  void reset() {
    Arrays.fill(records, 0);
    Arrays.fill(latest, Origin.NONE);
  }

  void load(ByteReader in) {
    loaded = in.array();
    for (int input = 0; input < records.length; input++) {
      records[input] = in.readVarint();
      latest[input] = records[input] == 0 ? Origin.NONE : null;
      latestStarts[input] = records[input] == 0 ? 0 : Origin.pass(in);
    }
  }

  void store(ByteWriter out) {
    for (int input = 0; input < records.length; input++) {
      out.writeVarint(records[input]);
      Origin origin = latest[input];
      if (records[input] != 0 && origin != null) {
        origin.writeTo(out);
      } else if (records[input] != 0) {
        Origin.copy(loaded, latestStarts[input], out);
      }
    }
  }
}
