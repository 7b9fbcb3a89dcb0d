package dev.tenon.rollup.store.map;

import net.openhft.chronicle.core.Memory;
import net.openhft.chronicle.core.OS;

/**
 * A tier's bit for each of its chunks, which is set while an entry lies there.
 *
 * @param address of the first 64 bits
 */
record UsedChunks(long address, long count) {
  static final long NONE = -1;

  private static final Memory MEMORY = OS.memory();

  /** The first used chunk from {@code start} on, or {@link #NONE}. */
  long nextUsed(long start) {
    for (long chunk = start; chunk < count; chunk = startOfNextWord(chunk)) {
      long used = wordOf(chunk) >>> chunk;
      if (used != 0) {
        return chunk + Long.numberOfTrailingZeros(used);
      }
    }
    return NONE;
  }

  /** The first free chunk from {@code start} on, or the count. */
  long nextFree(long start) {
    for (long chunk = start; chunk < count; chunk = startOfNextWord(chunk)) {
      long free = ~wordOf(chunk) >>> chunk;
      if (free != 0) {
        return chunk + Long.numberOfTrailingZeros(free);
      }
    }
    return count;
  }

  /** Takes a run that is all free, or frees one that is all used. */
  void flip(long start, long length) {
    if (length < Long.SIZE) {
      // Half of such runs reach into the next word, which a branch would not foresee. The tier goes
      // on after the last word, and what lies there is left as it is.
      long bits = (1L << length) - 1;
      long word = addressOfWord(start);
      MEMORY.writeLong(word, MEMORY.readLong(word) ^ (bits << start));
      MEMORY.writeLong(
          word + Long.BYTES, MEMORY.readLong(word + Long.BYTES) ^ (bits >>> 1 >>> ~start));
      return;
    }
    long end = start + length;
    for (long chunk = start; chunk < end; chunk = startOfNextWord(chunk)) {
      long bits = -1L << chunk;
      if (end < startOfNextWord(chunk)) {
        bits &= (1L << end) - 1;
      }
      MEMORY.writeLong(addressOfWord(chunk), wordOf(chunk) ^ bits);
    }
  }

  /** No chunk from {@code top} on is used, here and in the next. */
  void useOnlyFirst(long chunks, long top) {
    MEMORY.setMemory(address, wordsBelow(top) * (long) Long.BYTES, (byte) 0);
    flip(0, chunks);
  }

  /** What {@link #countBelow} needs. */
  int[] countsBelowWords(long top) {
    int[] counts = new int[wordsBelow(top)];
    for (int word = 1; word < counts.length; word++) {
      counts[word] = counts[word - 1] + Long.bitCount(wordOf((word - 1L) * Long.SIZE));
    }
    return counts;
  }

  /** How many chunks below this one are used. */
  long countBelow(long chunk, int[] countsBelowWords) {
    long belowInWord = Long.bitCount(wordOf(chunk) & ((1L << chunk) - 1));
    return countsBelowWords[(int) (chunk >>> 6)] + belowInWord;
  }

  private static int wordsBelow(long chunk) {
    return (int) ((chunk + Long.SIZE - 1) / Long.SIZE);
  }

  long wordOf(long chunk) {
    return MEMORY.readLong(addressOfWord(chunk));
  }

  private long addressOfWord(long chunk) {
    return address + (chunk >>> 6) * Long.BYTES;
  }

  private static long startOfNextWord(long chunk) {
    return (chunk | (Long.SIZE - 1)) + 1;
  }
}
