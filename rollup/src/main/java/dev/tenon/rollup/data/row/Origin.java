package dev.tenon.rollup.data.row;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * Where a row came from. Its order breaks ties: a later input, partition, offset or place in the
 * message wins.
 *
 * @param input the input's place in its reader's list of inputs
 * @param generation how often the input's offsets have started again, as when a topic is made anew,
 *     plus {@link #PARTITION_RESTART} for each time that only this partition's have
 * @param index the document's place in its message
 */
public record Origin(int input, int generation, int partition, long offset, int index)
    implements Comparable<Origin> {

  /** Of a row that was computed, and has no one record behind it. */
  public static final Origin NONE = new Origin(0, 0, -1, -1, 0);

  /** A cluster's tasks count for themselves, since each knows only its own partition. */
  public static final int PARTITION_RESTART = 1 << 16;

  /** Whether both were read at the same time, from partitions that have no order among them. */
  public boolean isBeside(Origin other) {
    return partition != other.partition
        && generation % PARTITION_RESTART == other.generation % PARTITION_RESTART;
  }

  public Origin withInput(int newInput) {
    return newInput == input ? this : new Origin(newInput, generation, partition, offset, index);
  }

  public Origin withIndex(int newIndex) {
    return newIndex == index ? this : new Origin(input, generation, partition, offset, newIndex);
  }

  /** Whether both are of one partition, and this one came first there. */
  public boolean precedesInPartition(Origin other) {
    return input == other.input && partition == other.partition && compareTo(other) < 0;
  }

  public boolean isRecord() {
    return partition >= 0;
  }

  /**
   * Varints: twice the input, plus one if the last two follow; partition + 1; offset + 1;
   * generation; index.
   */
  public void writeTo(ByteWriter out) {
    boolean full = generation != 0 || index != 0;
    out.writeVarint(2L * input + (full ? 1 : 0));
    out.writeVarint(partition + 1L);
    out.writeVarint(offset + 1);
    if (full) {
      out.writeVarint(generation);
      out.writeVarint(index);
    }
  }

  public BytesValue asValue() {
    ByteWriter out = new ByteWriter(16);
    writeTo(out);
    return new BytesValue(out.array(), 0, out.size());
  }

  /** What {@link #asValue} was given, or null if the value is missing. */
  public static @Nullable Origin of(Value value) {
    return value instanceof BytesValue bytes
        ? read(new ByteReader(bytes.array(), bytes.start(), bytes.end()))
        : null;
  }

  /** Moves past an origin, and returns where it starts. */
  public static int pass(ByteReader in) {
    int start = in.position();
    in.skip(endOf(in.array(), start) - start);
    return start;
  }

  /** Writes the origin that starts there, as it is. */
  public static void copy(byte[] array, int start, ByteWriter out) {
    out.writeBytes(array, start, endOf(array, start) - start);
  }

  private static int endOf(byte[] array, int start) {
    if (array[start] % 2 == 0 && start + Long.BYTES <= array.length) {
      // Most are three varints within eight bytes. Each ends in a byte without its high bit.
      long ends = ~ByteReader.longAt(array, start) & ByteReader.HIGH_BITS;
      ends &= ends - 1;
      ends &= ends - 1;
      if (ends != 0) {
        return start + Long.numberOfTrailingZeros(ends) / Byte.SIZE + 1;
      }
    }
    int end = start;
    for (int varints = array[start] % 2 == 0 ? 3 : 5; varints > 0; end++) {
      varints -= ~array[end] >>> 31;
    }
    return end;
  }

  /** The input of the origin that starts there. */
  public static int inputAt(byte[] array, int start) {
    return (array[start] >= 0
            ? array[start]
            : new ByteReader(array, start, array.length).readCount())
        / 2;
  }

  public static Origin read(ByteReader in) {
    int first = in.readCount();
    int partition = in.readCount() - 1;
    long offset = in.readVarint() - 1;
    boolean full = first % 2 == 1;
    int generation = full ? in.readCount() : 0;
    return new Origin(first / 2, generation, partition, offset, full ? in.readCount() : 0);
  }

  /** Compares it with the origin that starts there, which is mostly told by its first bytes. */
  public int compareTo(byte[] array, int start) {
    int order = Integer.compare(input, inputAt(array, start));
    return order != 0 ? order : compareTo(read(new ByteReader(array, start, array.length)));
  }

  @Override
  public int compareTo(Origin other) {
    if (input != other.input) {
      return Integer.compare(input, other.input);
    }
    if (generation != other.generation) {
      return Integer.compare(generation, other.generation);
    }
    if (partition != other.partition) {
      return Integer.compare(partition, other.partition);
    }
    return offset != other.offset
        ? Long.compare(offset, other.offset)
        : Integer.compare(index, other.index);
  }
}
