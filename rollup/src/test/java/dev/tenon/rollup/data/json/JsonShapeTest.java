package dev.tenon.rollup.data.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.data.error.Limits;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.value.RandomValues;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a reader has learnt from earlier records may change its speed, and nothing else. */
class JsonShapeTest {
  private static final int READS_TO_LEARN = 140;
  private static final List<String> SPACES = List.of("", "", "", " ", "\n\t");
  private static final List<String> NAMES =
      List.of("", "a", "A", "\\u0061", "é", "\\n", "eight888", "x".repeat(127), "x".repeat(128));

  @Test
  void aPractisedReaderAgreesWithANewOne() {
    int broken = 0;
    for (long seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      Supplier<String> records = objects(random, 3);
      JsonReader practised = new JsonReader();
      for (int i = 0; i < 3 * READS_TO_LEARN; i++) {
        byte[] text = (records.get() + (i % 9 == 0 ? records.get() : "")).getBytes(UTF_8);
        if (i > READS_TO_LEARN && random.nextInt(4) == 0) {
          text = JsonAgainstJacksonTest.mutate(text, random);
        }
        Object expected = outcome(new JsonReader(), text);
        assertThat(outcome(practised, text)).as("seed %d, record %d", seed, i).isEqualTo(expected);
        broken += expected instanceof String ? 1 : 0;
      }
    }
    assertThat(broken).isBetween(3_000, 15_000);
  }

  @Test
  void andOnEveryBeginningOfARecord() {
    String record = "{\"id\":\"c1\", \"entity\":{\"eight888\":1.5}, \"tags\":[]}";
    for (int end = 0; end <= record.length(); end++) {
      assertAgrees(record, record.substring(0, end));
    }
  }

  @Test
  void andOnAValueThatStopsRepeating() {
    String usual = "{\"a\":%s,\"b\":{\"c\":%s ,\"d\":1},\"e\":2}";
    List<String> spellings =
        List.of(
            "1",
            "12",
            "1.5",
            "1e2",
            "-0",
            "\"x\"",
            "\"x\\\"\"",
            "null",
            "nulls",
            "true",
            "NaN",
            "{}",
            "");
    for (String first : List.of("1", "-0", "\"x\"", "null", "true")) {
      for (String other : spellings) {
        assertAgrees(usual.formatted(first, first), usual.formatted(other, first));
        assertAgrees(usual.formatted(first, first), usual.formatted(first, other));
      }
    }
  }

  @Test
  void andOnTheLevelsThatItsShapeCovers() {
    for (int levels = Limits.NESTING_DEPTH - 4; levels <= Limits.NESTING_DEPTH; levels++) {
      assertAgrees(
          "{\"a\":{\"b\":1}}", "{\"a\":{\"b\":" + "[".repeat(levels) + "]".repeat(levels) + "}}");
    }
  }

  @Test
  void andOnANameThatComesAgain() {
    assertAgrees("{\"a\":1,\"b\":2}", "{\"a\":1,\"b\":2,\"a\":3}");
    assertAgrees("{\"a\":1,\"b\":2}", "{\"a\":{\"c\":1,\"c\":2},\"b\":2}");
    assertAgrees("{\"a\":1,\"a\":2}", "{\"a\":3,\"a\":4}");
  }

  private static void assertAgrees(String usual, String odd) {
    JsonReader practised = new JsonReader();
    for (int i = 0; i < READS_TO_LEARN; i++) {
      practised.readMessage(usual.getBytes(UTF_8));
    }
    byte[] text = odd.getBytes(UTF_8);
    assertThat(outcome(practised, text)).as(odd).isEqualTo(outcome(new JsonReader(), text));
  }

  /** The parts, or the error. */
  private static Object outcome(JsonReader reader, byte[] text) {
    try {
      return reader.readMessage(text);
    } catch (TenonException broken) {
      return broken.getMessage();
    }
  }

  /** Objects with the same names and spacing. Now and then an inner one is something else. */
  private static Supplier<String> objects(Random random, int levels) {
    RandomValues values = new RandomValues(random.nextLong());
    Supplier<String> any = () -> Json.toText(values.json());
    List<Supplier<String>> fields =
        IntStream.range(0, random.nextInt(5))
            .<Supplier<String>>mapToObj(
                i -> {
                  String lead =
                      "%s\"%s\"%s:%s"
                          .formatted(
                              pick(SPACES, random),
                              pick(NAMES, random),
                              pick(SPACES, random),
                              pick(SPACES, random));
                  String repeated = any.get();
                  if (random.nextInt(4) == 0) {
                    return () -> lead + (random.nextInt(200) == 0 ? any.get() : repeated);
                  }
                  Supplier<String> usual =
                      levels > 0 && random.nextInt(3) == 0 ? objects(random, levels - 1) : any;
                  return () -> lead + (random.nextInt(20) == 0 ? any : usual).get();
                })
            .toList();
    String end = pick(SPACES, random) + "}";
    return () -> fields.stream().map(Supplier::get).collect(Collectors.joining(",", "{", end));
  }

  private static String pick(List<String> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
