package dev.tenon.ingest.node.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ingest.format.schema.Schemas;
import dev.tenon.ingest.source.Message;
import dev.tenon.rollup.data.error.Limits;
import dev.tenon.rollup.plan.Envelope;
import dev.tenon.rollup.plan.Feed;
import dev.tenon.rollup.plan.Start;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableRecordsTest {
  private final TableRecords records =
      new TableRecords(Feed.of("t").readAs(new Start.Earliest(), Envelope.UPSERT), Schemas.NONE);

  private boolean replacesRow(String json) {
    byte[] value = json == null ? null : json.getBytes(UTF_8);
    return records.test(new Message(0, 0, new byte[] {'k'}, value, List.of()));
  }

  @Test
  void aRowOrATombstoneReplacesTheRow() {
    assertThat(replacesRow("{\"a\":1}")).isTrue();
    assertThat(replacesRow(null)).isTrue();
  }

  @Test
  void aDeadLetterDoesNot() {
    assertThat(replacesRow("{\"a\":\"" + "x".repeat(Limits.RECORD_BYTES) + "\"}")).isFalse();
    assertThat(replacesRow("{\"a\":")).isFalse();
  }
}
