package dev.tenon.rollup.store.log;

/** Consecutive {@link Blocks}, with all that it takes to check them apart from the others. */
record Span(FileName file, long start, long end, int previousChecksum, int lastChecksum) {
  long bytes() {
    return end - start;
  }

  Span followedBy(Span next) {
    return new Span(file, start, next.end, previousChecksum, next.lastChecksum);
  }
}
