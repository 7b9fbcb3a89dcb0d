package dev.tenon.rollup.operator;

import dev.tenon.rollup.api.Relation;
import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.data.value.ValueOrder;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.state.BagEntry;
import dev.tenon.rollup.state.Codec;
import dev.tenon.rollup.state.SortedBag;
import dev.tenon.rollup.state.StateReader;
import dev.tenon.rollup.state.StoredOrder;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a {@link Plan.Index}. Each bucket's entry is a sorted bag of postings.
 *
 * <pre>
 * posting: term | to the end: the row's key
 * </pre>
 */
public final class IndexOperator implements Operator {
  private record Posting(Value term, ArrayValue rowKey) {}

  private static final StoredOrder<Posting> ORDER =
      new StoredOrder<>() {
        @Override
        public int compare(Posting one, Posting other) {
          int order = ValueOrder.compare(one.term, other.term);
          return order != 0 ? order : one.rowKey.compareBytes(other.rowKey);
        }

        @Override
        public int compareLeading(byte[] array, int start, int end, Posting probe) {
          int order = ValueOrder.compareAt(array, start, probe.term);
          ArrayValue key = probe.rowKey;
          return order != 0
              ? order
              : Arrays.compareUnsigned(
                  array, Encoding.skip(array, start), end, key.array(), key.start(), key.end());
        }
      };

  private static final Codec<Posting> CODEC =
      new Codec<>() {
        @Override
        public void write(Posting posting, ByteWriter out) {
          posting.term.writeTo(out);
          out.writeBytes(
              posting.rowKey.array(), posting.rowKey.start(), posting.rowKey.byteCount());
        }

        @Override
        public Posting read(ByteReader in) {
          return new Posting(
              Encoding.read(in), Key.ofBytes(in.readBytes(in.remaining())).asArray());
        }
      };

  @Override
  public void apply(Key bucket, List<Change> changes, Context context) {
    BagEntry<Posting> postings = new BagEntry<>(context, bucket.bytes(), CODEC, ORDER);
    for (Change change : changes) {
      Posting before = postingOf(change.before());
      Posting after = postingOf(change.after());
      if (before != null && !before.equals(after)) {
        postings.bag().remove(before);
      }
      if (after != null && !after.equals(before)) {
        postings.bag().add(after);
      }
    }
    postings.save(context);
  }

  private static @Nullable Posting postingOf(@Nullable Row row) {
    return row == null
        ? null
        : new Posting(row.get(Plan.Index.TERM), (ArrayValue) row.get(Plan.Index.ROW_KEY));
  }

  /**
   * Adds the row keys that one bucket has in any of the ranges, and returns whether that left at
   * most {@code limit}.
   */
  public static boolean search(
      StateReader state, Key bucket, List<Relation.Range> ranges, int limit, Set<Key> found) {
    SortedBag<Posting> postings = new BagEntry<>(state, bucket.bytes(), CODEC, ORDER).bag();
    for (Relation.Range range : ranges) {
      Value from = range.from();
      Value to = range.to();
      Iterator<Posting> inRange =
          postings.skipping(posting -> from != null && ValueOrder.compare(posting.term, from) < 0);
      while (found.size() <= limit && inRange.hasNext()) {
        Posting posting = inRange.next();
        if (to != null && ValueOrder.compare(posting.term, to) > 0) {
          break;
        }
        found.add(Key.ofBytes(posting.rowKey.toByteArray()));
      }
    }
    return found.size() <= limit;
  }
}
