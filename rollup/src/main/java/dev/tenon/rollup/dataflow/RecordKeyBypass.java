package dev.tenon.rollup.dataflow;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.row.TableWrite;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.operator.table.ImpliedKeys;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.plan.TableRules;

/**
 * Takes a table's writes past its {@link Plan.RecordKeys} stage while that would only pass them on:
 * it holds nothing but {@link ImpliedKeys}, and no earlier write of the batch is on its way there.
 * That saves most tables an exchange.
 */
final class RecordKeyBypass implements Vertex, Dispatch.Receiver {
  private final ImpliedKeys implied;
  private final BatchStage recordKeys;
  private final BatchStage table;
  private boolean isOpen;

  RecordKeyBypass(TableRules rules, BatchStage recordKeys, BatchStage table) {
    implied = new ImpliedKeys(rules);
    this.recordKeys = recordKeys;
    this.table = table;
  }

  /** Call it whenever the stage may have changed, while no task runs. */
  void review() {
    isOpen = !recordKeys.hasBacklog() && ImpliedKeys.areAllThatIsIn(recordKeys.space(), isOpen);
  }

  @Override
  public void take(Key recordKey, Change change, Dispatch dispatch) {
    TableWrite write = change.write();
    if (isOpen && !dispatch.hasBatchFor(recordKeys) && implied.leavesNoEntry(recordKey, write)) {
      dispatch.batchFor(this).add(requireNonNull(write.rowKey()), change);
    } else {
      recordKeys.take(recordKey, change, dispatch);
    }
  }

  @Override
  public void follow(ChangeListener listener) {
    recordKeys.follow(listener);
  }

  @Override
  public int shardCount() {
    return table.shardCount();
  }

  /** Tasks run side by side, so only now does it show whether an earlier one used the stage. */
  @Override
  public void receive(ExchangeBatch byRow) {
    if (!recordKeys.hasWaiting()) {
      table.receive(byRow);
      return;
    }
    ExchangeBatch byRecordKey = new ExchangeBatch(recordKeys.shardCount());
    byRow.forEach(change -> byRecordKey.add(TableRules.byRecordKey(change.write()), change));
    recordKeys.receive(byRecordKey);
  }
}
