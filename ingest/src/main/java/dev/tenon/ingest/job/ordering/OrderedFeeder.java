package dev.tenon.ingest.job.ordering;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.job.Pipeline;
import dev.tenon.ingest.job.context.RuntimeContext;
import dev.tenon.ingest.job.input.Feeder;
import dev.tenon.ingest.job.input.TopicInput;
import dev.tenon.ingest.source.Delivery;
import dev.tenon.ingest.source.Reader;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.dataflow.Rejection;
import dev.tenon.rollup.plan.Plan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * Takes a continuous query's records through its pipeline in runs, the oldest first. Where the
 * query needs that order, a record waits until no partition can still bring an older one.
 */
public final class OrderedFeeder implements Feeder {
  private static final int DELIVERIES_PER_STEP = 256;

  /**
   * Not every reader can pause a partition, so beyond this it is polled only to unblock a record.
   */
  private static final long MOST_WAITING_BYTES = 8 << 20;

  private static final long LEAST_WAITING_BYTES = 256 << 10;

  /**
   * Bounds a step, since one record can meet thousands of partners or windows, and other jobs,
   * commits and backpressure run only between steps.
   */
  private static final long STEP_MILLIS = 100;

  private final Plan.Sink plan;
  private final Map<Integer, Target> targets;
  private final Upstream upstream;
  private final Gate gate;
  private final RuntimeContext runtime;
  private final RecordRun run;

  private final DecodeAhead decodeAhead;
  private TimeOrderedMerge<PartitionQueue> queues;
  private final Set<PartitionQueue> held = new HashSet<>();
  private EndOffsets endOffsets;
  private long deliveries;
  private long mostWaitingBytes;

  /** The tables and collections that the query follows in memory. */
  public interface Upstream {
    boolean isLoading();

    /** The topics that feed them, directly or not. */
    List<TopicInput> topics();
  }

  /** May keep a record waiting although it is the oldest. */
  public interface Gate {
    Gate OPEN = (deliveryNumber, deliveries) -> true;

    /**
     * @param deliveryNumber of the delivery that brought the record, among the {@code deliveries}
     *     so far
     */
    boolean admits(long deliveryNumber, long deliveries);
  }

  public OrderedFeeder(
      Plan.Sink plan,
      Pipeline pipeline,
      Map<Integer, Target> targets,
      Upstream upstream,
      Gate gate,
      RuntimeContext runtime,
      Consumer<Rejection> deadLetters) {
    this.plan = plan;
    this.targets = targets;
    this.upstream = upstream;
    this.gate = gate;
    this.runtime = runtime;
    run = new RecordRun(plan, pipeline, runtime, deadLetters);
    queues = new TimeOrderedMerge<>(plan);
    decodeAhead = new DecodeAhead(runtime.background());
    endOffsets = new EndOffsets(runtime);
  }

  @Override
  public boolean step(Reader reader, Budget budget) {
    mostWaitingBytes =
        Math.min(MOST_WAITING_BYTES, Math.max(LEAST_WAITING_BYTES, budget.quota().bytes()));
    boolean worked =
        receive(
            reader,
            mostWaitingBytes - queues.queues().stream().mapToLong(PartitionQueue::bytes).sum());
    worked |= !upstream.isLoading() && feed(reader, budget);
    holdBack(reader);
    return worked;
  }

  private boolean feed(Reader reader, Budget budget) {
    long startMillis = runtime.clock().millis();
    long nowMicros = runtime.nowMicros();
    List<TopicInput> indirect = upstream.topics();
    boolean byDelivery = reader.isInOrder();
    boolean waits = plan.needsTimeOrder() && !byDelivery;
    ToLongFunction<PartitionQueue> order =
        byDelivery ? PartitionQueue::deliveryNumber : PartitionQueue::headTimeMicros;
    boolean hasFed = !run.isEmpty();
    boolean isBlocked = false;
    run.begin(startMillis);
    if (waits && endOffsets.isAging(startMillis) && isInBacklogBesideEmptyQueue()) {
      renewEndOffsets(indirect, reader);
    }
    while (!budget.isSpent()) {
      PartitionQueue next = run.isFull() ? null : queues.oldest(order);
      isBlocked = next != null && waits && !mayTake(next, indirect, reader, startMillis);
      if (isBlocked) {
        break;
      } else if (run.isFull() || (next != null && !run.takes(next))) {
        if (run.feed(budget, nowMicros) - startMillis >= STEP_MILLIS) {
          break;
        }
      } else if (next != null && gate.admits(next.deliveryNumber(), deliveries)) {
        budget.spend(run.add(next), 0);
        hasFed = true;
      } else {
        break;
      }
    }
    if (budget.bytesLeft() > 0) {
      run.feed(budget, nowMicros);
    }
    // The missing record may lie behind everything that the reader has fetched.
    return (isBlocked && receive(reader, mostWaitingBytes)) || hasFed;
  }

