package dev.tenon.rollup.bytes;

/**
 * Java has no prefetch instruction, but a short loop of reads does as well: the processor waits for
 * all their cache misses at once, where real work would wait for one after another.
 */
public final class Prefetch {
  public static final int CACHE_LINE_BYTES = 64;

  /** Enough keys for their waits on memory to overlap, and few enough to stay in the cache. */
  public static final int BATCH = 64;

  /** Beyond this the processor sees the pattern, and fetches ahead by itself. */
  public static final int MOST_BYTES = 1024;

  @SuppressWarnings("UnusedVariable")
  private static long sink;

  private Prefetch() {}

  /** Reads a byte of each cache line. Give the result to {@link #keep}. */
  public static int touch(byte[] array, int start, int end) {
    int stop = Math.min(end, start + MOST_BYTES);
    int sum = 0;
    for (int position = start; position < stop; position += CACHE_LINE_BYTES) {
      sum += array[position];
    }
    return stop > start ? sum + array[stop - 1] : 0;
  }

  /** Keeps the compiler from dropping the reads behind {@code sum}, and almost never writes. */
  public static void keep(long sum) {
    if (sum == Long.MAX_VALUE / 3) {
      sink = sum;
    }
  }
}
