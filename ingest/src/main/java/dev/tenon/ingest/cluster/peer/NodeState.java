package dev.tenon.ingest.cluster.peer;

import dev.tenon.ingest.cluster.partition.JobPartition;
import dev.tenon.ingest.cluster.streams.JobReport;
import dev.tenon.ingest.cluster.streams.ordering.OrderedSenders;
import java.util.List;
import java.util.Map;

/** What a node answers questions from. */
public interface NodeState {
  /**
   * @throws TenonException with OWNER_CHANGING unless this node serves it now
   */
  JobPartition partition(long jobId, int number);

  List<JobReport> reports();

  /** The clocks of this node's senders for that query. */
  List<OrderedSenders.Clock> clocks(long jobId);

  /** How far the state on this node is from its limit; negative once it has passed it. */
  long roomBytes();

  /** The jobs that have ended this node's process twice. */
  List<Long> quarantinedIds();

  /** The offsets, by partition, up to which this node has sent a table's early deletes. */
  Map<Integer, Long> scouted(long jobId);

  /** Returns whether the job had stopped. */
  boolean resume(long jobId);

  /**
   * Blocks, briefly, until this node's statements see that version or a later one. Returns whether
   * they do.
   */
  boolean awaitCatalog(long version);
}
