package dev.tenon.rollup.store;

/**
 * Guesses how many new keys a backlog will bring, from how often the writes so far have met a key
 * again. It takes them to be drawn evenly from a fixed set, of which {@code 1 - e^-x} has been seen
 * after {@code x} draws for each key.
 */
final class KeyForecast {
  /** The first records are of a few partitions, whose keys repeat sooner than the topic's do. */
  private static final long FEW_WRITES = 100_000;

  private static final int KEYS_PER_EARLY_KEY = 3;

  private KeyForecast() {}

  /** At most {@code recordsToCome}, which is the answer if no key has come twice. */
  static long newKeys(long keys, long writes, long recordsToCome) {
    if (keys == 0 || writes <= keys) {
      return recordsToCome;
    }
    double newShare = (double) keys / writes;
    // Solves newShare = (1 - e^-x) / x to within a tenth.
    double drawsPerKey = (1 - newShare * newShare) / newShare;
    double allKeys = writes / drawsPerKey * (writes < FEW_WRITES ? KEYS_PER_EARLY_KEY : 1);
    return (long) (Math.max(0, allKeys - keys) * -Math.expm1(-recordsToCome / allKeys));
  }
}
