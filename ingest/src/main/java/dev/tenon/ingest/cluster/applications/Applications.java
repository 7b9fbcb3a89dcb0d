package dev.tenon.ingest.cluster.applications;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.ingest.cluster.catalog.JobCatalog;
import dev.tenon.ingest.cluster.catalog.JobLayout;
import dev.tenon.ingest.cluster.partition.DeployedJob;
import dev.tenon.ingest.cluster.repartition.Repartition;
import dev.tenon.ingest.cluster.repartition.RepartitionMessage;
import dev.tenon.ingest.cluster.streams.Application;
import dev.tenon.ingest.cluster.streams.JobReport;
import dev.tenon.ingest.cluster.streams.StreamsSettings;
import dev.tenon.ingest.cluster.streams.offsets.Offsets;
import dev.tenon.ingest.cluster.throttle.JobThrottle;
import dev.tenon.ingest.cluster.throttle.MemoryRoom;
import dev.tenon.ingest.format.schema.RecordPart;
import dev.tenon.ingest.format.schema.ResolvedSchemas;
import dev.tenon.ingest.format.schema.UnknownIds;
import dev.tenon.ingest.node.NodeOptions;
import dev.tenon.ingest.node.jobs.CrashLog;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps an application running on this node for each job of the catalog, and restarts those that
 * fail.
 */
