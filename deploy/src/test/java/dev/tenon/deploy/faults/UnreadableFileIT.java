package dev.tenon.deploy.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.deploy.testing.Launched;
import dev.tenon.deploy.testing.TestDaemon;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnreadableFileIT {
  private static final int VERSION_AT = 8;
  private static final int WITHIN_THE_COMMITS = 120;

  @TempDir Path folder;

  @Test
  void aDamagedFileIsRefusedByNameAndLeftAlone() throws IOException {
    assertThat(serveWithByteChanged(WITHIN_THE_COMMITS)).contains("damaged");
  }

  @Test
  void aFileOfALaterVersionIsRefusedByNameAndLeftAlone() throws IOException {
    assertThat(serveWithByteChanged(VERSION_AT)).contains("version");
  }

  private String serveWithByteChanged(int position) throws IOException {
    Path data = folder.resolve("data");
    try (TestDaemon tenon = TestDaemon.start(data)) {
      tenon
          .sql(
              "CREATE STREAM s; CREATE COLLECTION c FROM s; INSERT INTO s (id) VALUES (1); CHECKPOINT")
          .ok();
    }
    Path log =
        contents(data).keySet().stream()
            .filter(file -> file.toString().endsWith(".log"))
            .findFirst()
            .orElseThrow();
    byte[] bytes = Files.readAllBytes(log);
    bytes[position] ^= 0x40;
    Files.write(log, bytes);
    Map<Path, String> before = contents(data);

    try (Launched serve =
        new Launched(
            folder,
            "serve",
            "--data",
            data.toString(),
            "--listen",
            "127.0.0.1:0",
            "--embedded-kafka-port",
            "0")) {
      assertThat(serve.awaitExit()).isEqualTo(1);
      assertThat(contents(data)).isEqualTo(before);
      assertThat(serve.output()).contains(log.getFileName().toString()).doesNotContain("\tat ");
      return serve.output();
    }
  }

  private static Map<Path, String> contents(Path data) throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    try (Stream<Path> files = Files.walk(data)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        contents.put(file, HexFormat.of().formatHex(Files.readAllBytes(file)));
      }
    }
    return contents;
  }
}
