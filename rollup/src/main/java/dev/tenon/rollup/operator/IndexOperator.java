package dev.tenon.rollup.operator;

import dev.tenon.rollup.api.Relation;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.data.value.ValueOrder;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.state.BagEntry;
import dev.tenon.rollup.state.SortedBag;
import dev.tenon.rollup.state.StateReader;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps a {@link Plan.Index}. Each bucket's entry is a sorted bag of {@link Posting}s. */
public final class IndexOperator implements Operator {
  private static final int LIKELY_POSTING_BYTES = 16;

  @Override
  public void apply(Key bucket, List<Change> changes, Context context) {
    BagEntry<Posting> postings = open(context, bucket);
    ByteWriter encoded = new ByteWriter(LIKELY_POSTING_BYTES * (changes.size() + 1));
    List<Posting> added = new ArrayList<>();
    for (Change change : changes) {
      Posting before = postingOf(change.before(), encoded);
      Posting after = postingOf(change.after(), encoded);
      if (before != null && after != null && before.isSameAs(after)) {
        continue;
      }
      if (before != null) {
        addAll(added, postings.bag());
        postings.bag().remove(before);
      }
      if (after != null) {
        added.add(after);
      }
    }
    addAll(added, postings.bag());
    postings.save(context);
  }

  private static BagEntry<Posting> open(StateReader state, Key bucket) {
    return new BagEntry<>(state, bucket.bytes(), Posting.CODEC, Posting.ORDER);
  }

  private static void addAll(List<Posting> added, SortedBag<Posting> bag) {
    bag.addAll(added.size() > 1 ? Posting.roughlySorted(added) : added);
    added.clear();
  }

  private static @Nullable Posting postingOf(@Nullable Row row, ByteWriter out) {
    return row == null
        ? null
        : Posting.of(row.get(Plan.Index.TERM), (ArrayValue) row.get(Plan.Index.ROW_KEY), out);
  }

  /**
   * Adds the row keys that one bucket has in any of the ranges, and returns whether that left at
   * most {@code limit}.
   */
  public static boolean search(
      StateReader state, Key bucket, List<Relation.Range> ranges, int limit, Set<Key> found) {
    SortedBag<Posting> postings = open(state, bucket).bag();
    for (Relation.Range range : ranges) {
      Value from = range.from();
      Value to = range.to();
      Iterator<Posting> inRange =
          postings.skipping(
              posting -> from != null && ValueOrder.compare(posting.term(), from) < 0);
      while (found.size() <= limit && inRange.hasNext()) {
        Posting posting = inRange.next();
        if (to != null && ValueOrder.compare(posting.term(), to) > 0) {
          break;
        }
        found.add(posting.rowKey());
      }
    }
    return found.size() <= limit;
  }
}
