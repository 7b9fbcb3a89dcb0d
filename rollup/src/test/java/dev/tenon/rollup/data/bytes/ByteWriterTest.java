package dev.tenon.rollup.data.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ByteWriterTest {
  @Test
  void copiesEveryShortRangeToEveryPlace() {
    Random random = new Random(1);
    for (int round = 0; round < 5_000; round++) {
      ByteWriter out = new ByteWriter(random.nextInt(40));
      ByteArrayOutputStream expected = new ByteArrayOutputStream();
      for (int write = 0; write < 4; write++) {
        byte[] source = new byte[random.nextInt(40)];
        random.nextBytes(source);
        int offset = random.nextInt(source.length + 1);
        int length = random.nextInt(source.length - offset + 1);
        out.writeBytes(source, offset, length);
        expected.write(source, offset, length);
      }
      assertThat(out.toByteArray()).isEqualTo(expected.toByteArray());
    }
  }

  @Test
  void aVarintTakesSevenBitsToAByteAndIsReadBack() {
    Random random = new Random(2);
    for (int round = 0; round < 5_000; round++) {
      long value = random.nextLong() >>> random.nextInt(Long.SIZE);
      ByteWriter out = new ByteWriter(1);
      out.writeVarint(value);
      assertThat(out.size()).isEqualTo((Long.SIZE - Long.numberOfLeadingZeros(value | 1) + 6) / 7);
      assertThat(new ByteReader(out.toByteArray()).readVarint()).isEqualTo(value);
    }
  }

  @Test
  void packedBytesAreFoundAndWrittenAsTheyAre() {
    Random random = new Random(3);
    for (int round = 0; round < 5_000; round++) {
      byte[] text = new byte[1 + random.nextInt(40)];
      random.nextBytes(text);
      int start = random.nextInt(text.length);
      byte[] wanted =
          Arrays.copyOfRange(text, start, start + 1 + random.nextInt(text.length - start));
      PackedBytes packed = new PackedBytes(wanted);
      ByteWriter out = new ByteWriter(1);
      packed.writeTo(out);

      assertThat(out.toByteArray()).isEqualTo(wanted);
      assertThat(packed.areAt(text, start)).isTrue();
      assertThat(packed.areAt(Arrays.copyOf(text, start + wanted.length - 1), start)).isFalse();
      text[start + random.nextInt(wanted.length)]++;
      assertThat(packed.areAt(text, start)).isFalse();
    }
  }

  @Test
  void aByteAfterALargeValueDoesNotDoubleTheArray() {
    ByteWriter large = new ByteWriter();
    large.writeBytes(new byte[8 << 20]);
    byte[] array = large.array();

    large.writeByte(0);

    assertThat(large.array() == array).as("the same array").isTrue();
    assertThat(array.length).isLessThan(10 << 20);
  }
}
