package dev.tenon.benchmarks.peer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.benchmarks.workload.Customers;
import dev.tenon.benchmarks.workload.Feed;
import dev.tenon.benchmarks.workload.Json;
import dev.tenon.benchmarks.workload.KeyOrder;
import dev.tenon.benchmarks.workload.Message;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PeerRowsTest {
  @ParameterizedTest
  @EnumSource
  void bothCodecsMergeToTheExpectedRows(KeyOrder order) {
    var workload = new Customers("test", 1_800, 200, order, Customers.RECORD_BYTES);
    for (RowCodec codec : List.of(new JsonRows(), new BinaryRows())) {
      Map<String, byte[]> rows = new HashMap<>();
      for (Message message : Stream.of(Feed.values()).flatMap(workload::messages).toList()) {
        byte[] row = rows.getOrDefault(message.key(), codec.empty());
        rows.put(message.key(), codec.merge(row, message.value()));
      }

      assertThat(
              rows.keySet().stream().map(id -> codec.fields(rows.get(id)).put("id", id)).toList())
          .containsExactlyInAnyOrderElementsOf(workload.mergedRows().toList());
    }
  }

  @Test
  void theTableJoinerMakesTheExpectedRow() {
    Customers workload = Customers.onceEach("test", 1);
    List<byte[]> documents =
        Stream.of(Feed.values()).flatMap(workload::messages).map(Message::value).toList();

    assertThat(workload.joinedRows().toList())
        .containsExactly(Json.parse(TableJoin.row(Customers.id(0), documents)));
  }
}
