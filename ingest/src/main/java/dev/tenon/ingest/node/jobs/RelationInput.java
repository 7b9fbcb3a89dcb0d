package dev.tenon.ingest.node.jobs;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.job.follow.Backfill;
import dev.tenon.ingest.job.follow.RelationFeed;
import dev.tenon.ingest.job.follow.RowScan;
import dev.tenon.ingest.job.input.RunningInput;
import dev.tenon.ingest.job.state.JobMetadata;
import dev.tenon.rollup.api.JobStatus;
import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.dataflow.ChangeListener;
import dev.tenon.rollup.dataflow.Dispatch;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.store.Store;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table or collection on the same node that a job follows. Its position is its scan's. */
public final class RelationInput implements RunningInput {
  private final int number;
  private final Input.Rows input;
  private final JobMetadata metadata;
  private final RelationFeed feed;
  private final Backfill backfill;

  private @Nullable RunningJob upstream;
  private boolean moved;

  RelationInput(Job job, int number, JobMetadata metadata, RelationFeed feed, Inbox inbox) {
    this.number = number;
    this.metadata = metadata;
    this.feed = feed;
    input = (Input.Rows) job.inputs().get(number);
    byte[] stored = metadata.get(JobMetadata.Section.POSITIONS, number);
    RowScan scan =
        stored == null
            ? new RowScan(Store.SHARDS)
            : RowScan.read(Store.SHARDS, new ByteReader(stored));
    backfill = new Backfill(scan, inbox.entrance(number));
  }

  int number() {
    return number;
  }

  public Input.Rows input() {
    return input;
  }

  public RunningJob upstream() {
    return requireNonNull(upstream);
  }

  public boolean follows(RunningJob job) {
    return job.equals(upstream);
  }

  /** Follows this job from now on, or none. */
  public void connect(@Nullable RunningJob job) {
    if (upstream != null) {
      upstream.rows().stage().unfollow(backfill);
    }
    upstream = job;
    if (job != null) {
      job.rows().stage().follow(backfill);
    }
  }

  /** Where the relation's changes go. */
  public ChangeListener follower() {
    return backfill;
  }

  /** Loads more of a shard's rows, and returns how many. Shards may be loaded in parallel. */
  int load(int shard, Budget budget, Dispatch dispatch) {
    moved = true;
    return backfill.load(shard, upstream().rows(), budget, dispatch);
  }

  double progress(int shard) {
    return backfill.scan().progress(shard);
  }

  public boolean isLoading() {
    return !backfill.scan().isDone();
  }

  @Override
  public void savePosition() {
    if (moved) {
      ByteWriter out = new ByteWriter();
      backfill.scan().writeTo(out);
      metadata.put(JobMetadata.Section.POSITIONS, number, out);
      moved = false;
    }
  }

  @Override
  public long recordsToCome() {
    return upstream != null && isLoading() ? upstream.rootStage().space().entries() : 0;
  }

  @Override
  public JobStatus.InputStatus status(long rowsWith) {
    return new JobStatus.InputStatus(
        input,
        feed.changes(),
        0,
        rowsWith,
        isLoading(),
        0,
        null,
        null,
        List.of(),
        JobStatus.Past.UNKNOWN);
  }
}
