package dev.tenon.query.database;

import dev.tenon.rollup.api.BatchWriter;
import dev.tenon.rollup.api.Cluster;
import dev.tenon.rollup.api.Cursor;
import dev.tenon.rollup.api.Explanation;
import dev.tenon.rollup.api.Fetched;
import dev.tenon.rollup.api.JobStatus;
import dev.tenon.rollup.api.Relation;
import dev.tenon.rollup.api.StubEngine;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.json.Json;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Label;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.plan.Feed;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Runs nothing. It remembers what it was told, and jobs catch up when a test lets them. */
final class FakeEngine extends StubEngine implements Topics {
  final Map<String, Boolean> compactedByTopic = new LinkedHashMap<>();
  final Map<String, Topics.Bounds> boundsByTopic = new HashMap<>();
  final List<Topics.Outgoing> written = new ArrayList<>();
  final List<String> opened = new ArrayList<>();
  final Set<Long> awaitedJobIds = ConcurrentHashMap.newKeySet();
  volatile List<Job> jobs = List.of();
  volatile Document catalog = Document.EMPTY;
  volatile boolean diskIsFull;
  volatile Cluster cluster;
  volatile CompletableFuture<Void> standbysCaughtUp = new CompletableFuture<>();

  /** An engine that starts on what this one has stored. */
  FakeEngine restarted() {
    FakeEngine next = new FakeEngine();
    next.catalog = catalog;
    return next;
  }

  Job job(String name) {
    return jobs.stream()
        .filter(job -> job.name().equals(name) && !job.standby())
        .findFirst()
        .orElseThrow();
  }

  List<Job> standbys() {
    return jobs.stream().filter(Job::standby).toList();
  }

  @Override
  public Document storedCatalog() {
    return catalog;
  }

  @Override
  public CompletableFuture<Void> deploy(
      Document newCatalog, List<Job> newJobs, Set<Long> stoppedIds) {
    if (diskIsFull) {
      return CompletableFuture.failedFuture(
          new TenonException(ErrorCode.STORAGE_UNAVAILABLE, "The disk is full."));
    }
    catalog = newCatalog;
    jobs = newJobs;
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public Relation open(String name) {
    opened.add(name);
    return new NoRows(job(name));
  }

  @Override
  public Cursor<Fetched> read(Input.Records input) {
    Iterator<Topics.Outgoing> records =
        written.stream().filter(it -> it.topic().equals(input.feed().topic())).iterator();
    return () ->
        records.hasNext()
            ? new Fetched.Accepted(
                DocumentRow.computed(
                    (Document) Json.parse(records.next().value()),
                    Missing.NULL,
                    0,
                    Label.of(input.source(), null),
                    Key.of()))
            : null;
  }

  @Override
  public CompletableFuture<Void> awaitFresh(Collection<Long> jobIds, Duration patience) {
    awaitedJobIds.addAll(jobIds);
    return standbys().stream().anyMatch(job -> jobIds.contains(job.id()))
        ? standbysCaughtUp
        : CompletableFuture.completedFuture(null);
  }

  @Override
  public CompletableFuture<Boolean> resume(long jobId) {
    return CompletableFuture.completedFuture(true);
  }

  @Override
  public List<JobStatus> status() {
    return jobs.stream()
        .map(job -> new JobStatus(job, null, 0, 0, 0, 0, 0, 0, 0, 0, List.of()))
        .toList();
  }

  @Override
  public BatchWriter scriptWriter() {
    return new BatchWriter() {
      @Override
      public OptionalLong recover() {
        return OptionalLong.empty();
      }

      @Override
      public void publish(long mark, Iterator<Topics.Outgoing> records) {
        records.forEachRemaining(written::add);
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public Cluster cluster() {
    return cluster;
  }

  @Override
  public Topics topics() {
    return this;
  }

  @Override
  public CompletableFuture<Void> delete(String topic) {
    compactedByTopic.remove(topic);
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public CompletableFuture<List<Summary>> list() {
    return CompletableFuture.completedFuture(
        compactedByTopic.keySet().stream().map(topic -> new Summary(topic, 1, 1)).toList());
  }

  @Override
  public CompletableFuture<Void> ensure(
      String topic, int partitions, boolean compacted, Demands demands) {
    compactedByTopic.putIfAbsent(topic, compacted);
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public CompletableFuture<Void> write(List<Topics.Outgoing> records) {
    written.addAll(records);
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public CompletableFuture<Topics.Bounds> bounds(String topic) {
    return CompletableFuture.completedFuture(
        boundsByTopic.getOrDefault(topic, new Topics.Bounds("id", List.of(0L), List.of(0L))));
  }

  private record NoRows(Job job) implements Relation {
    @Override
    public Parts parts(List<Expression> columns, List<Expression> conditions) {
      return new Parts(List.of(), false, after -> new Excerpt(List.of(), null));
    }

    @Override
    public List<String> keyColumns() {
      return ((Plan.Stored) job.plan()).keyColumns();
    }

    @Override
    public DocumentRow get(Key key) {
      return null;
    }

    @Override
    public Relation.Page scan(Key after, int limit) {
      return new Relation.Page(List.of(), null);
    }

    @Override
    public Explanation explain(Key key) {
      return null;
    }

    @Override
    public long size() {
      return 0;
    }

    @Override
    public List<Key> search(String index, List<Relation.Range> ranges, int limit) {
      return null;
    }

    @Override
    public void close() {}
  }

  /** The whole row as JSON, since the formats are out of this module's sight. */
  @Override
  public Topics.Outgoing encode(Feed feed, Document row, boolean tombstone) {
    return new Topics.Outgoing(feed.topic(), null, tombstone ? null : Json.toBytes(row));
  }
}
