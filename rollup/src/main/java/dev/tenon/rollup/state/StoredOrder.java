package dev.tenon.rollup.state;

import java.util.Comparator;

/** An order of a {@link SortedBag} that can settle most comparisons from an element's bytes. */
public interface StoredOrder<E> extends Comparator<E> {
  /**
   * Compares the element that is stored from {@code start} to {@code end} with {@code probe}, by
   * the first things that {@link #compare} looks at. If it gives 0, that decides.
   */
  int compareLeading(byte[] array, int start, int end, E probe);
}
