package dev.tenon.rollup.state;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One node of a {@link SortedBag}'s tree.
 *
 * <pre>
 * node: varint (2 × cells + 1 if a branch), cell...
 * cell: varint size, element, varint (a leaf's count of the element | a branch's page number)
 * </pre>
 *
 * In a branch, a cell's element is the first of its child. Cells stay bytes: those that were read
 * lie where they were, and new ones are appended to a buffer. Neither is ever overwritten, since a
 * decoded element may be a view of its bytes.
 */
final class BagNode<E> {
  static final int SPLIT_BYTES = 2048;

  /** So that a split leaves every branch with two children, however large the elements. */
  private static final int SPLIT_CELLS = 4;

  private static final int CELLS_PER_SPARE = 4;
  private static final int SPARE_CELLS = 2;
  private static final int SPARE_BYTES = 32;
  private static final byte[] NO_BYTES = {};
  private static final ByteWriter NOTHING_ADDED = new ByteWriter(0);

  /** Marks a place that lies in {@link #added}. */
  private static final long ADDED = Long.MIN_VALUE;

  final boolean isBranch;
  boolean changed;

  private byte[] stored;
  private ByteWriter added = NOTHING_ADDED;
  private int count;
  private int bytes;

  /** For each cell, its start and end, as the high and the low half. */
  private long[] places;

  // Each is as long as places, or null until it has an entry.
  private @Nullable E @Nullable [] decoded;
  private @Nullable BagNode<E> @Nullable [] children;

  private BagNode(boolean isBranch, byte[] stored, int capacity) {
    this.isBranch = isBranch;
    this.stored = stored;
    places = new long[capacity];
  }

  static <E> BagNode<E> emptyLeaf() {
    return new BagNode<>(false, NO_BYTES, SPARE_CELLS);
  }

  static <E> BagNode<E> over(BagNode<E> first, BagNode<E> second) {
    BagNode<E> branch = new BagNode<>(true, NO_BYTES, SPARE_CELLS);
    branch.addChild(0, first);
    branch.addChild(1, second);
    return branch;
  }

  static <E> BagNode<E> read(ByteReader in) {
    int header = in.readCount();
    BagNode<E> node = new BagNode<>(header % 2 == 1, in.array(), header / 2 + SPARE_CELLS);
    node.count = header / 2;
    node.findCells(in.position());
    in.skip(node.bytes);
    return node;
  }

  private void findCells(int first) {
    byte[] array = stored;
    int start = first;
    for (int i = 0; i < count; i++) {
      int end = afterVarint(array, elementEnd(array, start));
      places[i] = (long) start << Integer.SIZE | end;
      start = end;
    }
    bytes = start - first;
  }

  private static int afterVarint(byte[] array, int start) {
    int last = start;
    while (array[last] < 0) {
      last++;
    }
    return last + 1;
  }

  private static int elementEnd(byte[] array, int cellStart) {
    int size = array[cellStart];
    return size >= 0
        ? cellStart + 1 + size
        : afterVarint(array, cellStart) + (int) varintAt(array, cellStart);
  }

  private static long varintAt(byte[] array, int start) {
    return array[start] >= 0
        ? array[start]
        : new ByteReader(array, start, array.length).readVarint();
  }

  void writeTo(ByteWriter out) {
    out.writeVarint(2L * count + (isBranch ? 1 : 0));
    writeCells(out);
  }

  /** Copies cells that lie next to each other in one piece. */
  private void writeCells(ByteWriter out) {
    for (int i = 0; i < count; i++) {
      int first = i;
      int array = (int) (places[i] >>> Integer.SIZE) & Integer.MIN_VALUE;
      while (i + 1 < count && (int) (places[i + 1] >>> Integer.SIZE) == (array | endOf(i))) {
        i++;
      }
      out.writeBytes(arrayOf(first), startOf(first), endOf(i) - startOf(first));
    }
  }

  private byte[] arrayOf(int index) {
    return places[index] < 0 ? added.array() : stored;
  }

  private int startOf(int index) {
    return (int) (places[index] >>> Integer.SIZE) & Integer.MAX_VALUE;
  }

  private int endOf(int index) {
    return (int) places[index];
  }

  int count() {
    return count;
  }

  /** Whether an element of that size leaves it about within the size at which it splits. */
  boolean hasRoomFor(int elementBytes) {
    return bytes + elementBytes < SPLIT_BYTES;
  }

  /** Room for a quarter more cells, so that a growing node seldom moves in its map. */
  int spareBytes() {
    return count < CELLS_PER_SPARE
        ? 0
        : Math.max(0, Math.min(count / CELLS_PER_SPARE * (bytes / count), SPLIT_BYTES - bytes));
  }

  /** A count, or a page number, which is 0 until the child is first stored. */
  long number(int index) {
    byte[] array = arrayOf(index);
    return varintAt(array, elementEnd(array, startOf(index)));
  }

  int elementBytes(int index) {
    return (int) varintAt(arrayOf(index), startOf(index));
  }

