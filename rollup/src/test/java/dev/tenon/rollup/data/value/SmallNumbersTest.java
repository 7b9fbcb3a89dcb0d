package dev.tenon.rollup.data.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.json.Json;
import java.math.BigDecimal;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Numbers that fit a long are read, added and compared as longs, with BigDecimal's results. */
class SmallNumbersTest {
  @Test
  void agreeWithBigDecimal() {
    Random random = new Random(1);
    for (int round = 0; round < 20_000; round++) {
      BigDecimal one = number(random);
      BigDecimal other = number(random);
      byte[] left = encode(NumberValue.exact(one));
      byte[] right = encode(NumberValue.exact(other));
      NumberValue first = (NumberValue) Encoding.valueAt(left, 0);

      assertThat(Json.parse(one.toPlainString())).isEqualTo(first);
      assertThat(Key.of(first).parts()).containsExactly(Key.canonical(first));
      assertThat(encode(Numbers.add(first, (NumberValue) Encoding.valueAt(right, 0))))
          .isEqualTo(encode(NumberValue.exact(one.add(other))));
      assertThat(EncodedOrder.compare(left, 0, right, 0))
          .isIn(one.compareTo(other), EncodedOrder.UNDECIDED);
    }
  }

  @Test
  void aRunningSumAgreesWithBigDecimalAcrossStoringIt() {
    Random random = new Random(3);
    int addedAsEncoded = 0;
    for (int round = 0; round < 5_000; round++) {
      RunningSum sum = new RunningSum();
      BigDecimal expected = BigDecimal.ZERO;
      for (int terms = 0; terms < 6; terms++) {
        BigDecimal term = number(random);
        byte[] encoded = encode(NumberValue.exact(term));
        if (sum.addIfAlike(encoded, 0)) {
          addedAsEncoded++;
        } else {
          sum.add((NumberValue) Encoding.valueAt(encoded, 0));
        }
        expected = expected.add(term);
        ByteWriter stored = new ByteWriter();
        sum.store(stored);
        assertThat(stored.toByteArray()).isEqualTo(encode(NumberValue.exact(expected)));
        sum.load(new ByteReader(stored.toByteArray()));
        assertThat(sum.get()).isEqualTo(NumberValue.exact(expected));
      }
    }
    assertThat(addedAsEncoded).isGreaterThan(1_000);
  }

  @Test
  void aKeyThatIsCopiedFromItsEncodedValueIsCanonical() {
    RandomValues values = new RandomValues(4);
    int copied = 0;
    for (int round = 0; round < 5_000; round++) {
      Value value = values.any();
      Key plain = Key.ofPlain(encode(value), 0);
      if (plain != null) {
        assertThat(plain).isEqualTo(Key.of(value));
        copied++;
      }
    }
    assertThat(copied).isGreaterThan(100);
  }

  @Test
  void aFloatHasTheDigitsThatItIsWrittenWith() {
    Random random = new Random(2);
    for (int round = 0; round < 100_000; round++) {
      long digits = random.nextLong() >> random.nextInt(Long.SIZE);
      FloatValue number =
          new FloatValue(BigDecimal.valueOf(digits, random.nextInt(9)).doubleValue());

      assertThat(number.toDecimal()).isEqualTo(new BigDecimal(number.toString()));
    }
  }

  private static BigDecimal number(Random random) {
    int unusedBits = random.nextBoolean() ? 0 : random.nextInt(Long.SIZE);
    return BigDecimal.valueOf(random.nextLong() >> unusedBits, random.nextInt(3));
  }

  private static byte[] encode(Value value) {
    ByteWriter out = new ByteWriter();
    value.writeTo(out);
    return out.toByteArray();
  }
}