public final class Applications implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Applications.class);
  private static final long RETRY_NANOS = Duration.ofSeconds(5).toNanos();

  private static final String DISPLACED =
      "It publishes nothing, because another daemon has taken over its output. To publish from here, give it another KAFKA_TOPIC with CREATE OR REPLACE FORCE.";

  private final StreamsSettings settings;

  private final NodeOptions options;
  private final JobTopics topics;
  private final OutputOwnership claims;
  private final Offsets offsets;
  private final Executor background;
  private final Map<Long, Slot> slots = new ConcurrentHashMap<>();
  private final CrashLog crashes;
  private final MemoryRoom room;
  private boolean closed;

  /** A job's state on this node. At most one task at a time starts or stops its application. */
  private static final class Slot {
    private final OutputRules rules = new OutputRules();
    private final JobThrottle throttle;
    private volatile Job job;
    private volatile @Nullable Application application;
    private volatile @Nullable String failure;
    private volatile @Nullable String loggedFailure;
    private volatile @Nullable String displacement;
    private volatile boolean awaitsRelations;
    private volatile boolean isStopping;
    private volatile @Nullable String lostTopic;
    private volatile Map<Integer, Long> scouted = Map.of();
    private volatile long retryAtNanos = System.nanoTime();
    private CompletableFuture<Void> loading = CompletableFuture.allOf();
    private CompletableFuture<Void> transition = CompletableFuture.allOf();

    Slot(Job job, MemoryRoom room, CrashLog crashes) {
      this.job = job;
      throttle = new JobThrottle(job, room);
      throttle.setQuarantined(crashes.isQuarantined(job.id()));
      awaitsRelations =
          job.plan() instanceof Plan.Sink
              && job.inputs().stream().anyMatch(Input.Rows.class::isInstance);
    }

    boolean mayRead() {
      return !job.paused() && !awaitsRelations && !isStopping && lostTopic == null;
    }
  }

  public Applications(
      StreamsSettings settings,
      NodeOptions options,
      JobTopics topics,
      OutputOwnership claims,
      Offsets offsets,
      CrashLog crashes,
      Executor background) {
    this.crashes = crashes;
    room = new MemoryRoom(options.maxStateBytes(), this::memoryBytes);
    this.settings = settings;

    this.options = options;
    this.topics = topics;
    this.claims = claims;
    this.offsets = offsets;
    this.background = background;
  }

  /**
   * Begins whatever starts and stops are due. It does not wait for them, so none holds up another.
   */
  public synchronized void reconcile(JobCatalog catalog) {
    if (closed) {
      return;
    }

    catalog
        .jobs()
        .forEach(
            job -> slots.computeIfAbsent(job.id(), id -> new Slot(job, room, crashes)).job = job);
    for (Slot slot : slots.values()) {
      Runnable due = slot.transition.isDone() ? dueFor(slot, catalog) : null;
      if (due != null) {
        slot.transition = CompletableFuture.runAsync(due, background);
      }
    }
  }

  private @Nullable Runnable dueFor(Slot slot, JobCatalog catalog) {
    Job job = slot.job;
    Application running = slot.application;
    if (catalog.withId(job.id()).isEmpty()) {
      slot.isStopping = true;
      return () -> {
        stop(slot, true);
        slots.remove(job.id());
        crashes.acquit(job.id());
      };
    } else if (running == null) {
      return System.nanoTime() - slot.retryAtNanos < 0 ? null : () -> start(slot, job, catalog);
    }
    Throwable failure = running.failure();
    if (failure != null) {
      noteFailure(slot, failure);
    } else if (slot.failure != null && running.isRunning()) {
      slot.failure = null;
    }
    boolean isOutdated =
        !running.job().plan().equals(job.plan())
            || !running.job().inputs().equals(job.inputs())
            || !Objects.equals(running.job().deadLetterTopic(), job.deadLetterTopic());
    slot.isStopping = failure != null || isOutdated || slot.rules.forbidRunning();
    return slot.isStopping ? () -> stop(slot, false) : null;
  }

  private void start(Slot slot, Job job, JobCatalog catalog) {
    crashes.acquit(job.id());
    try {
      Repartition repartition = catalog.repartitionOf(job);
      topics.ensure(job, repartition);
      checkTopics(slot, catalog.layoutOf(job));
      // Reported only now, when this node has really stopped publishing.
      slot.displacement = slot.rules.isDisplaced() ? DISPLACED : null;
      if (slot.rules.forbidRunning()) {
        slot.retryAtNanos = System.nanoTime() + RETRY_NANOS;
        return;
      }
      Map<Integer, Job> followed = catalog.followedBy(job);
      followed.forEach(
          (input, relation) -> {
            topics.ensure(relation, catalog.repartitionOf(relation));
            topics.send(
                catalog.repartitionOf(relation),
                out ->
                    out.addToAll(
                        new RepartitionMessage.Follow(job.id(), input, repartition.partitions())));
          });
      RecordPart.writtenBy(job).forEach(options.schemas()::framing);
      ResolvedSchemas schemas =
          new ResolvedSchemas(
              options.schemas(),
              background,
              new UnknownIds(options.schemas(), topics.broker(), job.name()));
      DeployedJob deployed =
          new DeployedJob(
              job,
              followed,
              JobCatalog.topicsOf(job).stream()
                  .filter(topic -> !catalog.writersOf(topic).isEmpty())
                  .collect(Collectors.toSet()),
              repartition,
              catalog.names(),
              schemas,
              options.clock(),
              options.quota(),
              options.deadLetterBytesOfOneIn(catalog.jobs().size()),
              slot.throttle,
              crashes,
              record -> slot.rules.objectionTo(record, options.clock().millis()));
      Application application =
          new Application(
              deployed, settings, offsets, () -> slot.mayRead() && slot.throttle.mayTake());
      slot.application = application;
      application.start();
    } catch (RuntimeException failure) {
      noteFailure(slot, failure);
      stop(slot, false);
    }
  }

  private static void stop(Slot slot, boolean forGood) {
    Application running = slot.application;
    slot.application = null;
    if (running != null) {
      running.close(forGood);
      running.tasks().schemas().cancelWaits();
    }
  }

  private void noteFailure(Slot slot, Throwable failure) {
    Throwable cause = failure;
    while (!(cause instanceof TenonException) && cause.getCause() != null) {
      cause = cause.getCause();
    }
    String reason =
        "It has stopped on %s, and is tried again every few seconds. %s"
            .formatted(
                settings.address(), requireNonNullElse(cause.getMessage(), cause.toString()));
    if (!reason.equals(slot.loggedFailure)) {
      slot.loggedFailure = reason;
      boolean isExpected = cause instanceof TenonException || cause instanceof KafkaException;
      LOG.error("{}: {}", slot.job.name(), reason, isExpected ? null : failure);
    }
    slot.failure = reason;
    slot.retryAtNanos = System.nanoTime() + RETRY_NANOS;
  }

  /**
   * A query leaves its topics unread until the relations that it joins have been loaded, which
   * {@code loading} waits for.
   */
  public synchronized void awaitRelations(Function<Job, CompletableFuture<Void>> loading) {
    for (Slot slot : slots.values()) {
      if (slot.awaitsRelations && slot.loading.isDone()) {
        slot.loading = loading.apply(slot.job).thenRun(() -> slot.awaitsRelations = false);
      }
    }
  }

  public @Nullable Application of(long jobId) {
    Slot slot = slots.get(jobId);
    return slot == null ? null : slot.application;
  }

  public boolean hasFailed(long jobId) {
    Slot slot = slots.get(jobId);
    return slot != null && (slot.failure != null || slot.rules.forbidRunning());
  }

  /** Marks the standbys that have caught up. It blocks. */
  public void checkStandbys() {
    slots.values().stream()
        .flatMap(slot -> Stream.ofNullable(slot.application))
        .forEach(Application::checkStandbys);
  }

  /** Stops jobs whose topics were recreated, which Streams would not notice. It blocks. */
  public void checkTopics(JobCatalog catalog) {
    for (Job job : catalog.jobs()) {
      Slot slot = slots.get(job.id());
      if (slot != null && slot.application != null) {
        checkTopics(slot, catalog.layoutOf(job));
      }
    }
  }

  private void checkTopics(Slot slot, JobLayout layout) {
    slot.rules.refresh(slot.job, topics.broker(), claims, settings.codec());
    if (slot.lostTopic == null) {
      topics
          .replacedAmong(layout)
          .ifPresent(
              topic -> {
                slot.lostTopic =
                    "It has stopped reading, because topic '%s' was deleted and created again. To read the new one, drop it and create it again."
                        .formatted(topic);
                LOG.error("{}: {}", slot.job.name(), slot.lostTopic);
              });
    }
  }

  /** Gives back the memory of deleted rows. It blocks. */
  public void resizeMaps() {
    boolean isUrgent = isFull();
    slots.values().stream()
        .flatMap(slot -> Stream.ofNullable(slot.application))
        .forEach(running -> running.tasks().resize(isUrgent));
  }

  private boolean isFull() {
    return room.ownBytes() < 0;
  }

  public MemoryRoom room() {
    return room;
  }

  /** As {@link JobThrottle#renew}, for each job. */
  public void renewThrottles(Function<Job, CompletableFuture<Void>> merging) {
    room.noteBusyJobs(slots.values().stream().filter(slot -> slot.throttle.isBusy()).count());
    slots.values().forEach(slot -> slot.throttle.renew(() -> merging.apply(slot.job)));
  }

  /** Whether memory is full, and it is this node's part to read ahead for the table's deletes. */
  public boolean takesDeletes(long jobId) {
    Slot slot = slots.get(jobId);
    Application running =
        slot == null || !slot.mayRead() || slot.throttle.isQuarantined() ? null : slot.application;
    return running != null && running.tasks().partition(0) != null && room.isAnyNodeFull();
  }

  /** Takes the offsets, by partition, up to which the table's deletes have been sent. */
  public void noteScouted(long jobId, Map<Integer, Long> positions) {
    Slot slot = slots.get(jobId);
    if (slot != null) {
      slot.scouted = positions;
    }
  }

  public Map<Integer, Long> scouted(long jobId) {
    Slot slot = slots.get(jobId);
    return slot == null ? Map.of() : slot.scouted;
  }

  /** The jobs that have ended this node's process twice. */
  public List<Long> quarantinedHere() {
    return slots.keySet().stream().filter(crashes::isQuarantined).toList();
  }

  /** Stops the jobs that any node has quarantined, before they end this one too. */
  public void noteQuarantined(Set<Long> jobIds) {
    slots.forEach(
        (id, slot) ->
            slot.throttle.setQuarantined(jobIds.contains(id) || crashes.isQuarantined(id)));
  }

  public long memoryBytes() {
    return slots.values().stream()
        .flatMap(slot -> Stream.ofNullable(slot.application))
        .mapToLong(running -> running.tasks().memoryBytes())
        .sum();
  }

  public List<JobReport> reports() {
    return slots.values().stream().map(this::reportOf).toList();
  }

  private JobReport reportOf(Slot slot) {
    Application running = slot.application;
    String full =
        isFull()
            ? "It is paused, because the state on %s has reached --max-state-memory. Add a node, raise that limit, delete rows, or drop a collection."
                .formatted(settings.address())
            : null;
    String quarantine =
        slot.throttle.isQuarantined()
            ? CrashLog.QUARANTINED + " To try again, run: RESUME " + slot.job.relation() + ";"
            : null;
    String registryError = running == null ? null : running.tasks().schemas().trouble();
    String error =
        Stream.of(
                slot.displacement,
                quarantine,
                slot.failure,
                registryError,
                full,
                slot.rules.error())
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    JobReport report =
        running == null
            ? new JobReport(slot.job.id(), error, List.of(), List.of(), List.of())
            : running.tasks().report(error);
    String lostTopic = slot.lostTopic;
    return lostTopic == null ? report : report.stoppedBy(lostTopic);
  }

  /** Ends the job's quarantine, or else has it skip its gaps. Returns whether it had stopped. */
  public boolean resume(long jobId) {
    Slot slot = slots.get(jobId);
    if (slot != null && slot.throttle.isQuarantined()) {
      crashes.release(jobId);
      slot.throttle.setQuarantined(false);
      return true;
    }
    Application running = slot == null || slot.lostTopic != null ? null : slot.application;
    return running != null && running.tasks().skipGaps();
  }

  @Override
  public synchronized void close() {
    closed = true;
    CompletableFuture.allOf(
            slots.values().stream()
                .map(
                    slot ->
                        slot.transition.whenCompleteAsync(
                            (nothing, failure) -> stop(slot, false), background))
                .toArray(CompletableFuture<?>[]::new))
        .join();
    crashes.noteCleanStop();
  }
}
