package dev.tenon.ingest.source;

import dev.tenon.rollup.api.Topics;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

public interface Broker extends Topics, AutoCloseable {
  /**
   * Starts reading. It never blocks, even if the broker is down.
   *
   * @param group the name under which positions are reported to lag tools, if they are
   * @param onDelivery called, from any thread, when {@link Reader#poll} has something new
   */
  Reader read(@Nullable String group, List<Subscription> inputs, Runnable onDelivery);

  /**
   * The one publisher with this id, which is the same after a restart. It connects on first use.
   */
  Publisher publisher(String id);

  /**
   * The bounds of those of the topics that it has lately been asked about, for less than {@link
   * #bounds} costs. Their starts may be a second old. It leaves out any topic that it cannot answer
   * for at once, and never fails.
   */
  default CompletableFuture<Map<String, Bounds>> boundsAgain(Set<String> topics) {
    return CompletableFuture.completedFuture(Map.of());
  }

  @Override
  void close();
}
