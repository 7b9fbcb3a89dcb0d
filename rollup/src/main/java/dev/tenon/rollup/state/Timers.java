package dev.tenon.rollup.state;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.bytes.Prefetch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One shard's durable timers: a sorted bag of (i64 due time in µs, sized key). */
public final class Timers {
  public static final long NEVER = Long.MAX_VALUE;

  /** Due as soon as the job has finished its batch, and before it takes more input. */
  public static final long AFTER_BATCH = Long.MIN_VALUE + 1;

  public record Timer(long dueMicros, byte[] key) {}

  private static final StoredOrder<Timer> ORDER =
      new StoredOrder<>() {
        @Override
        public int compare(Timer one, Timer other) {
          return one.dueMicros != other.dueMicros
              ? Long.compare(one.dueMicros, other.dueMicros)
              : compareKeys(one.key, 0, one.key.length, other.key);
        }

        @Override
        public int compareLeading(byte[] array, int start, int end, Timer probe) {
          long dueMicros = ByteReader.longAt(array, start);
          if (dueMicros != probe.dueMicros) {
            return Long.compare(dueMicros, probe.dueMicros);
          }
          // All timers of a window are due together. A key whose size is one byte is compared here.
          int size = start + Long.BYTES;
          return array[size] < 0 ? 0 : compareKeys(array, size + 1, array[size], probe.key);
        }
      };

  private static final Codec<Timer> CODEC =
      new Codec<>() {
        @Override
        public void write(Timer timer, ByteWriter out) {
          out.writeLong(timer.dueMicros);
          out.writeSized(timer.key);
        }

        @Override
        public Timer read(ByteReader in) {
          return new Timer(in.readLong(), in.readSized());
        }
      };

  private final BagEntry<Timer> entry;

  /**
   * Timers that are not yet in the bag. They are added together and sorted, so that its pages stay
   * in the cache.
   */
  private final List<Timer> added = new ArrayList<>();

  private int changes;

  /** The first in the bag, if it has been decoded. */
  private @Nullable Timer first;

  public Timers(StateReader state) {
    entry = new BagEntry<>(state, EntryKind.TIMERS.key(), CODEC, ORDER);
  }

  /** As {@link Arrays#compare(byte[], byte[])}, which is slow to start on a few bytes. */
  private static int compareKeys(byte[] array, int start, int length, byte[] other) {
    int shared = Math.min(length, other.length);
    int at = 0;
    while (at + Long.BYTES <= shared
        && ByteReader.longAt(array, start + at) == ByteReader.longAt(other, at)) {
      at += Long.BYTES;
    }
    while (at < shared && array[start + at] == other[at]) {
      at++;
    }
    return at < shared ? array[start + at] - other[at] : length - other.length;
  }

  public void add(Timer timer) {
    added.add(timer);
    changes++;
  }

  public long nextDueMicros() {
    return bag().isEmpty() ? NEVER : first().dueMicros();
  }

  /** Removes the earliest timer, however often it was set. There must be one. */
  public Timer takeNext() {
    Timer next = first();
    do {
      bag().remove(next);
      first = null;
      changes++;
    } while (!bag().isEmpty() && ORDER.compare(first(), next) == 0);
    return next;
  }

  /** How many have been added or taken through this instance. */
  public int changes() {
    return changes;
  }

  public void save(State state) {
    fileAdded();
    entry.save(state);
  }

  private Timer first() {
    SortedBag<Timer> bag = bag();
    if (first == null) {
      first = bag.first();
    }
    return first;
  }

  private SortedBag<Timer> bag() {
    fileAdded();
    return entry.bag();
  }

  private void fileAdded() {
    if (!added.isEmpty()) {
      long sum = 0;
      for (Timer timer : added) {
        sum += timer.key.length;
      }
      Prefetch.keep(sum);
      first = null;
      added.sort(ORDER);
      added.forEach(entry.bag()::add);
      added.clear();
    }
  }
}
