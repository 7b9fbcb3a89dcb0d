package dev.tenon.ingest.job;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.broker.Delivery;
import dev.tenon.ingest.broker.Message;
import dev.tenon.ingest.broker.Reader;
import dev.tenon.ingest.broker.Subscription;
import dev.tenon.ingest.flow.Dispatch;
import dev.tenon.ingest.flow.Follower;
import dev.tenon.ingest.flow.Rejection;
import dev.tenon.ingest.format.Decoder;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.row.Origin;
import dev.tenon.rollup.row.Row;
import dev.tenon.rollup.store.Parallel;
import dev.tenon.rollup.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes what a job's reader has delivered, and sends it into the job's flow, in parallel. */
final class Intake {
  /** Large enough to keep every core busy, small enough to stay in their caches. */
  private static final int RECORDS_PER_STEP = 6_000;

  private static final int RECORDS_PER_TASK = 256;

  private final Map<Integer, TopicInput> inputs = new TreeMap<>();
  private final Map<Integer, Follower> entrances = new HashMap<>();
  private final String jobName;
  private final Surroundings surroundings;
  private final Consumer<Rejection> deadLetters;
  private final List<Delivery> undrained = new ArrayList<>();
  private volatile @Nullable Reader reader;

  private record Piece(int input, int partition, List<Message> messages) {}

  Intake(String jobName, Surroundings surroundings, Consumer<Rejection> deadLetters) {
    this.jobName = jobName;
    this.surroundings = surroundings;
    this.deadLetters = deadLetters;
  }

  TopicInput add(int number, Input.Records input, Ledger ledger, Follower entrance) {
    TopicInput running =
        new TopicInput(number, input, jobName, ledger, surroundings.clock(), () -> ends(number));
    inputs.put(number, running);
    entrances.put(number, entrance);
    return running;
  }

  private Map<Integer, Long> ends(int input) {
    Reader current = reader;
    return current == null ? Map.of() : current.ends(input);
  }

  /** Starts reading from the inputs' positions, in place of any reader before. */
  void open() {
    close();
    if (!inputs.isEmpty()) {
      List<Subscription> subscriptions =
          inputs.values().stream().map(TopicInput::subscription).toList();
      String group = "tenon-" + surroundings.nodeId() + "-" + jobName;
      reader = surroundings.broker().read(group, subscriptions, surroundings.wake());
    }
  }

  /** Returns whether anything had been delivered. */
  boolean step() {
    Reader current = reader;

    List<Piece> pieces = new ArrayList<>();
    int records = 0;
    Delivery delivery;
    while (current != null && records < RECORDS_PER_STEP && (delivery = current.poll()) != null) {
      undrained.add(delivery);
      if (delivery instanceof Delivery.Batch batch) {
        records += batch.messages().size();
        split(batch, pieces);
      }
    }
    if (!pieces.isEmpty()) {
      Dispatch.run(
          records < RECORDS_PER_TASK ? Parallel.SERIAL : surroundings.parallel(),
          pieces.size(),
          (dispatch, index) -> decode(pieces.get(index), dispatch));
    }
    return !undrained.isEmpty();
  }

  /** Moves the positions, now that what was delivered has been merged. */
  void settle() {
    for (Delivery delivery : undrained) {
      TopicInput input = requireNonNull(inputs.get(delivery.input()));
      if (delivery instanceof Delivery.Batch batch) {
        input.advance(batch);
      } else {
        input.stopAt((Delivery.Gap) delivery);
      }
    }
    undrained.clear();
  }

  private static void split(Delivery.Batch batch, List<Piece> pieces) {
    List<Message> messages = batch.messages();
    for (int start = 0; start < messages.size(); start += RECORDS_PER_TASK) {
      int end = Math.min(messages.size(), start + RECORDS_PER_TASK);
      pieces.add(new Piece(batch.input(), batch.partition(), messages.subList(start, end)));
    }
  }

  private void decode(Piece piece, Dispatch dispatch) {
    Follower entrance = requireNonNull(entrances.get(piece.input));
    Decoder.Sink sink =
        new Decoder.Sink() {
          @Override
          public void accept(Row row) {
            entrance.changed(Follower.NO_SHARD, null, row, dispatch);
          }

          @Override
          public void reject(Origin origin, Value key, Value raw, String reason) {
            dispatch.reject(deadLetters, new Rejection(origin, key, raw, reason));
          }
        };
    requireNonNull(inputs.get(piece.input)).decode(piece.partition, piece.messages, sink);
  }

  /** Returns whether any input had stopped. */
  boolean skipGaps() {
    boolean skipped = false;
    for (TopicInput input : inputs.values()) {
      skipped |= input.skipGap();
    }
    if (skipped) {
      open();
    }
    return skipped;
  }

  /** What to do once the present positions are durable. */
  Runnable acknowledgement() {
    Reader current = reader;
    List<Subscription> positions = inputs.values().stream().map(TopicInput::subscription).toList();
    return () -> {
      if (current != null) {
        positions.forEach(input -> current.acknowledge(input.input(), input.positions()));
      }
    };
  }

  void refresh() {
    Reader current = reader;
    if (current != null) {
      current.refresh();
    }
  }

  @Nullable String trouble() {
    Reader current = reader;
    return current == null ? null : current.trouble();
  }

  void close() {
    Reader current = reader;
    reader = null;
    if (current != null) {
      surroundings.background().execute(current::close);
    }
  }
}
