package dev.tenon.ingest.job.input;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.format.schema.InputSubjects;
import dev.tenon.ingest.format.schema.ResolvedSchemas;
import dev.tenon.ingest.format.schema.ResolvingReader;
import dev.tenon.ingest.format.schema.UnknownIds;
import dev.tenon.ingest.job.context.RuntimeContext;
import dev.tenon.ingest.job.state.JobMetadata;
import dev.tenon.ingest.source.Reader;
import dev.tenon.ingest.source.Subscription;
import dev.tenon.rollup.budget.Budget;
import dev.tenon.rollup.dataflow.ChangeListener;
import dev.tenon.rollup.plan.Feed;
import dev.tenon.rollup.plan.Input;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A job's topics and other sources of records, and the one reader that fetches them. */
public final class SourceInputs {
  private final Map<Integer, Feeder.Target> targets = new TreeMap<>();
  private final String jobName;
  private final RuntimeContext runtime;
  private final @Nullable String group;
  private final Feeder feeder;
  private final ResolvedSchemas schemas;
  private volatile @Nullable Reader reader;
  private boolean feedsTable;

  /**
   * @param group under which lag tools see its positions; null if those are not kept
   * @param feeders makes the feeder for the targets, which {@link #add} fills in later
   */
  public SourceInputs(
      String jobName,
      @Nullable String group,
      RuntimeContext runtime,
      Function<Map<Integer, Feeder.Target>, Feeder> feeders) {
    this.jobName = jobName;
    this.runtime = runtime;
    this.group = group;
    feeder = feeders.apply(targets);
    schemas =
        new ResolvedSchemas(
            runtime.schemas(),
            runtime.background(),
            group != null ? new UnknownIds(runtime.schemas(), runtime.broker(), jobName) : null);
  }

  public TopicInput add(
      int number, Input.Records input, JobMetadata metadata, ChangeListener entrance) {
    TopicInput running =
        new TopicInput(
            number, input, jobName, group != null, metadata, runtime, schemas, () -> reader);
    targets.put(number, new Feeder.Target(running, entrance));
    return running;
  }

  /** Says, before it opens, that only the last record of each key counts. */
  public void markAsTable() {
    feedsTable = true;
  }

  private Feed feedOf(int input) {
    return requireNonNull(targets.get(input)).input().input().feed();
  }

  private List<Subscription> positions(Set<String> idleTopics) {
    return targets.values().stream()
        .map(Feeder.Target::input)
        .map(input -> input.subscription(idleTopics.contains(input.input().feed().topic())))
        .map(it -> feedsTable ? it.forTable(feedOf(it.input())) : it)
        .toList();
  }

  /**
   * Reopens the reader so that the time while the node was down does not count as lag on these
   * topics. Nothing was written to them then, so no tombstone can have been missed.
   */
  public void discountDowntime(Set<String> idleTopics) {
    if (targets.keySet().stream()
        .map(this::feedOf)
        .anyMatch(feed -> feed.takesTombstones() && idleTopics.contains(feed.topic()))) {
      open(idleTopics);
    }
  }

  /** Starts reading from the inputs' positions, in place of any reader before. */
  public void open() {
    open(Set.of());
  }

  private void open(Set<String> idleTopics) {
    close();
    feeder.reset();
    if (!targets.isEmpty()) {
      Runnable wake = runtime.wake();
      Reader raw =
          runtime
              .connectors()
              .read(runtime.broker(), group, positions(idleTopics), this::feedOf, wake);
      Map<Integer, InputSubjects> framed = new HashMap<>();
      targets.keySet().forEach(input -> framed.put(input, InputSubjects.of(feedOf(input))));
      reader = ResolvingReader.around(raw, framed, schemas, wake);
    }
  }

  /** Returns whether anything had been delivered. */
  public boolean step(Budget budget) {
    Reader current = reader;
    return current != null && feeder.step(current, budget);
  }

  /** Advances the inputs' positions, once what was delivered has been merged. */
  public void settle() {
    feeder.settle();
  }

  /** Returns whether any input had stopped. */
  public boolean skipGaps() {
    boolean gaveUp = schemas.giveUp();
    boolean skipped = false;
    for (Feeder.Target target : targets.values()) {
      skipped |= target.input().skipGap();
    }
    if (skipped) {
      open();
    }
    return skipped || gaveUp;
  }

  /** What to do once the present positions are durable. */
  public Runnable acknowledgement() {
    Reader current = reader;
    List<Subscription> positions = positions(Set.of());
    return () -> {
      if (current != null) {
        positions.forEach(input -> current.acknowledge(input.input(), input.positions()));
      }
    };
  }

  public void refresh() {
    Reader current = reader;
    if (current != null) {
      current.refresh();
    }
  }

  public @Nullable String error() {
    Reader current = reader;
    return current == null ? null : current.trouble();
  }

  public void close() {
    Reader current = reader;
    reader = null;
    if (current != null) {
      runtime.background().execute(current::close);
    }
  }
}