  /**
   * Pauses the partitions whose queues are full. While a full one has more to read, it also pauses
   * those with nothing unread, since a fetch for them alone would wait at the broker and delay the
   * next fetch. They are paused first and resumed last.
   */
  private void holdBack(Reader reader) {
    boolean isBehind =
        queues.queues().stream()
            .anyMatch(queue -> queue.isFull(mostWaitingBytes) && queue.hasUnread());
    Predicate<PartitionQueue> isDone = queue -> isBehind && !queue.hasUnread();
    queues.queues().stream().filter(isDone).forEach(queue -> hold(reader, queue, true));
    queues.queues().stream()
        .filter(PartitionQueue::hasUnread)
        .forEach(queue -> hold(reader, queue, queue.isFull(mostWaitingBytes)));
    queues
        .queues()
        .forEach(
            queue -> hold(reader, queue, queue.isFull(mostWaitingBytes) || isDone.test(queue)));
  }

  private void hold(Reader reader, PartitionQueue queue, boolean isHeld) {
    if (isHeld ? held.add(queue) : held.remove(queue)) {
      reader.hold(queue.id().input(), queue.id().partition(), isHeld);
    }
  }

  private boolean receive(Reader reader, long roomBytes) {
    int count = 0;
    long receivedBytes = 0;
    for (Delivery delivery;
        count < DELIVERIES_PER_STEP
            && receivedBytes < roomBytes
            && (delivery = reader.poll()) != null;
        count++) {
      if (delivery instanceof Delivery.Batch batch) {
        receivedBytes += queue(batch.input(), batch.partition()).add(batch, ++deliveries);
      } else {
        requireNonNull(targets.get(delivery.input())).input().stopAt((Delivery.Gap) delivery);
      }
    }
    return count > 0;
  }

  private PartitionQueue queue(int input, int partition) {
    InputPartition id = new InputPartition(input, partition);
    PartitionQueue queue = queues.get(id);
    if (queue == null) {
      queue = new PartitionQueue(requireNonNull(targets.get(input)), id, decodeAhead);
      queues.add(queue);
    }
    return queue;
  }

  private boolean mayTake(
      PartitionQueue next, List<TopicInput> indirect, Reader reader, long nowMillis) {
    if (!endOffsets.covers(next.deliveryNumber())
        && !(next.isOlderThanEndOffsets() && endOffsets.isRecent(nowMillis))
        && !(endOffsets.covers(1) && allHaveRecords(indirect))) {
      return renewEndOffsets(indirect, reader) && mayTake(next, indirect, reader, nowMillis);
    }
    for (PartitionQueue queue : queues.queues()) {
      if (queue.isEmpty() && queue.hasUnread()) {
        return false;
      }
    }
    for (TopicInput input : indirect) {
      Topics.Bounds bounds = endOffsets.of(input);
      if (bounds != null && input.remainingTo(bounds) > 0) {
        return false;
      }
    }
    return true;
  }

  /** Whether every queue has a record, so that the oldest is known without asking the broker. */
  private boolean allHaveRecords(List<TopicInput> indirect) {
    for (PartitionQueue queue : queues.queues()) {
      if (queue.isEmpty()) {
        return false;
      }
    }
    return indirect.isEmpty();
  }

  /** The query would then stand still each time its end offsets had become too old. */
  private boolean isInBacklogBesideEmptyQueue() {
    return queues.queues().stream().anyMatch(PartitionQueue::isEmpty)
        && queues.queues().stream().anyMatch(PartitionQueue::hasUnread);
  }

  /** As {@link EndOffsets#renew}. */
  private boolean renewEndOffsets(List<TopicInput> indirect, Reader reader) {
    List<TopicInput> all = new ArrayList<>(indirect);
    targets.values().forEach(target -> all.add(target.input()));
    boolean haveCome = endOffsets.renew(all, deliveries);
    if (haveCome) {
      takeEndOffsets(reader);
    }
    return haveCome;
  }

  private void takeEndOffsets(Reader reader) {
    int known = queues.queues().size();
    targets.forEach(
        (input, target) -> {
          int partitions = requireNonNull(endOffsets.of(target.input())).ends().size();
          IntStream.range(0, partitions).forEach(partition -> queue(input, partition));
        });
    for (PartitionQueue queue : queues.queues()) {
      queue.expect(requireNonNull(endOffsets.of(queue.target.input())));
    }
    if (queues.queues().size() > known) {
      reader.refresh();
    }
  }

  @Override
  public void settle() {
    queues.queues().forEach(PartitionQueue::settle);
  }

  @Override
  public void reset() {
    queues = new TimeOrderedMerge<>(plan);
    run.clear();
    held.clear();
    endOffsets = new EndOffsets(runtime);
    deliveries = 0;
  }
}
