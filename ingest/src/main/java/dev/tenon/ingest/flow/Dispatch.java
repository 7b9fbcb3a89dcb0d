package dev.tenon.ingest.flow;

import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.store.Parallel;
import dev.tenon.rollup.value.Key;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;

/**
 * What one task has to hand on. Tasks run in parallel and share nothing; their dispatches are then
 * delivered in the tasks' order, so the outcome is the same on any number of threads.
 */
public final class Dispatch {
  private final Map<Stage, Parcel> parcels = new LinkedHashMap<>(4);
  private final List<Runnable> rejections = new ArrayList<>(0);

  private Dispatch() {}

  /** Runs {@code count} tasks and delivers what they dispatch. */
  public static void run(Parallel parallel, int count, ObjIntConsumer<Dispatch> task) {
    Dispatch[] dispatches = new Dispatch[count];
    parallel.forEach(
        count,
        index -> {
          dispatches[index] = new Dispatch();
          task.accept(dispatches[index], index);
        });
    for (Dispatch dispatch : dispatches) {
      dispatch.parcels.forEach(Stage::receive);
      dispatch.rejections.forEach(Runnable::run);
    }
  }

  void send(Stage target, Key key, Change change) {
    parcels.computeIfAbsent(target, stage -> new Parcel()).add(key, change);
  }

  public void reject(Consumer<Rejection> deadLetters, Rejection rejection) {
    rejections.add(() -> deadLetters.accept(rejection));
  }
}
