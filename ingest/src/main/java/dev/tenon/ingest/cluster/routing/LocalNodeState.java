package dev.tenon.ingest.cluster.routing;

import dev.tenon.ingest.cluster.applications.Applications;
import dev.tenon.ingest.cluster.catalog.CatalogWatch;
import dev.tenon.ingest.cluster.partition.JobPartition;
import dev.tenon.ingest.cluster.peer.NodeState;
import dev.tenon.ingest.cluster.streams.Application;
import dev.tenon.ingest.cluster.streams.JobReport;
import dev.tenon.ingest.cluster.streams.ordering.OrderedSenders;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** This node's partitions and applications, as other nodes' requests see them. */
public record LocalNodeState(String address, Applications applications, CatalogWatch catalog)
    implements NodeState {
  private static final Duration CATALOG_PATIENCE = Duration.ofSeconds(2);

  @Override
  public JobPartition partition(long jobId, int number) {
    Application application = applications.of(jobId);
    JobPartition partition = application == null ? null : application.tasks().partition(number);
    if (partition == null) {
      throw new TenonException(
          ErrorCode.OWNER_CHANGING,
          "The node at " + address + " does not hold it, or is still restoring it.");
    }
    return partition;
  }

  @Override
  public List<JobReport> reports() {
    return applications.reports();
  }

  @Override
  public List<OrderedSenders.Clock> clocks(long jobId) {
    Application application = applications.of(jobId);
    return application == null ? List.of() : application.tasks().orderedSenders().clocks();
  }

  @Override
  public long roomBytes() {
    return applications.room().ownBytes();
  }

  @Override
  public List<Long> quarantinedIds() {
    return applications.quarantinedHere();
  }

  @Override
  public Map<Integer, Long> scouted(long jobId) {
    return applications.scouted(jobId);
  }

  @Override
  public boolean resume(long jobId) {
    return applications.resume(jobId);
  }

  @Override
  public boolean awaitCatalog(long version) {
    return catalog.awaitShown(version, CATALOG_PATIENCE);
  }
}
