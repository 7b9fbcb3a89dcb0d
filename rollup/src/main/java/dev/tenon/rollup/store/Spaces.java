package dev.tenon.rollup.store;

import dev.tenon.rollup.store.map.MapFactory;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A store's spaces, in the order of their ids so that a simulation repeats itself exactly. */
final class Spaces {
  private static final double USUAL_SHARE_OF_PEAK = 0.4;
  private static final double URGENT_SHARE_OF_PEAK = 0.9;

  private final Map<Long, Space> byId = new ConcurrentSkipListMap<>();
  private final int shardsPerSpace;
  private final MapFactory maps;
  private final Epoch epoch;
  private final @Nullable Loading loading;
  private final Upkeep upkeep = new Upkeep();

  /**
   * @param loading null if there are no files to load
   */
  Spaces(int shardsPerSpace, MapFactory maps, Epoch epoch, @Nullable Loading loading) {
    this.shardsPerSpace = shardsPerSpace;
    this.maps = maps;
    this.epoch = epoch;
    this.loading = loading;
  }

  Set<Long> ids() {
    return Collections.unmodifiableSet(new TreeSet<>(byId.keySet()));
  }

  Collection<Space> all() {
    return byId.values();
  }

  List<Shard> shards() {
    return all().stream().flatMap(space -> space.shards().stream()).toList();
  }

  Space getOrCreate(long id) {
    return byId.computeIfAbsent(
        id, unused -> new Space(id, shardsPerSpace, maps, epoch, upkeep, loading));
  }

  /** Returns whether there was such a space. */
  boolean drop(long id) {
    Space space = byId.remove(id);
    if (space != null) {
      space.shards().forEach(Shard::drop);
    }
    return space != null;
  }

  void dropEmpty() {
    byId.forEach(
        (id, space) -> {
          if (space.entries() == 0) {
            drop(id);
          }
        });
  }

  long sum(ToLongFunction<Space> measure) {
    return all().stream().mapToLong(measure).sum();
  }

  /** As {@link Upkeep#step}. */
  boolean resizeSome() {
    return upkeep.step();
  }

  /**
   * @param isUrgent whether it is worth moving a map for little gain, or one that will fill again
   */
  void planShrinking(boolean isUrgent) {
    double share = isUrgent ? URGENT_SHARE_OF_PEAK : USUAL_SHARE_OF_PEAK;
    for (Shard shard : shards()) {
      if (shard.isSparse(share) && (isUrgent || !shard.keepsRoom())) {
        upkeep.shrinkIfBelow(shard, share);
      }
    }
  }
}
