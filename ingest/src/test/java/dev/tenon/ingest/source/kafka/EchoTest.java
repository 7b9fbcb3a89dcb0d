package dev.tenon.ingest.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.api.Topics.Outgoing;
import dev.tenon.rollup.plan.Feed;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Echoes have a third of the memory, here 3 MiB. */
class EchoTest {
  private final ReadAheadMemory memory = new ReadAheadMemory(9 << 20);

  private final Echo.History history = new Echo.History();

  private Echo echoOf(int records, int bytesEach) {
    Echo echo = new Echo(Feed.of("t"), any -> true, "id", memory.echoBytes());
    for (int i = 0; i < records; i++) {
      int place = echo.add(new Outgoing("t", ("k" + i).getBytes(UTF_8), new byte[bytesEach]));
      if (place != Echo.NO_PLACE) {
        echo.land(place, new RecordMetadata(new TopicPartition("t", 0), i, 0, 0, 0, 0));
      }
    }
    return echo;
  }

  @Test
  void allEchoesShareOneBound() {
    Echo first = echoOf(2_000, 800);

    assertThat(echoOf(2_000, 800).toFetches(history)).isEmpty();
    assertThat(first.toFetches(history)).hasSize(1);

    first.release();
    assertThat(echoOf(2_500, 800).toFetches(history)).hasSize(1);
  }

  @Test
  void aFewLargeRecordsCountAtOnce() {
    assertThat(echoOf(4, 1 << 20).toFetches(history)).isEmpty();
  }
}
