package dev.tenon.rollup.state;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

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
              : Arrays.compare(one.key, other.key);
        }

        @Override
        public int compareLeading(byte[] array, int start, int end, Timer probe) {
          return Long.compare(ByteReader.longAt(array, start), probe.dueMicros);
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

  public Timers(StateReader state) {
    entry = new BagEntry<>(state, EntryKind.TIMERS.key(), CODEC, ORDER);
  }

  public void add(Timer timer) {
    added.add(timer);
    changes++;
  }

  public long nextDueMicros() {
    return bag().isEmpty() ? NEVER : bag().first().dueMicros();
  }

  /** Removes the earliest timer, however often it was set. There must be one. */
  public Timer takeNext() {
    Timer next = bag().first();
    do {
      bag().remove(next);
      changes++;
    } while (!bag().isEmpty() && ORDER.compare(bag().first(), next) == 0);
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

  private SortedBag<Timer> bag() {
    fileAdded();
    return entry.bag();
  }

  private void fileAdded() {
    if (!added.isEmpty()) {
      added.sort(ORDER);
      added.forEach(entry.bag()::add);
      added.clear();
    }
  }
}
