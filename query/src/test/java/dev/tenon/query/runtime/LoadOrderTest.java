package dev.tenon.query.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ingest.job.follow.LoadOrder;
import dev.tenon.query.testing.TestDatabase;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoadOrderTest {
  private static final long[] SIZES = {1_000, 10, 5_000};

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT a.id FROM t a JOIN t b ON b.id = a.f JOIN t c ON c.id = a.g                         | [[2], [1], [0]]
          SELECT a.g, COUNT(*) n FROM t a JOIN t b ON b.id = a.f JOIN t c ON c.f = a.f GROUP BY a.g  | [[1], [0], [2]]
          SELECT a.id FROM t a JOIN t b ON b.id = a.id JOIN t c ON c.id = a.id                       | [[0, 1, 2]]
          SELECT a.id FROM t a JOIN t b ON b.id = a.id LEFT JOIN t c ON c.id = b.f                   | [[2], [0, 1]]
          SELECT a.id, COUNT(*) n FROM t a JOIN t b ON b.f = a.id JOIN t c ON c.id = b.g GROUP BY 1  | [[1], [2], [0]]
          """)
  void aRowComesAfterItsPartnersUnlessTheyShareItsKey(String select, String order) {
    try (TestDatabase db = new TestDatabase()) {
      db.run("CREATE TABLE t WITH (PRIMARY_KEY='id'); CREATE COLLECTION joined AS " + select);

      assertThat(LoadOrder.of(db.status("joined").job(), input -> SIZES[input])).hasToString(order);
    }
  }
}
