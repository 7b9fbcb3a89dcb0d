package dev.tenon.rollup.data.row;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RowCodecTest {
  @ParameterizedTest
  @EnumSource(TableWrite.Action.class)
  void everyKindOfWriteCanTravelToAnotherNode(TableWrite.Action action) {
    Key key = Key.of(new IntValue(7));
    DocumentRow record =
        DocumentRow.computed(Document.EMPTY, Missing.NULL, 0, Label.of("t", null), key);
    TableWrite write = new TableWrite(record, action).bare(action, TextValue.of("k"), key);
    ByteWriter out = new ByteWriter();

    RowCodec.write(write, out);

    assertThat(RowCodec.read(new ByteReader(out.toByteArray()))).isEqualTo(write);
  }
}
