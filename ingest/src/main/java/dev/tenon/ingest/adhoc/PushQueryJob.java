package dev.tenon.ingest.adhoc;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.job.Pipeline;
import dev.tenon.ingest.job.context.RuntimeContext;
import dev.tenon.ingest.job.input.SourceInputs;
import dev.tenon.ingest.job.input.TopicInput;
import dev.tenon.ingest.job.ordering.OrderedFeeder;
import dev.tenon.ingest.job.state.JobMetadata;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.api.TransientQuery;
import dev.tenon.rollup.budget.Quota;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.Tombstone;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.dataflow.Dispatch;
import dev.tenon.rollup.dataflow.KeyOwnership;
import dev.tenon.rollup.dataflow.Rejection;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.store.Parallel;
import dev.tenon.rollup.store.Store;
import dev.tenon.rollup.thread.Failures;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A push query: a {@link Pipeline} over a private store, stepped by the client that polls it. */
final class PushQueryJob implements TransientQuery {
  private static final String NAME = "The push query";

  /** A step stops taking records once it has produced this much output. */
  private static final long STEP_OUTPUT_BYTES = 256 << 10;

  private static final int UPDATE_OVERHEAD_BYTES = 64;
  private static final int RECORDS_PER_SIZE_CHECK = 32;

  private final Request request;
  private final RuntimeContext runtime;
  private final Store store = Store.ephemeral();
  private final Consumer<PushQueryJob> onEnd;
  private final Pipeline pipeline;
  private final SourceInputs sources;
  private final SubscribedInputs subscribed;
  private final List<TopicInput> topics = new ArrayList<>();
  private final Queue<Update> output = new ArrayDeque<>();
  private final Map<TopicInput, CompletableFuture<Topics.Bounds>> goals = new HashMap<>();
  private long outputBytes;
  private long stateBytes;
  private long reportedBytes;
  private int records;
  private long lastHealthyMillis;
  private @Nullable TenonException failure;
  private boolean freed;

  PushQueryJob(
      Request request,
      RuntimeContext runtime,
      RelationChanges relations,
      Consumer<PushQueryJob> onEnd) {
    this.request = request;
    this.runtime = runtime;
    this.onEnd = onEnd;
    lastHealthyMillis = runtime.clock().millis();
    pipeline =
        new Pipeline(
            new Job(1, NAME, request.inputs(), request.plan()),
            (shard, before, after, dispatch) -> emit(before, after, dispatch),
            stage -> store.space(1L + stage),
            KeyOwnership.ALL,
            Parallel.SERIAL,
            PushQueryJob::skip);
    subscribed = new SubscribedInputs(relations, runtime, request.patience());
    List<Consumer<String>> leftOut =
        request.inputs().stream().map(input -> request.leftOut().reading(input.source())).toList();
    sources =
        new SourceInputs(
            NAME,
            null,
            runtime,
            targets ->
                new OrderedFeeder(
                    request.plan(),
                    pipeline,
                    targets,
                    subscribed,
                    this::admits,
                    runtime,
                    unreadable ->
                        leftOut.get(unreadable.origin().input()).accept(unreadable.reason())));
    JobMetadata metadata = new JobMetadata(store.space(0).shard(0));
    try {
      for (int number = 0; number < request.inputs().size(); number++) {
        Input input = request.inputs().get(number);
        if (input instanceof Input.Records topic) {
          topics.add(sources.add(number, topic, metadata, pipeline.recordFeed(number)));
        } else {
          subscribed.add((Input.Rows) input, pipeline.relationFeed(number));
        }
      }
      sources.open();
    } catch (RuntimeException refused) {
      subscribed.close();
      store.close();
      throw refused;
    }
  }

  @Override
  public synchronized @Nullable Update poll() {
    if (output.isEmpty() && !freed) {
      try {
        step();
      } catch (RuntimeException failed) {
        end(Failures.unwrap(failed) instanceof TenonException reason ? reason : fault(failed));
      }
    }
    if (output.isEmpty() && failure != null) {
      throw failure;
    }
    return output.poll();
  }

  private static TenonException fault(RuntimeException cause) {
    return new TenonException(ErrorCode.INTERNAL_ERROR, NAME + " met a fault: " + cause, cause);
  }

