package dev.tenon.deploy.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.deploy.broker.Durability;
import dev.tenon.deploy.broker.EmbeddedBroker;
import dev.tenon.deploy.daemon.BrokerChoice;
import dev.tenon.deploy.testing.TestDaemon;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BrokerOutageIT {
  @Test
  void withoutItsBrokerADaemonServesItsRowsAndSaysThatItIsNotReady(@TempDir Path folder) {
    BrokerChoice kafka;
    try (EmbeddedBroker broker =
        EmbeddedBroker.start(folder.resolve("kafka"), 0, Durability.KAFKA_DEFAULTS)) {
      kafka = new BrokerChoice.Cluster(broker.bootstrapServers(), Map.of());
      try (TestDaemon tenon = TestDaemon.start(folder, kafka)) {
        tenon
            .sql(
                """
                CREATE STREAM s WITH (KAFKA_TOPIC='s');
                CREATE COLLECTION c FROM s AS SELECT id, COUNT(*) n FROM _input GROUP BY id
                """)
            .ok();
        tenon.write("s", "{\"id\":1}");
        tenon.row("c", "1");
      }
    }
    try (TestDaemon tenon = TestDaemon.start(folder, kafka)) {
      tenon.get("/readyz").refusal(503, "NOT_READY");
      tenon.get("/healthz").ok();
      assertThat(tenon.get("/v1/tables/c/rows/1").ok()).isEqualTo("{\"id\":1,\"n\":1}");
    }
  }
}
