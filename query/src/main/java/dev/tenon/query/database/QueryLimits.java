package dev.tenon.query.database;

import java.time.Duration;

/**
 * What one query may take.
 *
 * @param memoryBytes also what all running queries may hold together
 * @param freshPatience how long a fresh read waits for ingestion
 */
public record QueryLimits(Duration time, long memoryBytes, Duration freshPatience) {
  public static final QueryLimits DEFAULT =
      new QueryLimits(
          Duration.ofSeconds(60), Runtime.getRuntime().maxMemory() / 2, Duration.ofSeconds(30));
}
