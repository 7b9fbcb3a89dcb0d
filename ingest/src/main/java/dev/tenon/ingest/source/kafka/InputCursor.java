package dev.tenon.ingest.source.kafka;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.source.Delivery;
import dev.tenon.ingest.source.Message;
import dev.tenon.ingest.source.Subscription;
import dev.tenon.ingest.source.kafka.GapRules.Loss;
import dev.tenon.ingest.source.kafka.GapRules.Refusal;
import dev.tenon.rollup.api.Topics.Bounds;
import dev.tenon.rollup.plan.Feed;
import dev.tenon.rollup.plan.Start;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * How far one input has been handed its topic. It is suspended at first, and again whenever there
 * is doubt about the topic. A survey taken while it stands still then settles it, and it flows.
 *
 * <p>Guarded by the pool, apart from {@link #hold}, {@link #ends} and {@link #trouble}.
 */
final class InputCursor {
  private final Subscription subscription;
  private final KafkaReader reader;
  private final ReadAhead deliveries;
  private final Map<Integer, PartitionPosition> positions = new HashMap<>();
  private final Map<Integer, Refusal> refused = new HashMap<>();
  private final Set<Integer> holds = ConcurrentHashMap.newKeySet();
  private volatile Map<Integer, Long> ends = Map.of();
  private volatile @Nullable String trouble;
  private @Nullable String topicId;
  private Duration tombstoneRetention = TombstoneRetention.FOREVER;

  /** The survey that settled it; null while it is suspended. */
  private @Nullable TopicSnapshot settled;

  private long suspendedAfterSurveys;
  private boolean isStopped;

  InputCursor(Subscription subscription, KafkaReader reader, ReadAhead deliveries) {
    this.subscription = subscription;
    this.reader = reader;
    this.deliveries = deliveries;
    this.topicId = subscription.topicId();
    subscription
        .positions()
        .forEach(
            (partition, offset) ->
                positions.put(
                    partition,
                    new PartitionPosition(
                        partition,
                        offset,
                        subscription.bookmarks().get(partition),
                        subscription.wasIdle())));
  }

  KafkaReader reader() {
    return reader;
  }

  String topic() {
    return subscription.topic();
  }

  Start start() {
    return subscription.start();
  }

  boolean takesTombstones() {
    return subscription.takesTombstones();
  }

  Map<Integer, Long> ends() {
    return Map.copyOf(ends);
  }

  @Nullable String trouble() {
    return trouble;
  }

  void setTrouble(@Nullable String explanation) {
    trouble = explanation;
  }

  /** Returns whether that is a change. */
  boolean hold(int partition, boolean held) {
    return held ? holds.add(partition) : holds.remove(partition);
  }

  boolean isTableOf(Feed feed) {
    return feed.equals(subscription.table());
  }

  /**
   * Stops fetching the partitions of which it has all but the last transaction's marker, or fetches
   * all again.
   */
  void awaitEcho(boolean awaits) {
    for (int partition : awaits ? positions.keySet() : Set.copyOf(holds)) {
      if (!awaits
          || position(partition).offset + 1 >= ends.getOrDefault(partition, Long.MAX_VALUE)) {
        reader.hold(subscription.input(), partition, awaits);
      }
    }
  }

  /**
   * Whether it is at the start of an {@link Echo} that it is within. From further on it might pass
   * over a truncation, since an echo has no leader epochs.
   */
  boolean isAtStartOf(Fetch echo) {
    return position(echo.partition().partition()).offset <= echo.from().offset() + 1;
  }

  boolean isFlowing() {
    return settled != null && !isStopped;
  }

  /**
   * @param surveys how many have been begun. None of those can settle it
   */
  void suspend(long surveys) {
    settled = null;
    suspendedAfterSurveys = surveys;
  }

  boolean awaitsSurvey(long number) {
    return settled == null && !isStopped && number > suspendedAfterSurveys;
  }

  /** Takes the broker's refusal if it is of this input's own position, and returns whether so. */
  boolean takeRefusal(int partition, OffsetAndMetadata from, Refusal refusal) {
    boolean isOwn =
        isFlowing()
            && position(partition).offset == refusal.offset()
            && position(partition).forSeeking().leaderEpoch().equals(from.leaderEpoch());
    if (isOwn) {
      refused.put(partition, refusal);
    }
    return isOwn;
  }

  private PartitionPosition position(int partition) {
    return requireNonNull(positions.get(partition));
  }

  private int flowingPartitions() {
    return settled == null || isStopped ? 0 : settled.partitionCount();
  }

  void addTo(FetchPlan plan) {
    for (int partition = 0; partition < flowingPartitions(); partition++) {
      plan.add(
          new TopicPartition(topic(), partition),
          new FetchPlan.Place(
              requireNonNull(settled).topicId(),
              position(partition).forSeeking(),
              holds.contains(partition)));
    }
  }

  /** How many offsets are known to be unfetched in the partitions that are not held. */
  long unfetched() {
    long offsets = 0;
    for (int partition = 0; partition < flowingPartitions(); partition++) {
      if (!holds.contains(partition)) {
        offsets += Math.max(0, ends.getOrDefault(partition, 0L) - position(partition).offset);
      }
    }
    return offsets;
  }

  boolean holdsAny() {
    return !holds.isEmpty();
  }

  /** Whether what is fetched for the other will bring all that this one wants. */
  boolean isLevelWith(InputCursor other) {
    if (!topic().equals(other.topic()) || flowingPartitions() != other.flowingPartitions()) {
      return false;
    }
    for (int partition = 0; partition < flowingPartitions(); partition++) {
      PartitionPosition theirs = other.position(partition);
      if (!holds.contains(partition)
          && (other.holds.contains(partition)
              || theirs.offset != position(partition).offset
              || !position(partition).isServedFrom(theirs.forSeeking()))) {
        return false;
      }
    }
    return true;
  }

  /**
   * Gives every partition a position, and checks each against a survey taken since it last moved.
   *
   * @param topicEnds which the topic keeps current
   */
  void settle(TopicSnapshot survey, Map<Integer, Long> topicEnds) {
    ends = topicEnds;
    if (topicId != null && !survey.bounds().isOf(topicId)) {
      stop(replacement(survey));
      return;
    }
    boolean learnsId =
        topicId == null || (!Bounds.isKnown(topicId) && Bounds.isKnown(survey.topicId()));
    topicId = learnsId ? survey.topicId() : topicId;
    Map<Integer, Loss> losses = new TreeMap<>();
    for (int partition = 0; partition < survey.partitionCount(); partition++) {
      if (!positions.containsKey(partition)) {
        positions.put(
            partition,
            new PartitionPosition(partition, survey.resolve(start(), partition), null, false));
        handOverPosition(partition);
      } else if (learnsId) {
        handOverPosition(partition);
      }
      Loss loss =
          GapRules.checkPosition(
              partition,
              position(partition).offset,
              survey.start(partition),
              survey.end(partition),
              refused.get(partition));
      if (loss != null) {
        losses.put(partition, loss);
      }
    }
    refused.clear();
    settled = survey;
    if (!losses.isEmpty()) {
      stop(gapOf(losses));
    }
  }

  /** Takes note of how far behind it is, by a survey of the topic that it has settled in. */
  void compareWith(TopicSnapshot survey) {
    if (!takesTombstones() || !isFlowing()) {
      return;
    }
    tombstoneRetention = survey.tombstoneRetention();
    long nowMillis = System.currentTimeMillis();
    for (int partition = 0; partition < survey.partitionCount(); partition++) {
      PartitionPosition at = position(partition);
      at.rules.noteEnd(survey.end(partition), survey.askedMillis(), at.offset, nowMillis);
      if (at.rules.isWellPast(at.markedMillis, tombstoneRetention) && deliveries.takesMore()) {
        handOverPosition(partition);
      }
    }
  }

  /** Whether the fetch holds the next thing that this input needs. */
  boolean isWithin(Fetch fetch) {
    int partition = fetch.partition().partition();
    return partition < flowingPartitions()
        && fetch.from().offset() <= position(partition).offset
        && position(partition).offset < fetch.next().offset();
  }

  /** Whether it can take a fetch that it is within. */
  boolean canTake(Fetch fetch) {
    int partition = fetch.partition().partition();
    return !holds.contains(partition)
        && deliveries.takesMore()
        && position(partition).isServedFrom(fetch.from());
  }

  /** Takes what is new to it from a fetch, which may have begun further back for another input. */
  void take(Fetch fetch, ReadAheadMemory.Charge charge) {
    int partition = fetch.partition().partition();
    PartitionPosition at = position(partition);
    FetchedMessages messages = fetch.messages();
    int first = 0;
    for (; first < messages.size() && messages.get(first).offset() < at.offset; first++) {
      // The consumer has checked only the epoch of the input that is furthest back.
      if (at.leaderEpoch != PartitionPosition.NO_EPOCH && fetch.epochAt(first) > at.leaderEpoch) {
        stop(
            gapOf(
                Map.of(
                    partition,
                    GapRules.truncation(partition, at.offset, messages.get(first).offset()))));
        return;
      }
    }
    long caughtUpMillis = at.rules.caughtUpMillis();
    long nextOffset = fetch.next().offset();
    Loss loss =
        at.rules.checkFetch(
            at.offset,
            messages.size() - first,
            nextOffset,
            tombstoneRetention,
            System.currentTimeMillis());
    if (loss != null) {
      stop(tombstoneGap(loss));
      return;
    }
    int lastEpoch = fetch.next().leaderEpoch().orElse(PartitionPosition.NO_EPOCH);
    for (int i = first; i < messages.size() && at.leaderEpoch != lastEpoch; i++) {
      if (fetch.epochAt(i) != at.leaderEpoch) {
        at.leaderEpoch = fetch.epochAt(i);
        handOver(
            partition,
            messages.subList(first, i),
            charge,
            messages.get(i).offset(),
            caughtUpMillis);
        first = i;
      }
    }
    at.leaderEpoch = lastEpoch;
    List<Message> rest = first == 0 ? messages : messages.subList(first, messages.size());
    handOver(partition, rest, charge, nextOffset, at.rules.caughtUpMillis());
  }

  private void handOverPosition(int partition) {
    PartitionPosition at = position(partition);
    handOver(partition, List.of(), null, at.offset, at.rules.caughtUpMillis());
  }

  private void handOver(
      int partition,
      List<Message> messages,
      ReadAheadMemory.@Nullable Charge charge,
      long nextOffset,
      long caughtUpMillis) {
    PartitionPosition at = position(partition);
    var batch =
        new Delivery.Batch(
            subscription.input(),
            requireNonNull(topicId),
            partition,
            messages,
            nextOffset,
            at.bookmark(caughtUpMillis));
    long bytes = batch.byteCount() + (1L + messages.size()) * FetchedMessages.OVERHEAD_BYTES;
    deliveries.add(
        new ReadAhead.Entry(
            batch,
            bytes,
            messages.isEmpty() ? null : charge,
            at,
            at.moveTo(nextOffset, caughtUpMillis)));
  }

  private void stop(Delivery.Gap gap) {
    isStopped = true;
    positions.values().forEach(PartitionPosition::makeFinal);
    deliveries.add(new ReadAhead.Entry(gap, FetchedMessages.OVERHEAD_BYTES, null, null, null));
  }

  private Delivery.Gap replacement(TopicSnapshot survey) {
    Map<Integer, Long> starts =
        IntStream.range(0, survey.partitionCount())
            .boxed()
            .collect(Collectors.toUnmodifiableMap(partition -> partition, survey::start));
    String description =
        "Topic '%s' was deleted and created again, so whatever had not been read from it is gone."
            .formatted(subscription.topic());
    return new Delivery.Gap(subscription.input(), description, survey.topicId(), starts, true);
  }

  private Delivery.Gap gapOf(Map<Integer, Loss> losses) {
    Map<Integer, Long> resumeAt = new HashMap<>();
    losses.forEach((partition, loss) -> resumeAt.put(partition, loss.resumeAt()));
    return new Delivery.Gap(
        subscription.input(),
        GapRules.describe(subscription.topic(), losses.values()),
        requireNonNull(topicId),
        resumeAt,
        losses.values().stream().anyMatch(Loss::startsAgain));
  }

  /** No position moves. The other partitions are as far behind, so one RESUME forgives them all. */
  private Delivery.Gap tombstoneGap(Loss loss) {
    Map<Integer, byte[]> bookmarks = new HashMap<>();
    positions.forEach((partition, at) -> bookmarks.put(partition, at.bookmark(0)));
    return new Delivery.Gap(
        subscription.input(),
        GapRules.describe(subscription.topic(), List.of(loss)),
        requireNonNull(topicId),
        Map.of(),
        false,
        bookmarks);
  }
}
