package dev.tenon.benchmarks.harness;

import dev.tenon.benchmarks.workload.Digest;
import org.jspecify.annotations.Nullable;

/** Work that can be done again from nothing, and that leaves nothing running in between. */
public interface Job {
  /** Passes are numbered from 0, the cold one. */
  Outcome pass(int number) throws Exception;

  /** The timed part's length, and the rows that it made, if making rows is the job. */
  record Outcome(double seconds, @Nullable Digest rows) {}
}
