package dev.tenon.benchmarks.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DigestTest {
  @Test
  void ignoresTheOrderOfRowsAndFieldsAndTheSpellingOfNumbers() {
    assertThat(digest("{'a':1,'b':{'x':2.50,'y':3}}", "{'a':2}"))
        .isEqualTo(digest("{'a':2.0}", "{'b':{'y':3,'x':2.5},'a':1}"));
  }

  @Test
  void tellsApartRowsThatDifferInAnyOtherWay() {
    assertThat(
            List.of(
                digest("{'a':1,'b':2}", "{'a':3,'b':4}"),
                digest("{'a':1,'b':4}", "{'a':3,'b':2}"),
                digest("{'a':1,'b':2}"),
                digest("{'a':1,'b':2}", "{'a':1,'b':2}"),
                digest("{'a':2,'b':1}"),
                digest("{'a':'1','b':2}"),
                digest("{'a':1.5,'b':2}"),
                digest("{'a':1,'b':2,'c':null}"),
                digest("{'a':[1,2]}"),
                digest("{'a':[2,1]}")))
        .doesNotHaveDuplicates();
  }

  private static Digest digest(String... rows) {
    return Digest.of(
        Stream.of(rows).map(row -> Json.parse(row.replace('\'', '"').getBytes(UTF_8))));
  }
}
