package dev.tenon.rollup.operator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.DateValue;
import dev.tenon.rollup.data.value.FloatValue;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.TimestampValue;
import dev.tenon.rollup.data.value.Value;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PostingTest {
  private static final List<Function<Random, Value>> KINDS =
      List.of(
          random -> new IntValue(random.nextLong() >> random.nextInt(64)),
          random ->
              random.nextBoolean()
                  ? new IntValue(random.nextInt(9) - 4)
                  : new FloatValue(random.nextGaussian()),
          random ->
              TextValue.of(
                  "é-shared-start".substring(0, random.nextInt(12))
                      + "z".repeat(random.nextInt(3))),
          random -> new TimestampValue(random.nextLong()),
          random -> new DateValue(random.nextInt(100) - 50));

  static IntStream seeds() {
    return IntStream.range(0, 4 * KINDS.size());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void termsOfOneKindAreSortedExactly(int seed) {
    Random random = new Random(seed);
    ByteWriter out = new ByteWriter();
    List<Posting> postings =
        random
            .ints(2 + random.nextInt(500))
            .mapToObj(
                key ->
                    Posting.of(
                        KINDS.get(seed % KINDS.size()).apply(random),
                        ArrayValue.of(new IntValue(key)),
                        out))
            .toList();

    assertThat(Posting.roughlySorted(postings))
        .containsExactlyElementsOf(postings.stream().sorted(Posting.ORDER).toList());
  }
}