  int compareLeading(int index, StoredOrder<? super E> order, E probe) {
    byte[] array = arrayOf(index);
    int start = startOf(index);
    return order.compareLeading(array, afterVarint(array, start), elementEnd(array, start), probe);
  }

  @SuppressWarnings("unchecked") // Java makes no array of a generic type.
  E element(int index, Codec<E> codec) {
    if (decoded == null) {
      decoded = (E[]) new Object[places.length];
    }
    E element = decoded[index];
    if (element == null) {
      byte[] array = arrayOf(index);
      int start = startOf(index);
      element =
          codec.read(new ByteReader(array, afterVarint(array, start), elementEnd(array, start)));
      decoded[index] = element;
    }
    return element;
  }

  /** Null unless the child has been kept or made. */
  @Nullable BagNode<E> loadedChild(int index) {
    return children == null ? null : children[index];
  }

  @SuppressWarnings("unchecked") // Java makes no array of a generic type.
  void keepChild(int index, BagNode<E> child) {
    if (children == null) {
      children = (BagNode<E>[]) new BagNode<?>[places.length];
    }
    children[index] = child;
  }

  /** Adds a cell that has one of the element in {@code encoded}. */
  void addElement(int index, ByteWriter encoded) {
    open(index);
    setCell(index, encoded.array(), 0, encoded.size(), 1);
  }

  void addChild(int index, BagNode<E> child) {
    open(index);
    keepChild(index, child);
    child.changed = true;
    copyElement(index, child, 0, 0);
  }

  void setNumber(int index, long number) {
    copyElement(index, this, index, number);
  }

  /** Takes the first element of that child again, so that no removed element stays as a bound. */
  void renewBound(int index) {
    copyElement(index, requireNonNull(loadedChild(index)), 0, number(index));
    if (decoded != null) {
      decoded[index] = null;
    }
  }

  private void copyElement(int index, BagNode<E> source, int sourceIndex, long number) {
    byte[] array = source.arrayOf(sourceIndex);
    int start = afterVarint(array, source.startOf(sourceIndex));
    setCell(index, array, start, source.elementBytes(sourceIndex), number);
  }

  @SuppressWarnings("ReferenceEquality") // The shared buffer must stay empty.
  private void setCell(int index, byte[] array, int start, int size, long number) {
    if (added == NOTHING_ADDED) {
      added = new ByteWriter(size + SPARE_BYTES);
    }
    int cellStart = added.size();
    added.writeVarint(size);
    added.writeBytes(array, start, size);
    added.writeVarint(number);
    bytes += added.size() - cellStart - (endOf(index) - startOf(index));
    places[index] = ADDED | (long) cellStart << Integer.SIZE | added.size();
    if (added.size() > 2L * bytes + SPLIT_BYTES) {
      compact();
    }
  }

  /** Lets go of removed cells, which would pile up in a bag that stays in memory. */
  private void compact() {
    ByteWriter cells = new ByteWriter(bytes);
    writeCells(cells);
    stored = cells.array();
    added = NOTHING_ADDED;
    decoded = null;
    findCells(0);
  }

  /** Makes room for a cell, which has no bytes yet. */
  private void open(int index) {
    if (count == places.length) {
      places = Arrays.copyOf(places, 2 * count);
      decoded = decoded == null ? null : Arrays.copyOf(decoded, 2 * count);
      children = children == null ? null : Arrays.copyOf(children, 2 * count);
    }
    shift(index, index + 1);
    count++;
    clear(index);
  }

  void remove(int index) {
    bytes -= endOf(index) - startOf(index);
    shift(index + 1, index);
    clear(--count);
  }

  private void shift(int from, int to) {
    System.arraycopy(places, from, places, to, count - from);
    if (decoded != null) {
      System.arraycopy(decoded, from, decoded, to, count - from);
    }
    if (children != null) {
      System.arraycopy(children, from, children, to, count - from);
    }
  }

  private void clear(int index) {
    places[index] = 0;
    if (decoded != null) {
      decoded[index] = null;
    }
    if (children != null) {
      children[index] = null;
    }
  }

  /** If this node is too big after a cell was put at {@code index}, gives up its later cells. */
  @Nullable BagNode<E> splitAfterInsert(int index) {
    if (bytes <= SPLIT_BYTES || count < SPLIT_CELLS) {
      return null;
    }
    // Elements that come in order would otherwise leave every page half empty.
    int kept = index == count - 1 ? count - 2 : count / 2;
    BagNode<E> sibling = new BagNode<>(isBranch, stored, places.length);
    sibling.added = added;
    for (int i = kept; i < count; i++) {
      sibling.places[sibling.count] = places[i];
      sibling.bytes += endOf(i) - startOf(i);
      BagNode<E> child = loadedChild(i);
      if (child != null) {
        sibling.keepChild(sibling.count, child);
      }
      sibling.count++;
      clear(i);
    }
    count = kept;
    bytes -= sibling.bytes;
    return sibling;
  }
}
