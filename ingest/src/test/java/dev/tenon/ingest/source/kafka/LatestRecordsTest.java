package dev.tenon.ingest.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.api.Topics.Outgoing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LatestRecordsTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 40, 300_000})
  void keepsTheLastOfEachKeyAndAllWithoutOneInTheirOrder(int keys) {
    Random random = new Random(keys);
    LatestRecords latest = new LatestRecords();
    List<Outgoing> all = new ArrayList<>();
    Map<Object, Integer> lastPlaces = new HashMap<>();
    for (int place = 0; place < 2 * keys + 100; place++) {
      int number = random.nextInt(keys + 2);
      String key = number == 0 ? null : number == 1 ? "" : "k" + number;
      all.add(
          new Outgoing("t", key == null ? null : key.getBytes(UTF_8), new byte[random.nextInt(9)]));
      latest.add(all.get(place));
      lastPlaces.put(key == null ? (Object) place : key, place);
    }

    List<Integer> places = new ArrayList<>();
    latest.forEach((record, place) -> places.add(record.equals(all.get(place)) ? place : -1));

    assertThat(places).isEqualTo(lastPlaces.values().stream().sorted().toList());
    assertThat(latest.heapBytes())
        .isEqualTo(
            places.stream()
                .mapToLong(place -> FetchedMessages.OVERHEAD_BYTES + all.get(place).byteCount())
                .sum());
  }
}
