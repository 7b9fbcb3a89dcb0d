package dev.tenon.rollup.store;

/** Where a store keeps its maps. Whichever it is, the log and snapshots are what lasts. */
public enum Backing {
  /** Chronicle Map, in memory outside the heap. */
  MEMORY,
  /** Chronicle Map, in scratch files that are never reopened: for state beyond RAM. */
  DISK,
  /** Plain maps, for one-shot scripts and simulations, where Chronicle's start-up does not pay. */
  HEAP
}
