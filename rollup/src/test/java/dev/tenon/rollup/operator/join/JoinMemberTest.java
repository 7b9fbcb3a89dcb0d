package dev.tenon.rollup.operator.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JoinMemberTest {
  private static final List<Long> TIMES =
      List.of(0L, 1L, -1_000L, 1_700_000_000_000_000L, Long.MIN_VALUE, Long.MAX_VALUE);

  private final Random random = new Random(1);

  @Test
  void isReadAsItWasWrittenAndItsBytesAgreeWithItsOrder() {
    for (int round = 0; round < 2_000; round++) {
      int width = random.nextInt(40);
      JoinMember member = member(width);
      JoinMember other = member(width);
      ByteWriter out = new ByteWriter();
      out.writeByte(0);
      JoinMember.CODEC.write(member, out);

      ByteReader in = new ByteReader(out.array(), 1, out.size());
      assertThat(JoinMember.CODEC.read(in)).isEqualTo(member);
      assertThat(in.hasMore()).isFalse();
      assertThat(JoinMember.BY_ROW.compareLeading(out.array(), 1, out.size(), other))
          .isIn(0, JoinMember.BY_ROW.compare(member, other));
    }
  }

  private JoinMember member(int width) {
    Origin origin = origin();
    Value[] values = Stream.generate(() -> value(origin)).limit(width).toArray(Value[]::new);
    Tuple row = new Tuple(values, origin, TIMES.get(random.nextInt(TIMES.size())), null);
    return new JoinMember(row, 1 + random.nextInt(2), random.nextInt(2));
  }

  private Origin origin() {
    return random.nextInt(5) == 0
        ? Origin.NONE
        : new Origin(
            random.nextInt(2), random.nextInt(2), random.nextInt(2), random.nextInt(300), 0);
  }

  private Value value(Origin own) {
    return switch (random.nextInt(6)) {
      case 0 -> own.asValue();
      case 1 -> origin().asValue();
      case 2 -> BytesValue.of(new byte[List.of(0, 128, 255, 256).get(random.nextInt(4))]);
      case 3 -> new IntValue(random.nextLong());
      case 4 -> TextValue.of("p".repeat(random.nextInt(200)));
      default -> Missing.ABSENT;
    };
  }
}
