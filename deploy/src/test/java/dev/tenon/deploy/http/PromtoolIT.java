package dev.tenon.deploy.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tenon.deploy.testing.TestDaemon;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("full")
class PromtoolIT {
  @Test
  void promtoolFindsNothingToSayAboutTheMetrics(@TempDir Path folder) throws Exception {
    Path metrics = folder.resolve("metrics.txt");
    try (TestDaemon tenon = TestDaemon.start(folder)) {
      tenon
          .sql(
              """
              CREATE STREAM s WITH (KAFKA_TOPIC='s');
              CREATE COLLECTION c FROM s AS SELECT id, COUNT(*) n FROM _input GROUP BY id
              """)
          .ok();
      tenon.write("s", "{\"id\":1} {}");
      tenon.row("c", "1");
      System.gc(); // The collector's meters appear after its first run.
      await().until(() -> tenon.get("/metrics").ok().contains("jvm_gc_pause_seconds"));
      Files.writeString(metrics, tenon.get("/metrics").ok());
    }
    assertThat(metrics)
        .content()
        .contains("tenon_dead_letters_total{relation=\"c\"} 1.0", "tenon_commit_");

    Process promtool =
        new ProcessBuilder("promtool", "check", "metrics")
            .redirectInput(metrics.toFile())
            .redirectErrorStream(true)
            .start();
    assertThat(promtool.getInputStream()).hasContent("");
    assertThat(promtool.waitFor()).isZero();
  }
}
