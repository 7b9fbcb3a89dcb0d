package dev.tenon.ingest.flow;

import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.plan.Exchange;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.row.Row;
import dev.tenon.rollup.value.Key;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The stateless steps from one producer to one exchange. */
record Route(
    List<Plan.Step> steps,
    Exchange.Keying keying,
    Stage target,
    int side,
    Consumer<Rejection> deadLetters)
    implements Follower {

  private record Arrival(Key key, Row row) {}

  /** This route, with {@code first} before its own steps. */
  Route after(Plan.Step first) {
    List<Plan.Step> all = Stream.concat(Stream.of(first), steps.stream()).toList();
    return new Route(all, keying, target, side, deadLetters);
  }

  @Override
  public void changed(int shard, @Nullable Row before, @Nullable Row after, Dispatch dispatch) {
    Arrival old = before == null ? null : withdraw(before);
    Arrival fresh = after == null ? null : admit(after, dispatch);
    if (old != null && fresh != null && old.key.equals(fresh.key)) {
      dispatch.send(target, fresh.key, new Change(side, old.row, fresh.row));
      return;
    }
    if (old != null) {
      dispatch.send(target, old.key, new Change(side, old.row, null));
    }
    if (fresh != null) {
      dispatch.send(target, fresh.key, new Change(side, null, fresh.row));
    }
  }

  private @Nullable Arrival admit(Row row, Dispatch dispatch) {
    try {
      return travel(row);
    } catch (RuntimeException failure) {
      dispatch.reject(deadLetters, Rejection.of(row, failure));
      return null;
    }
  }

  private @Nullable Arrival withdraw(Row row) {
    try {
      return travel(row);
    } catch (RuntimeException failedWhenItCameToo) {
      return null;
    }
  }

  private @Nullable Arrival travel(Row start) {
    Row row = start;
    for (int i = 0; i < steps.size() && row != null; i++) {
      row = steps.get(i).apply(row);
    }
    return row == null ? null : new Arrival(keying.keyOf(row), row);
  }
}
