package dev.tenon.rollup.operator;

import dev.tenon.rollup.bytes.ByteReader;
import dev.tenon.rollup.bytes.ByteWriter;
import dev.tenon.rollup.row.Origin;
import dev.tenon.rollup.value.Encoding;

/**
 * The last time that a table was emptied at its source. It stays, because earlier writes may yet
 * arrive through other partitions.
 *
 * <pre>
 * version | origin | i64 event time, µs
 * </pre>
 */
record Truncation(Stamp stamp, long eventTimeMicros) {
  static Truncation read(byte[] entry) {
    ByteReader in = new ByteReader(entry);
    return new Truncation(new Stamp(Encoding.read(in), Origin.read(in)), in.readLong());
  }

  void writeTo(ByteWriter out) {
    stamp.version().writeTo(out);
    stamp.origin().writeTo(out);
    out.writeLong(eventTimeMicros);
  }

  /** Whether a write came before: by version, failing that by offset, failing that by time. */
  boolean covers(Stamp write, long writeTimeMicros) {
    if (!stamp.version().isMissing() && !write.version().isMissing()) {
      return write.compareTo(stamp) < 0;
    }
    Origin here = stamp.origin();
    Origin there = write.origin();
    boolean offsetsTell =
        here.generation() != there.generation() || here.partition() == there.partition();
    return offsetsTell ? there.compareTo(here) < 0 : writeTimeMicros <= eventTimeMicros;
  }
}
