package dev.tenon.benchmarks.harness;

/** A contender that follows its input topics and publishes rows until it is stopped. */
public interface Publisher {
  /**
   * Starts from nothing, on the topics whose names begin with {@code prefix} and a dash.
   *
   * @return how long ago its timed work began, in nanoseconds
   */
  long start(String prefix) throws Exception;

  /** Drops all that it has made. */
  void stop() throws Exception;

  static String output(String prefix) {
    return prefix + "-output";
  }
}