  private void step() {
    outputBytes = 0;
    Quota quota =
        new Quota(runtime.quota().rows(), Math.min(runtime.quota().bytes(), STEP_OUTPUT_BYTES));
    pipeline.beginSlice(quota);
    boolean worked = pipeline.drain(runtime.nowMicros());
    worked |= pipeline.fireTimers(runtime.nowMicros());
    worked |= subscribed.step(this::hasRoom);
    worked |= sources.step(quota.open());
    sources.settle();
    if (worked) {
      // The store tracks each deletion until a cut, so a cut frees that memory.
      store.cut(Parallel.SERIAL);
      store.resizeSome();
      stateBytes = store.memoryBytes();
      runtime.wake().run();
    }
    reportMemory();
    if (failure != null) {
      throw failure;
    }
    checkInputs();
  }

  private boolean admits(long deliveryNumber, long deliveries) {
    return hasRoom() && subscribed.cover(deliveryNumber, deliveries);
  }

  private boolean hasRoom() {
    if (++records % RECORDS_PER_SIZE_CHECK == 0) {
      stateBytes = store.memoryBytes();
      reportMemory();
    }
    return failure == null && outputBytes < STEP_OUTPUT_BYTES && pipeline.hasRoom();
  }

  /** A push query has no dead letters. */
  private static void skip(Rejection unused) {}

  private void emit(@Nullable Row before, @Nullable Row after, Dispatch dispatch) {
    if (failure != null) {
      return;
    }
    Row changed = after != null ? after : Tombstone.of(requireNonNull(before));
    Document row = dispatch.admit(changed, request.plan().columns()::evaluate, PushQueryJob::skip);
    if (row != null) {
      output.add(new Update(row, after == null));
      outputBytes += UPDATE_OVERHEAD_BYTES + row.byteCount();
      reportMemory();
    }
  }

  /** Keeps a failure and does not throw it, since an operator would blame the current record. */
  private void reportMemory() {
    if (failure == null) {
      long moreBytes = stateBytes + outputBytes - reportedBytes;
      reportedBytes += moreBytes;
      try {
        request.memory().accept(moreBytes);
      } catch (TenonException tooMuch) {
        failure = tooMuch;
      }
    }
  }

  private void checkInputs() {
    for (TopicInput topic : topics) {
      String gap = topic.gap();
      if (gap != null) {
        throw new TenonException(ErrorCode.HISTORY_EXPIRED, gap);
      }
    }
    String error = sources.error();
    long nowMillis = runtime.clock().millis();
    if (error == null) {
      lastHealthyMillis = nowMillis;
    } else if (nowMillis - lastHealthyMillis > request.patience().toMillis()) {
      throw new TenonException(ErrorCode.BROKER_UNAVAILABLE, NAME + " cannot read. " + error);
    }
  }

  @Override
  public synchronized boolean isCaughtUp() {
    boolean reached =
        output.isEmpty() && failure == null && !pipeline.isBusy() && !subscribed.isLoading();
    for (TopicInput topic : topics) {
      CompletableFuture<Topics.Bounds> goal = goals.computeIfAbsent(topic, this::askForEnds);
      if (goal.isCompletedExceptionally()) {
        goals.remove(topic); // The reader gets the same error, and reports it.
        reached = false;
      } else {
        reached &= goal.isDone() && topic.remainingTo(goal.join()) == 0;
      }
    }
    return reached;
  }

  private CompletableFuture<Topics.Bounds> askForEnds(TopicInput topic) {
    CompletableFuture<Topics.Bounds> ends = topic.bounds();
    var unused = ends.thenRun(runtime.wake());
    return ends;
  }

  /** Has its client poll again. */
  void wake() {
    runtime.wake().run();
  }

  /** Frees all that it holds. Its client gets the waiting updates, and then the reason. */
  synchronized void end(TenonException reason) {
    if (!freed) {
      failure = reason;
      free();
      wake();
    }
  }

  @Override
  public synchronized void close() {
    output.clear();
    if (!freed) {
      free();
    }
  }

  private void free() {
    freed = true;
    onEnd.accept(this);
    subscribed.close();
    sources.close();
    store.close();
  }
}
