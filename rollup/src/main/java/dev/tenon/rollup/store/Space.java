package dev.tenon.rollup.store;

import dev.tenon.rollup.store.map.EntryTable;
import dev.tenon.rollup.store.map.MapFactory;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A set of entries that is dropped as a whole. The caller chooses the shard of each entry. */
public final class Space {
  private final List<Shard> shards;

  Space(
      long id,
      int shardCount,
      MapFactory maps,
      Epoch epoch,
      Upkeep upkeep,
      @Nullable Loading loading) {
    shards =
        IntStream.range(0, shardCount)
            .mapToObj(i -> new Shard(id, i, maps, epoch, upkeep, loading))
            .toList();
  }

  public int shardCount() {
    return shards.size();
  }

  public int shardOf(long hash) {
    return Store.partOf(hash, shards.size());
  }

  public Shard shard(int index) {
    return shards.get(index);
  }

  /**
   * Gives its maps an estimate of what is to come, so that they are resized less often.
   *
   * @param recordsToCome how many are known to be on their way; any writer may ask
   */
  public void expect(LongSupplier recordsToCome) {
    LongSupplier keysOfEach =
        () ->
            KeyForecast.newKeys(entries(), sum(Shard::puts), recordsToCome.getAsLong())
                / shards.size();
    shards.forEach(shard -> shard.expect(keysOfEach));
  }

  /** For readers of many shards, what {@link Shard#prefetch} is for one. It waits for no writer. */
  public void prefetch(long[] hashes) {
    if (hashes.length > 1) {
      EntryTable[] tables = new EntryTable[hashes.length];
      Arrays.setAll(tables, i -> shard(shardOf(hashes[i])).table());
      EntryTable.prefetchEach(tables, hashes, shard(shardOf(hashes[0])).meanBytes());
    }
  }

  /** The keys and values, with the few bytes that are stored beside each. */
  public long bytes() {
    return sum(Shard::bytes);
  }

  public long entries() {
    return sum(Shard::entries);
  }

  long memoryBytes() {
    return sum(Shard::memoryBytes);
  }

  List<Shard> shards() {
    return shards;
  }

  long sum(ToLongFunction<Shard> measure) {
    long sum = 0;
    for (Shard shard : shards) {
      sum += measure.applyAsLong(shard);
    }
    return sum;
  }
}
