package dev.tenon.rollup.store;

import java.util.Arrays;
import java.util.List;

/** An entry, with its place in a scan: see {@link Store#scanPosition}. */
record Placed(long position, Found found) implements Comparable<Placed> {
  @Override
  public int compareTo(Placed other) {
    int order = Long.compareUnsigned(position, other.position);
    return order != 0 ? order : Arrays.compareUnsigned(found.key(), other.found.key());
  }

  /**
   * Positions are hashes, so their leading bits nearly settle the order. Counting by those leaves
   * the general sort, whose every comparison is a branch to guess, two or three at a time.
   */
  static void sort(List<Placed> entries) {
    Placed[] unsorted = entries.toArray(new Placed[0]);
    long differing = 1;
    for (Placed entry : unsorted) {
      differing |= entry.position ^ unsorted[0].position;
    }
    int shared = Long.numberOfLeadingZeros(differing);
    int bits = Integer.SIZE - Integer.numberOfLeadingZeros(unsorted.length | 1);
    int[] starts = new int[(1 << bits) + 1];
    for (Placed entry : unsorted) {
      starts[entry.bucket(shared, bits) + 1]++;
    }
    for (int bucket = 1; bucket < starts.length; bucket++) {
      starts[bucket] += starts[bucket - 1];
    }
    for (Placed entry : unsorted) {
      entries.set(starts[entry.bucket(shared, bits)]++, entry);
    }
    for (int bucket = 0, start = 0; start < unsorted.length; start = starts[bucket++]) {
      if (starts[bucket] - start > 1) {
        entries.subList(start, starts[bucket]).sort(null);
      }
    }
  }

  private int bucket(int sharedBits, int bits) {
    return (int) (position << sharedBits >>> -bits);
  }
}
