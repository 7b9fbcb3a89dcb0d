package dev.tenon.query.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ingest.node.NodeOptions;
import dev.tenon.rollup.api.Relation;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Key;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A start that wrote or scanned would wait for a load that these tests hold back. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LoadingNodeTest {
  private final List<Runnable> loads = new ArrayList<>();
  private final SteppedNode node =
      new SteppedNode(
          NodeOptions.defaults().subscriptions(),
          "CREATE STREAM events",
          "CREATE TABLE shops WITH (KAFKA_TOPIC='shops')",
          "CREATE COLLECTION merged WITH (KAFKA_TOPIC='out') FROM events AS"
              + " SELECT id, MAX_BY(i.*, i.ts) FROM _input i GROUP BY id",
          "CREATE INDEX by_ts ON merged (ts)",
          "CREATE COLLECTION joined AS"
              + " SELECT m.id, s.city FROM merged m JOIN shops s ON m.shop = s._key");

  @BeforeEach
  void fill() {
    node.deployAll();
    node.send("shops", "a", "{'city': 'Oslo'}");
    for (int id = 0; id < 2_000; id++) {
      node.send("{'id': %d, 'ts': 1, 'shop': 'a', 'note': '%s'}".formatted(id, "x".repeat(3_000)));
    }
    node.settle();
  }

  @AfterEach
  void close() {
    loads.forEach(Runnable::run);
    node.close();
  }

  @Test
  void lookupsAreAnsweredWhileTheStateLoadsAndAllElseWaits() {
    List<String> names = List.of("shops", "merged", "joined");
    List<Map<Key, Document>> before = names.stream().map(node::rows).toList();
    node.send("{'id': -1, 'ts': 2, 'shop': 'a'}");
    node.restartUnloaded(loads::add);
    CompletableFuture<Void> ready =
        node.engine
            .progress()
            .awaitReady(List.of(node.status("merged").job().id()), Duration.ofDays(1));
    node.settle();

    for (int i = 0; i < names.size(); i++) {
      try (Relation relation = node.engine.reads().open(names.get(i))) {
        assertThat(relation.size()).isPositive().isEqualTo(before.get(i).size());
        before
            .get(i)
            .forEach((key, row) -> assertThat(relation.get(key).document()).isEqualTo(row));
      }
    }
    assertThat(ready).isNotDone();

    loads.remove(0).run();
    node.settle();
    assertThat(node.rows("joined")).hasSize(2_001).containsAllEntriesOf(before.get(2));
  }

  @Test
  void damageThatTheLoadFindsEndsTheLoop() {
    node.restartUnloaded(loads::add);
    byte[] log = node.disk.contents().get("000000000001.log");
    log[log.length / 2] ^= 1;
    node.disk.plant("000000000001.log", log);

    loads.remove(0).run();

    assertThatThrownBy(node.engine::step)
        .isInstanceOfSatisfying(
            TenonException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.DATA_DAMAGED));
  }
}
