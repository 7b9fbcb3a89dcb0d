package dev.tenon.ingest.cluster.deletes;

import static java.util.stream.Collectors.toList;

import dev.tenon.ingest.cluster.peer.PeerRequest;
import dev.tenon.ingest.cluster.repartition.Repartition;
import dev.tenon.ingest.cluster.routing.PeerRouter;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.FieldNames;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.operator.table.EarlyDeletes;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.state.StateReader;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table's entries, as their partitions' owners give them. Its methods block. */
final class RemoteShards implements EarlyDeletes.Shards {
  /** A record leads to a shard's notes, to its record key's entry, and then to a row. */
  private static final int PREFETCH_ROUNDS = 4;

  private final Job table;
  private final Repartition repartition;
  private final PeerRouter router;
  private final long mostBytes;
  private final Map<Place, Optional<byte[]>> fetched = new HashMap<>();
  private final Map<Shard, FieldNames> fieldNames = new HashMap<>();
  private long fetchedBytes;

  /** Null unless it is only finding out which entries are needed. */
  private @Nullable Set<Place> missed;

  private record Shard(int stage, int partition) {}

  private record Place(Shard shard, Key key) {}

  /**
   * @param mostBytes of entries to fetch ahead. The others are fetched one by one
   */
  RemoteShards(Job table, Repartition repartition, PeerRouter router, long mostBytes) {
    this.table = table;
    this.repartition = repartition;
    this.router = router;
    this.mostBytes = mostBytes;
  }

  @Override
  public StateReader ofRow(Key key) {
    return reader(new Shard(0, repartition.partitionOf(key)));
  }

  @Override
  public StateReader ofKey(Key key, Origin origin) {
    int partition =
        ((Plan.Table) table.plan()).rules().primaryKey().isEmpty()
            ? repartition.partitionOf(key)
            : repartition.mirrorOf(origin.partition());
    return reader(new Shard(1, partition));
  }

  private StateReader reader(Shard shard) {
    return new StateReader() {
      @Override
      public byte @Nullable [] get(byte[] key) {
        return entryAt(new Place(shard, Key.ofBytes(key)));
      }

      @Override
      public FieldNames fieldNames() {
        return fieldNames.getOrDefault(shard, FieldNames.NONE);
      }
    };
  }

  private byte @Nullable [] entryAt(Place place) {
    Optional<byte[]> known = fetched.get(place);
    if (known != null) {
      return known.orElse(null);
    } else if (missed != null) {
      missed.add(place);
      return null;
    }
    return ask(place.shard, List.of(place.key)).get(0).orElse(null);
  }

  /** Judges the records on trial, to learn what to fetch, so that few requests serve them all. */
  @Override
  public void prefetch(List<TableWrite> records) {
    fetched.clear();
    fetchedBytes = 0;
    for (int round = 0; round < PREFETCH_ROUNDS; round++) {
      Set<Place> wanted = new HashSet<>();
      missed = wanted;
      records.forEach(new EarlyDeletes(table, this)::evictionsFor);
      missed = null;
      if (wanted.isEmpty()) {
        return;
      }
      wanted.stream()
          .collect(Collectors.groupingBy(Place::shard, Collectors.mapping(Place::key, toList())))
          .forEach(this::fetch);
    }
  }

  private void fetch(Shard shard, List<Key> keys) {
    for (int done = 0; done < keys.size() && fetchedBytes < mostBytes; ) {
      for (Optional<byte[]> entry : ask(shard, keys.subList(done, keys.size()))) {
        fetched.put(new Place(shard, keys.get(done++)), entry);
        fetchedBytes += entry.map(bytes -> bytes.length).orElse(0);
      }
    }
  }

  private List<Optional<byte[]>> ask(Shard shard, List<Key> keys) {
    PeerRequest.Entries answer =
        router.ask(
            table,
            shard.partition,
            new PeerRequest.ReadEntries(table.id(), shard.partition, shard.stage, keys));
    fieldNames.put(shard, FieldNames.read(bytesOf(answer.fieldNames()).orElse(null)));
    return answer.values().stream().map(RemoteShards::bytesOf).toList();
  }

  private static Optional<byte[]> bytesOf(Value entry) {
    return entry instanceof BytesValue bytes ? Optional.of(bytes.toByteArray()) : Optional.empty();
  }
}
