package dev.tenon.deploy.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.deploy.testing.TestDaemon;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the READMEs under {@code examples}. */
class ExamplesIT {
  private static final Path CUSTOMER_360 = Path.of("..", "examples", "customer-360");

  @Test
  void customer360GivesTheRowsThatItsReadmeShows(@TempDir Path data) throws IOException {
    List<String> shown =
        read("README.md").lines().filter(line -> line.startsWith("{\"id\"")).toList();
    try (TestDaemon tenon = TestDaemon.start(data)) {
      tenon.sql(read("customer-360.sql")).ok();
      for (String table : List.of("items", "orders", "customers", "products")) {
        tenon.write(table, read("snapshot/" + table + ".jsonl"));
      }
      String atFirst = tenon.row("customer_360", "1");
      assertThat(tenon.get("/v1/tables/order_lines/explain/1004?fresh=true").ok())
          .contains("\"missing\":[\"products\"]");
      for (String table : List.of("items", "orders", "products")) {
        tenon.write(table, read("changes/" + table + ".jsonl"));
      }
      assertThat(List.of(atFirst, tenon.row("customer_360", "1"))).isEqualTo(shown);
    }
  }

  private static String read(String file) throws IOException {
    return Files.readString(CUSTOMER_360.resolve(file));
  }
}
