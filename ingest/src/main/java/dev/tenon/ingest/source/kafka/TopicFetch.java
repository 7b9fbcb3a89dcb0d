package dev.tenon.ingest.source.kafka;

import dev.tenon.rollup.plan.Start;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * One topic and all the inputs that read it. Surveys settle them, keep the ends current and watch
 * for change. Guarded by the pool.
 */
final class TopicFetch {
  private static final long SURVEY_INTERVAL_NANOS = Duration.ofSeconds(5).toNanos();

  /** With no fetches to bring the ends, surveys must. */
  private static final long UNFETCHED_SURVEY_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

  private static final long RETRY_NANOS = Duration.ofMillis(500).toNanos();

  private final KafkaCluster cluster;
  private final String topic;
  private final Runnable onSurvey;
  private final List<InputCursor> cursors = new ArrayList<>();
  private final Map<Integer, Long> ends = new ConcurrentHashMap<>();
  private @Nullable TopicSnapshot known;
  private @Nullable CompletableFuture<TopicSnapshot> underWay;
  private long surveys;
  private long surveyedNanos;
  private boolean isSurveyWanted;
  private boolean hasFailed;

  TopicFetch(KafkaCluster cluster, String topic, Runnable onSurvey) {
    this.cluster = cluster;
    this.topic = topic;
    this.onSurvey = onSurvey;
  }

  List<InputCursor> cursors() {
    return cursors;
  }

  void add(InputCursor cursor) {
    cursors.add(cursor);
    suspend(cursor);
  }

  /** Null until a survey has found it. */
  @Nullable String topicId() {
    return known == null ? null : known.topicId();
  }

  void requestSurvey() {
    isSurveyWanted = true;
  }

  /**
   * Takes in a finished survey, and begins the next when it is due. Returns whether one had
   * finished.
   */
  boolean tend() {
    CompletableFuture<TopicSnapshot> finished =
        underWay != null && underWay.isDone() ? underWay : null;
    if (finished != null) {
      underWay = null;
      surveyedNanos = System.nanoTime();
      try {
        take(finished.join());
      } catch (CompletionException e) {
        fail(e);
      }
    }
    if (underWay == null
        && (isSurveyWanted || System.nanoTime() - surveyedNanos >= intervalNanos())) {
      isSurveyWanted = false;
      surveys++;
      underWay =
          TopicSnapshot.take(
              cluster,
              topic,
              startTimes(),
              cursors.stream().anyMatch(InputCursor::takesTombstones),
              System.currentTimeMillis());
      var unused = underWay.whenComplete((survey, failure) -> onSurvey.run());
    }
    return finished != null;
  }

  private long intervalNanos() {
    if (hasFailed) {
      return RETRY_NANOS;
    }
    for (InputCursor cursor : cursors) {
      Lane lane = cursor.reader().lane();
      if (cursor.isFlowing() && (lane == null || !lane.isLive())) {
        return UNFETCHED_SURVEY_INTERVAL_NANOS;
      }
    }
    return SURVEY_INTERVAL_NANOS;
  }

  private Set<Long> startTimes() {
    Set<Long> times = new HashSet<>();
    for (InputCursor cursor : cursors) {
      if (cursor.awaitsSurvey(surveys) && cursor.start() instanceof Start.Time time) {
        times.add(time.epochMillis());
      }
    }
    return times;
  }

  private void take(TopicSnapshot survey) {
    hasFailed = false;
    cluster.reportRecovery(subject());
    if (known == null
        || !survey.topicId().equals(known.topicId())
        || survey.partitionCount() != known.partitionCount()) {
      suspendAll();
    }
    known = survey;
    // A log that was cut back ends earlier than it did.
    boolean anySettles = cursors.stream().anyMatch(cursor -> cursor.awaitsSurvey(surveys));
    ends.keySet().removeIf(partition -> partition >= survey.partitionCount());
    for (int partition = 0; partition < survey.partitionCount(); partition++) {
      ends.merge(
          partition, survey.end(partition), (old, end) -> anySettles ? end : Math.max(old, end));
    }
    for (InputCursor cursor : cursors) {
      cursor.setTrouble(null);
      if (cursor.awaitsSurvey(surveys)) {
        cursor.settle(survey, ends);
      }
      cursor.compareWith(survey);
    }
  }

  private void fail(Throwable failure) {
    String explanation = cluster.explain(Attempt.toRead(List.of(topic)), failure).getMessage();
    cluster.reportOutage(subject(), explanation);
    hasFailed = true;
    cursors.forEach(cursor -> cursor.setTrouble(explanation));
    if (KafkaErrors.isMissingTopic(failure)) {
      suspendAll();
    }
  }

  private String subject() {
    return "Topic '" + topic + "'";
  }

  void suspendAll() {
    cursors.stream().filter(InputCursor::isFlowing).forEach(this::suspend);
  }

  private void suspend(InputCursor cursor) {
    cursor.suspend(surveys);
    isSurveyWanted = true;
  }

  /** The broker has said that its log does not go on from there. */
  void refuse(int partition, OffsetAndMetadata from, GapRules.Refusal refusal) {
    for (InputCursor cursor : cursors) {
      if (cursor.takeRefusal(partition, from, refusal)) {
        suspend(cursor);
      }
    }
  }

  /** The inputs whose next records are in the fetch. */
  List<InputCursor> within(Fetch fetch) {
    if (known == null || !known.topicId().equals(fetch.topicId())) {
      return List.of();
    }
    ends.merge(fetch.partition().partition(), fetch.end(), Math::max);
    return cursors.stream().filter(cursor -> cursor.isWithin(fetch)).toList();
  }
}
