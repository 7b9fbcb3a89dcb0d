package dev.tenon.rollup.operator.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Label;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.FieldName;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.dataflow.ChangeListener;
import dev.tenon.rollup.dataflow.Dataflow;
import dev.tenon.rollup.dataflow.Dispatch;
import dev.tenon.rollup.dataflow.KeyOwnership;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.plan.Retention;
import dev.tenon.rollup.plan.TableRules;
import dev.tenon.rollup.state.Timers;
import dev.tenon.rollup.store.Parallel;
import dev.tenon.rollup.store.Replica;
import dev.tenon.rollup.store.map.MapFactory;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A table with a primary key, whose record key 1 has gone from row 1 to row 2 in format 1. */
class RecordKeyOperatorTest {
  private static final TableRules RULES =
      new TableRules(
          List.of(
              new Expression.Field(new Expression.Slot(DocumentRow.DOCUMENT), FieldName.of("id"))),
          List.of("id"),
          null,
          null,
          false,
          0,
          Retention.FOREVER,
          false,
          false,
          "tenon.row:id");
  private static final Job JOB =
      new Job(1, "t", List.of(new Input.Rows("t", "t")), new Plan.Table(RULES));

  @AutoClose private final Replica state = new Replica(MapFactory.onHeap());
  private final Dataflow flow =
      new Dataflow(JOB, null, state::space, KeyOwnership.ALL, rejection -> {});
  private long offset;

  @BeforeEach
  void moveTheKeyAsFormat1Did() {
    write(1, 1);
    byte[] unmarked = entry(1);
    write(1, 2);
    // Format 1 noted nothing in the row that lost its key, and no origin in the key's entry.
    ByteWriter out = new ByteWriter();
    out.writeBytes(unmarked);
    state.space(0).shard(0).put(key(1).bytes(), out);
    out.clear();
    RecordKeyEntry.of(key(2), Missing.ABSENT, Origin.NONE, Timers.NEVER)
        .writeTo(out, new WriteOrder(RULES));
    state.space(1).shard(0).put(key(1).bytes(), out);
  }

  @Test
  void aSecondTombstoneSparesTheKeysFormerRow() {
    write(1, null);
    write(1, null);

    assertThat(entry(2)).isNull();
    assertThat(entry(1)).isNotNull();
  }

  @Test
  void soDoesOneAfterTheLaterRowHasTakenAnotherKey() {
    write(7, 2);
    write(1, null);

    assertThat(entry(2)).isNotNull();
    assertThat(entry(1)).isNotNull();
  }

  @Test
  void theKeyCanReturnToItsFormerRow() {
    write(1, 1);
    write(1, null);

    assertThat(entry(2)).isNotNull();
    assertThat(entry(1)).isNull();
  }

  /** Writes the row with that id, or a tombstone. */
  private void write(int recordKey, Integer id) {
    DocumentRow record =
        new DocumentRow(
            id == null ? Document.EMPTY : Document.builder().add("id", id).build(),
            new IntValue(recordKey),
            0,
            new Origin(0, 0, 0, offset++, 0),
            Document.EMPTY,
            Label.of("t", null),
            null,
            null);
    TableWrite write =
        new TableWrite(record, id == null ? TableWrite.Action.TOMBSTONE : TableWrite.Action.UPSERT);
    flow.beginSlice(Quota.ofHeap());
    Dispatch.run(
        Parallel.SERIAL,
        1,
        (dispatch, task) ->
            flow.entrance(0).changed(ChangeListener.NO_SHARD, null, write, dispatch));
    flow.drain(Parallel.SERIAL, 0, true);
  }

  private byte[] entry(int id) {
    return state.space(0).shard(0).get(key(id).bytes());
  }

  private static Key key(int id) {
    return Key.of(new IntValue(id));
  }
}
