package dev.tenon.ingest.cluster.deletes;

import dev.tenon.ingest.cluster.applications.Applications;
import dev.tenon.ingest.cluster.applications.JobTopics;
import dev.tenon.ingest.cluster.catalog.JobCatalog;
import dev.tenon.ingest.cluster.progress.ClusterProgress;
import dev.tenon.ingest.cluster.repartition.PartitionOwnership;
import dev.tenon.ingest.cluster.repartition.Repartition;
import dev.tenon.ingest.cluster.repartition.RepartitionWriter;
import dev.tenon.ingest.cluster.routing.PeerRouter;
import dev.tenon.ingest.cluster.streams.offsets.Offsets;
import dev.tenon.ingest.job.context.RuntimeContext;
import dev.tenon.ingest.job.input.DeleteScout;
import dev.tenon.ingest.job.state.JobMetadata;
import dev.tenon.ingest.source.Delivery;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.dataflow.JobGraph;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.store.Replica;
import dev.tenon.rollup.store.map.MapFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * While any node is full, runs a {@link DeleteScout} for each table whose first partition is here.
 * Its evictions go through the repartition topic, outside any transaction. One that comes twice or
 * late does no harm, since it names the writes that it may evict.
 */
public final class DeleteScouts implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DeleteScouts.class);
  private static final long REST_MILLIS = 500;
  private static final Duration MERGE_PATIENCE = Duration.ofMinutes(1);

  private final Applications applications;
  private final PeerRouter router;
  private final JobTopics topics;
  private final Offsets offsets;
  private final ClusterProgress progress;
  private final RuntimeContext runtime;
  private final Set<Long> runningIds = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  public DeleteScouts(
      Applications applications,
      PeerRouter router,
      JobTopics topics,
      Offsets offsets,
      ClusterProgress progress,
      RuntimeContext runtime) {
    this.applications = applications;
    this.router = router;
    this.topics = topics;
    this.offsets = offsets;
    this.progress = progress;
    this.runtime = runtime;
  }

  /** Starts those that are due, each on a thread of its own. They end by themselves. */
  public void review(JobCatalog catalog) {
    for (Job job : catalog.jobs()) {
      if (DeleteScout.canServe(job) && isWanted(job) && runningIds.add(job.id())) {
        runtime.background().execute(() -> run(job, catalog));
      }
    }
  }

  private boolean isWanted(Job table) {
    return !closed && applications.takesDeletes(table.id());
  }

  private void run(Job table, JobCatalog catalog) {
    Semaphore wakeUps = new Semaphore(0);
    Repartition repartition = catalog.repartitionOf(table);
    RemoteShards shards = new RemoteShards(table, repartition, router, runtime.quota().bytes());
    try (Replica blank = new Replica(MapFactory.onHeap());
        DeleteScout scout =
            new DeleteScout(
                table,
                new JobMetadata(blank.space(0).shard(0)),
                shards,
                runtime.waking(wakeUps::release))) {
      Map<Integer, Long> start = positionsOf(table, catalog);
      progress.toMerged(table, MERGE_PATIENCE).join();
      String topicId = catalog.layoutOf(table).topicIds().values().iterator().next();
      start.forEach(
          (partition, offset) ->
              scout.input().advance(new Delivery.Batch(0, topicId, partition, List.of(), offset)));
      scout.open();
      while (isWanted(table)) {
        List<Topics.Outgoing> evictions = new ArrayList<>();
        boolean hasRead = step(scout, table, new RepartitionWriter(repartition, evictions::add));
        if (!positionsOf(table, catalog).equals(start)) {
          // A node has read on. The records were judged by another state than they will meet, and
          // the deletes that found no row may have one now.
          return;
        } else if (hasRead) {
          topics.send(evictions);
          scout.settle();
          applications.noteScouted(table.id(), scout.input().subscription(false).positions());
        } else {
          var unused = wakeUps.tryAcquire(REST_MILLIS, TimeUnit.MILLISECONDS);
        }
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    } catch (TenonException | CompletionException passing) {
      LOG.debug("Reading the deletes of {} failed, and starts again.", table.name(), passing);
    } finally {
      applications.noteScouted(table.id(), Map.of());
      runningIds.remove(table.id());
    }
  }

  private boolean step(DeleteScout scout, Job table, RepartitionWriter writer) {
    PartitionOwnership nowhere =
        new PartitionOwnership(PartitionOwnership.NO_PARTITION, writer, metLater -> {});
    boolean worked =
        scout.step(
            runtime.quota().open(),
            new JobGraph(table, null, nowhere::towards, metLater -> {}).entrance(0),
            nowhere.towards(0, (Plan.Keyed) table.plan()));
    writer.sendAll();
    return worked;
  }

  /** The table's state holds no record beyond these. */
  private Map<Integer, Long> positionsOf(Job table, JobCatalog catalog) {
    Map<Integer, Long> positions = new HashMap<>();
    offsets
        .committedOnceStable(catalog.names().applicationId(table.id()))
        .forEach(
            (partition, offset) -> {
              if (JobCatalog.topicsOf(table).contains(partition.topic())) {
                positions.put(partition.partition(), offset);
              }
            });
    return positions;
  }

  @Override
  public void close() {
    closed = true;
  }
}
