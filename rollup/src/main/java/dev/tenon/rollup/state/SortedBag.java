package dev.tenon.rollup.state;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A sorted multiset under one key: a B+ tree whose root lies in the key's own entry, and whose
 * other nodes are {@link Pages}. A small bag so costs no further entry, and a change to a large one
 * rewrites a few pages. Nothing is written before {@link #store}.
 *
 * <pre>
 * varint size; unless it is 0: varint bytes, root node
 * </pre>
 */
public final class SortedBag<E> implements Iterable<E> {
  private final Codec<E> codec;
  private final Comparator<? super E> order;
  private final @Nullable StoredOrder<? super E> storedOrder;
  private final Pages pages;
  private final List<Long> freedPages = new ArrayList<>(0);
  private BagNode<E> root = BagNode.emptyLeaf();
  private long size;
  private long bytes;

  /** Whether the subtree that was last changed has another first element for it. */
  private boolean hasNewFirst;

  // Where the last element was added, if that split nothing, and the cell that ends its leaf.
  private @Nullable BagNode<E> recentLeaf;
  private int recentIndex;
  private @Nullable BagNode<E> boundBranch;
  private int boundIndex;

  /**
   * Elements that tie in {@code order} are one element, kept as it first came. With a {@link
   * StoredOrder}, a search decodes few of them.
   */
  public SortedBag(Codec<E> codec, Comparator<? super E> order, Pages pages) {
    this.codec = codec;
    this.order = order;
    storedOrder = order instanceof StoredOrder<? super E> stored ? stored : null;
    this.pages = pages;
  }

  public long size() {
    return size;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  /** The encoded size of all elements, repeats included. */
  public long bytes() {
    return bytes;
  }

  /** By how much the part that lies in its key's entry is likely to grow. */
  public int spareBytes() {
    return root.spareBytes();
  }

  public void add(E element) {
    boundBranch = null;
    BagNode<E> sibling = insert(root, element);
    if (sibling != null) {
      root = BagNode.over(root, sibling);
    }
    size++;
  }

  /**
   * Adds elements in any order. Where they ascend, it goes along each leaf once instead of
   * searching from the root.
   */
  public void addAll(List<E> elements) {
    for (int i = 0; i < elements.size(); i++) {
      if (i == 0 || !addAfterLast(elements.get(i))) {
        add(elements.get(i));
      }
    }
  }

  /** Returns false unless the element is new, and fits later in the leaf of the last one. */
  private boolean addAfterLast(E element) {
    BagNode<E> leaf = recentLeaf;
    if (leaf == null || (boundBranch != null && compare(boundBranch, boundIndex, element) <= 0)) {
      return false;
    }
    int low = recentIndex;
    int high = low;
    // Strides double, since the next place is mostly a few cells on.
    for (int stride = 1; high < leaf.count() && compare(leaf, high, element) < 0; stride *= 2) {
      low = high + 1;
      high += stride;
    }
    int index = ~search(leaf, element, low, Math.min(high + 1, leaf.count()));
    if (index <= recentIndex) {
      return false;
    }
    ByteWriter encoded = encode(element);
    if (!leaf.hasRoomFor(encoded.size())) {
      return false;
    }
    leaf.addElement(index, encoded);
    recentIndex = index;
    bytes += encoded.size();
    size++;
    return true;
  }

  private ByteWriter encode(E element) {
    ByteWriter encoded = pages.buffer();
    codec.write(element, encoded);
    return encoded;
  }

  /**
   * Adds an element, and keeps only the first {@code limit}. One that loses costs one comparison.
   */
  public void addWithin(E element, long limit) {
    if (size >= limit) {
      BagNode<E> leaf = lastLeaf();
      if (size == 0 || compare(leaf, leaf.count() - 1, element) <= 0) {
        return;
      }
      removeLast();
    }
    add(element);
  }

  private @Nullable BagNode<E> insert(BagNode<E> node, E element) {
    node.changed = true;
    int found = search(node, element);
    int index = floor(found) + 1;
    if (node.isBranch) {
      if (index < node.count()) {
        boundBranch = node;
        boundIndex = index;
      }
      BagNode<E> sibling = insert(child(node, index - 1), element);
      followChild(node, index - 1);
      if (sibling == null) {
        return null;
      }
      node.addChild(index, sibling);
    } else if (found >= 0) {
      hasNewFirst = false;
      recentLeaf = null;
      node.setNumber(found, node.number(found) + 1);
      bytes += node.elementBytes(found);
      return null;
    } else {
      hasNewFirst = index == 0;
      ByteWriter encoded = encode(element);
      node.addElement(index, encoded);
      bytes += encoded.size();
    }
    BagNode<E> sibling = node.splitAfterInsert(index);
    recentLeaf = node.isBranch || sibling != null ? null : node;
    recentIndex = index;
    return sibling;
  }

  private void followChild(BagNode<E> branch, int index) {
    if (hasNewFirst) {
      branch.renewBound(index);
      hasNewFirst = index == 0;
    }
  }

  /** Removes one occurrence, if there is any. */
  public boolean remove(E element) {
    return removeOne(element);
  }

  /** Removes one occurrence of the last element. The bag must not be empty. */
  public void removeLast() {
    removeOne(null);
  }

  private boolean removeOne(@Nullable E elementOrLast) {
    if (!remove(root, elementOrLast)) {
      return false;
    }
    size--;
    while (root.isBranch && root.count() == 1) {
      free(root, 0);
      root = child(root, 0);
    }
    return true;
  }

  /** Removes from a subtree. For simplicity, nodes are dropped when empty and never merged. */
  private boolean remove(BagNode<E> node, @Nullable E elementOrLast) {
    int found = elementOrLast == null ? node.count() - 1 : search(node, elementOrLast);
    int index = floor(found);
    if (node.isBranch ? !remove(child(node, index), elementOrLast) : found < 0) {
      return false;
    }
    node.changed = true;
    if (!node.isBranch) {
      bytes -= node.elementBytes(index);
      if (node.number(index) > 1) {
        hasNewFirst = false;
        node.setNumber(index, node.number(index) - 1);
        return true;
      }
    } else if (child(node, index).count() > 0) {
      followChild(node, index);
      return true;
    } else {
      free(node, index);
    }
    hasNewFirst = index == 0;
    node.remove(index);
    return true;
  }

  /** The element that ties with {@code probe}. */
  public @Nullable E find(E probe) {
    BagNode<E> node = root;
    while (node.isBranch) {
      node = child(node, floor(search(node, probe)));
    }
    int found = search(node, probe);
    return found >= 0 ? node.element(found, codec) : null;
  }

  /** The bag must not be empty. */
  public E first() {
    BagNode<E> node = root;
    while (node.isBranch) {
      node = child(node, 0);
    }
    return node.element(0, codec);
  }

  /** The bag must not be empty. */
  public E last() {
    BagNode<E> leaf = lastLeaf();
    return leaf.element(leaf.count() - 1, codec);
  }

  private BagNode<E> lastLeaf() {
    BagNode<E> node = root;
    while (node.isBranch) {
      node = child(node, node.count() - 1);
    }
    return node;
  }

  /** Every element in order, repeats included. Do not change the bag meanwhile. */
  @Override
  public Iterator<E> iterator() {
    return new Walk(root, null);
  }

  /** The elements after the leading ones for which {@code isSkipped} holds. */
  public Iterator<E> skipping(Predicate<E> isSkipped) {
    return new Walk(root, isSkipped);
  }

  private final class Walk implements Iterator<E> {
    private final BagNode<E> node;
    private int index;
    private long repeatsGiven;
    private @Nullable Walk below;

    Walk(BagNode<E> node, @Nullable Predicate<E> isSkipped) {
      this.node = node;
      index = countLeading(node, isSkipped);
      if (node.isBranch) {
        below = new Walk(passingChild(node, index - 1), isSkipped);
      }
    }

    @Override
    public boolean hasNext() {
      // No node is empty, so any further cell has an element.
      return index < node.count() || (below != null && below.hasNext());
    }

    @Override
    public E next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      if (below != null) {
        if (!below.hasNext()) {
          below = new Walk(passingChild(node, index++), null);
        }
        return below.next();
      }
      E element = node.element(index, codec);
      if (++repeatsGiven == node.number(index)) {
        repeatsGiven = 0;
        index++;
      }
      return element;
    }
  }

  /**
   * How many leading cells pass {@code test}, if there is one. A branch's first cell always does.
   */
  private int countLeading(BagNode<E> node, @Nullable Predicate<E> test) {
    int low = node.isBranch ? 1 : 0;
    int high = node.count();
    while (test != null && low < high) {
      int middle = (low + high) >>> 1;
      if (test.test(node.element(middle, codec))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /**
   * The cell that ties with {@code probe}, or else the complement of the place where it would go. A
   * branch's first cell counts as less than all.
   */
  private int search(BagNode<E> node, E probe) {
    return search(node, probe, node.isBranch ? 1 : 0, node.count());
  }

  private int search(BagNode<E> node, E probe, int from, int to) {
    int low = from;
    int high = to;
    while (low < high) {
      int middle = (low + high) >>> 1;
      int sign = compare(node, middle, probe);
      if (sign == 0) {
        return middle;
      }
      low = sign < 0 ? middle + 1 : low;
      high = sign < 0 ? high : middle;
    }
    return ~low;
  }

  /** The last cell that is not greater than the probe of a {@link #search}, or -1. */
  private static int floor(int found) {
    return found >= 0 ? found : ~found - 1;
  }

  private int compare(BagNode<E> node, int index, E probe) {
    int sign = storedOrder == null ? 0 : node.compareLeading(index, storedOrder, probe);
    return sign != 0 ? sign : order.compare(node.element(index, codec), probe);
  }

  private BagNode<E> child(BagNode<E> branch, int index) {
    BagNode<E> child = branch.loadedChild(index);
    if (child == null) {
      child = passingChild(branch, index);
      branch.keepChild(index, child);
    }
    return child;
  }

  /** A child that its branch does not keep, so that a walk holds one page at each level. */
  private BagNode<E> passingChild(BagNode<E> branch, int index) {
    BagNode<E> child = branch.loadedChild(index);
    return child != null ? child : BagNode.read(new ByteReader(pages.read(branch.number(index))));
  }

  private void free(BagNode<E> branch, int index) {
    if (branch.number(index) != 0) {
      freedPages.add(branch.number(index));
    }
  }

  /** Becomes an empty bag, and forgets the one before without touching what is stored. */
  public void reset() {
    if (size > 0) {
      root = BagNode.emptyLeaf();
    }
    size = 0;
    bytes = 0;
    recentLeaf = null;
    boundBranch = null;
    freedPages.clear();
  }

  public void load(ByteReader in) {
    reset();
    size = in.readVarint();
    if (size > 0) {
      bytes = in.readVarint();
      root = BagNode.read(in);
    }
  }

  public void store(ByteWriter out) {
    deleteFreedPages();
    out.writeVarint(size);
    if (size > 0) {
      storeChildren(root);
      out.writeVarint(bytes);
      root.writeTo(out);
    }
  }

  private void storeChildren(BagNode<E> node) {
    for (int i = 0; node.isBranch && i < node.count(); i++) {
      BagNode<E> child = node.loadedChild(i);
      if (child != null && child.changed) {
        storeChildren(child);
        if (node.number(i) == 0) {
          node.setNumber(i, pages.allocate());
        }
        ByteWriter page = pages.buffer();
        child.writeTo(page);
        pages.write(node.number(i), page, child.spareBytes());
        child.changed = false;
      }
    }
  }

  /** Sorts a bag that was stored in another order. */
  public void sortAgain() {
    List<E> elements = new ArrayList<>();
    forEach(elements::add);
    freeChildren(root);
    root = BagNode.emptyLeaf();
    size = 0;
    bytes = 0;
    elements.forEach(this::add);
  }

  /** Deletes the bag's pages at once, for when its key goes. */
  public void erase() {
    freeChildren(root);
    deleteFreedPages();
    reset();
  }

  private void freeChildren(BagNode<E> node) {
    for (int i = 0; node.isBranch && i < node.count(); i++) {
      freeChildren(passingChild(node, i));
      free(node, i);
    }
  }

  private void deleteFreedPages() {
    for (int i = 0; i < freedPages.size(); i++) {
      pages.delete(freedPages.get(i));
    }
    freedPages.clear();
  }
}
