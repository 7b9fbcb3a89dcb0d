package dev.tenon.deploy.daemon;

import java.nio.file.Path;

/**
 * A data folder.
 *
 * <pre>
 * DIR/state/   the store's snapshots and log
 * DIR/kafka/   the embedded broker's topics, if it is used
 * </pre>
 */
public record DataLayout(Path root) {
  public Path state() {
    return root.resolve("state");
  }

  public Path kafka() {
    return root.resolve("kafka");
  }
}
