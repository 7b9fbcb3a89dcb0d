package dev.tenon.benchmarks.workload;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CustomersTest {
  private final Customers workload =
      new Customers("test", 3_000, 500, KeyOrder.SHUFFLED, Customers.RECORD_BYTES);

  @ParameterizedTest
  @EnumSource
  void sendsEachKeyEquallyOftenInRecordsOfTheStatedSize(Feed feed) {
    List<Message> messages = workload.messages(feed).toList();

    assertThat(messages.stream().collect(Collectors.groupingBy(Message::key)).values())
        .hasSize(500)
        .allMatch(records -> records.size() == 2);
    assertThat(messages.stream().mapToInt(m -> m.value().length).average().orElseThrow())
        .isBetween(212.0, 214.0);
    assertThat(Json.parse(messages.get(0).value()).size()).isBetween(6, 8);
  }

  @Test
  void timestampsAreOutOfOrderAndNeverTie() {
    List<Long> timestamps =
        Stream.of(Feed.values())
            .flatMap(workload::messages)
            .map(message -> Json.parse(message.value()).path("ts").longValue())
            .toList();
    List<ObjectNode> byTime = workload.mergedRows().toList();
    List<ObjectNode> byArrival = workload.joinedRows().toList();
    long lateArrivals =
        IntStream.range(0, 500)
            .filter(key -> !byTime.get(key).get("page").equals(byArrival.get(key).get("page")))
            .count();

    assertThat(timestamps).doesNotHaveDuplicates();
    assertThat(lateArrivals).isBetween(200L, 300L);
  }
}
