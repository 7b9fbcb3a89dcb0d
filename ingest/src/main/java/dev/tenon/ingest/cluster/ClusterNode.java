package dev.tenon.ingest.cluster;

import dev.tenon.ingest.cluster.applications.Applications;
import dev.tenon.ingest.cluster.applications.JobTopics;
import dev.tenon.ingest.cluster.applications.OutputOwnership;
import dev.tenon.ingest.cluster.catalog.CatalogLog;
import dev.tenon.ingest.cluster.catalog.CatalogWatch;
import dev.tenon.ingest.cluster.catalog.JobCatalog;
import dev.tenon.ingest.cluster.catalog.JobLayout;
import dev.tenon.ingest.cluster.config.ClusterOptions;
import dev.tenon.ingest.cluster.deletes.DeleteScouts;
import dev.tenon.ingest.cluster.peer.PeerLink;
import dev.tenon.ingest.cluster.peer.PeerRequest;
import dev.tenon.ingest.cluster.peer.Peers;
import dev.tenon.ingest.cluster.peer.RequestSigner;
import dev.tenon.ingest.cluster.progress.ClusterProgress;
import dev.tenon.ingest.cluster.progress.ClusterStatus;
import dev.tenon.ingest.cluster.progress.JobReports;
import dev.tenon.ingest.cluster.progress.RecordProbe;
import dev.tenon.ingest.cluster.routing.LocalNodeState;
import dev.tenon.ingest.cluster.routing.NodeDirectory;
import dev.tenon.ingest.cluster.routing.PeerRouter;
import dev.tenon.ingest.cluster.streams.Application;
import dev.tenon.ingest.cluster.streams.JobReport;
import dev.tenon.ingest.cluster.streams.StreamsSettings;
import dev.tenon.ingest.cluster.streams.offsets.Offsets;
import dev.tenon.ingest.job.context.GuardedBroker;
import dev.tenon.ingest.job.context.RuntimeContext;
import dev.tenon.ingest.node.NodeOptions;
import dev.tenon.ingest.node.jobs.CrashLog;
import dev.tenon.ingest.source.kafka.KafkaBroker;
import dev.tenon.rollup.api.Cluster;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.store.map.MapFactory;
import dev.tenon.rollup.thread.Daemons;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * This node's part in its cluster: the catalog that it runs, its applications, and its dealings
 * with the other nodes.
 */
final class ClusterNode implements Cluster, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterNode.class);
  private static final Duration TICK = Duration.ofMillis(250);
  private static final Duration STANDBYS_EVERY = Duration.ofSeconds(1);
  private static final Duration CLEANUP_EVERY = Duration.ofSeconds(2);

  /** Long, because each new attempt moves the goal to where the inputs then end. */
  private static final Duration LOAD_PATIENCE = Duration.ofHours(1);

  final ExecutorService background = Executors.newCachedThreadPool(Daemons.named("tenon-cluster"));
  final JobTopics topics;
  final Applications applications;
  final PeerRouter router;
  final ClusterProgress progress;
  final RuntimeContext runtime;

  private final ScheduledExecutorService timers =
      Executors.newScheduledThreadPool(4, Daemons.named("tenon-cluster-timer"));
  private final String address;
  private final Admin admin;
  private final CatalogWatch watch = new CatalogWatch(background);
  private final CatalogLog log;
  private final NodeDirectory directory;
  private final RecordProbe probe;
  private final TopicCleanup cleanup;
  private final DeleteScouts scouts;
  private final OutputOwnership claims;

  private final Map<Long, Long> recentSizes = new ConcurrentHashMap<>();
  private volatile JobCatalog jobCatalog;
  private volatile JobReports recentReports = new JobReports(List.of());

  ClusterNode(
      ClusterOptions options,
      KafkaBroker broker,
      NodeOptions node,
      MapFactory maps,
      PeerLink link,
      CrashLog crashes) {
    address = options.address();
    log = CatalogLog.open(broker, options.names().catalogTopic(), watch::noteRead);
    jobCatalog = new JobCatalog(options.names(), 0, List.of(), Set.of(), Map.of());
    admin = Admin.create(broker.settings().admin());
    Offsets offsets = new Offsets(admin, broker);
    topics = new JobTopics(broker, options);
    claims =
        new OutputOwnership(
            broker,
            options.names().cluster()
                + Offsets.await(broker.bounds(options.names().catalogTopic())).topicId());
    directory = new NodeDirectory(admin, broker.settings(), options);
    applications =
        new Applications(
            new StreamsSettings(broker.settings(), address, options.folder(), maps),
            node,
            topics,
            claims,
            offsets,
            crashes,
            background);
    router =
        new PeerRouter(
            new Peers(
                address,
                new LocalNodeState(address, applications, watch),
                link,
                new RequestSigner(log.secret(), node.clock())),
            directory,
            applications);
    probe = new RecordProbe(broker.settings());
    progress =
        new ClusterProgress(
            new ClusterProgress.Context(
                node.clock(),
                this::jobCatalog,
                this::status,
                this::recentReports,
                this::isInPlace,
                this::scouted,
                offsets,
                probe),
            background);
    cleanup = new TopicCleanup(offsets, topics, progress);
    runtime = node.runtime(new GuardedBroker(broker), background, () -> {});
    scouts = new DeleteScouts(applications, router, topics, offsets, progress, runtime);
  }

  JobCatalog jobCatalog() {
    return jobCatalog;
  }

  /** Blocks while it asks every node. */
  ClusterStatus status() {
    JobCatalog now = jobCatalog;
    List<PeerRequest.Reported> nodeReports =
        router.nodeReports().values().stream().flatMap(Optional::stream).toList();
    applications
        .room()
        .noteLeastReported(
            nodeReports.stream()
                .mapToLong(PeerRequest.Reported::roomBytes)
                .min()
                .orElse(Long.MAX_VALUE));
    applications.noteQuarantined(
        nodeReports.stream()
            .flatMap(it -> it.quarantinedIds().stream())
            .collect(Collectors.toSet()));
    JobReports reports =
        new JobReports(
            nodeReports.stream().flatMap(nodeReport -> nodeReport.reports().stream()).toList());
    recentReports = reports;
    ClusterStatus status = new ClusterStatus(now, reports);
    recentSizes.keySet().removeIf(jobId -> now.withId(jobId).isEmpty());
    now.jobs().stream()
        .filter(status::isServed)
        .forEach(job -> recentSizes.put(job.id(), reports.figuresOf(job).rows()));
    return status;
  }

  private Map<Integer, Long> scouted(Job table) {
    return applications.room().isAnyNodeFull()
        ? router.ask(table, 0, new PeerRequest.ReadScouted(table.id())).positions()
        : Map.of();
  }

  /** The job's visible rows when all its partitions were last counted. */
  long recentSize(Job job) {
    return recentSizes.getOrDefault(job.id(), 0L);
  }

  JobReports recentReports() {
    return recentReports;
  }

  /**
   * Whether the job's partitions are served and have their standbys. This node must have joined
   * first, since that moves partitions. It blocks while it asks every node.
   */
  private boolean isInPlace(Job job) {
    Application application = applications.of(job.id());
    if (applications.hasFailed(job.id())) {
      // A job that fails everywhere is no reason to wait, but one that fails only here is.
      return status().reports().nodesRunning(job) == 0;
    } else if (application == null || !application.isRunning()) {
      return false;
    }
    ClusterStatus status = status();
    return status.isServed(job) && (!application.keepsStandbys() || status.hasStandbys(job));
  }

  @Override
  public Catalog catalog() {
    return log.latest();
  }

  @Override
  public void readCatalog() {
    log.readToEnd();
  }

  @Override
  public void onCatalogChange(Runnable listener) {
    watch.tell(listener);
    every(TICK, this::supervise);
    every(TICK, () -> jobCatalog.jobs().forEach(this::paceSenders));
    every(
        CLEANUP_EVERY,
        () -> {
          if (directory.isLeader()) {
            cleanup.doRound(jobCatalog);
          }
        });
    every(CLEANUP_EVERY, this::status);
    every(STANDBYS_EVERY, applications::checkStandbys);
    every(CLEANUP_EVERY, applications::resizeMaps);
    every(CLEANUP_EVERY, () -> applications.checkTopics(jobCatalog));
  }

  void every(Duration period, Runnable task) {
    Runnable logged =
        () -> {
          try {
            task.run();
          } catch (RuntimeException failure) {
            // Closing interrupts it.
            boolean isExpected = failure instanceof TenonException || timers.isShutdown();
            LOG.atLevel(isExpected ? Level.DEBUG : Level.ERROR)
                .log("A recurring task of the cluster failed, and will run again.", failure);
          }
        };
    var unused = timers.scheduleWithFixedDelay(logged, 0, period.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public void run(Catalog catalog, List<Job> jobs, Set<Long> stoppedIds) {
    jobCatalog =
        new JobCatalog(
            jobCatalog.names(),
            catalog.version(),
            jobs,
            stoppedIds,
            JobLayout.readAll(catalog.layouts()));
    applications.reconcile(jobCatalog);
  }

  /** Blocks while it makes this the next version. */
  void change(Document document, List<Job> jobs, Set<Long> stoppedIds, Consumer<Job> prepare) {
    JobCatalog now = jobCatalog;
    Map<Long, JobLayout> layouts = new TreeMap<>(now.layouts());
    JobCatalog next = new JobCatalog(now.names(), now.version() + 1, jobs, stoppedIds, layouts);
    SingleNodeOnly.check(next, now);
    for (Job job : jobs) {
      if (!now.jobs().contains(job)) {
        prepare.accept(job);
        layouts.computeIfAbsent(job.id(), id -> topics.layOut(job, next.followedBy(job).values()));
      }
    }
    jobs.stream().filter(job -> now.withId(job.id()).isEmpty()).forEach(claims::claim);
    Catalog proposed = new Catalog(next.version(), document, JobLayout.writeAll(layouts));
    if (!log.propose(proposed)) {
      throw new TenonException(
          ErrorCode.CATALOG_CHANGED,
          "Statements on other nodes keep changing the catalog. Try again.");
    }
    run(proposed, jobs, stoppedIds);
  }

  /** Tells this node's senders that have run ahead how far the query's slowest has come. */
  private void paceSenders(Job job) {
    Application application = applications.of(job.id());
    if (application != null && application.tasks().orderedSenders().isAnyLeading()) {
      application
          .tasks()
          .orderedSenders()
          .pace(
              router
                  .askAll(directory.addresses(), new PeerRequest.ReadClocks(job.id()))
                  .values()
                  .stream()
                  .flatMap(Optional::stream)
                  .flatMap(clocks -> clocks.all().stream())
                  .toList());
    }
  }

  private void supervise() {
    applications.reconcile(jobCatalog);
    applications.awaitRelations(job -> progress.toRelations(job, LOAD_PATIENCE));
    // What has been merged has taken room, of which this node must hear before it reads more.
    applications.renewThrottles(
        job -> progress.toFollowers(job, LOAD_PATIENCE).thenRunAsync(this::status, background));
    scouts.review(jobCatalog);
  }

  @Override
  public void awaitAgreement() {
    Set<String> others = new TreeSet<>(directory.addressesNow());
    others.remove(address);
    router.askAll(others, new PeerRequest.AwaitCatalog(jobCatalog.version()));
  }

  @Override
  public List<Member> members() {
    List<Member> all = new ArrayList<>();
    router
        .nodeReports()
        .forEach(
            (other, nodeReport) ->
                all.add(
                    new Member(
                        other,
                        other.equals(address),
                        nodeReport.isPresent(),
                        partitionsIn(
                            nodeReport.map(PeerRequest.Reported::reports).orElse(List.of())))));
    return all;
  }

  List<Partition> partitionsIn(List<JobReport> reports) {
    List<Partition> partitions = new ArrayList<>();
    for (JobReport report : reports) {
      jobCatalog
          .withId(report.jobId())
          .ifPresent(
              job -> {
                report
                    .active()
                    .forEach(
                        it ->
                            partitions.add(
                                new Partition(
                                    job,
                                    it.partition(),
                                    true,
                                    it.totals().rows(),
                                    it.totals().stateBytes())));
                report
                    .standbys()
                    .forEach(number -> partitions.add(new Partition(job, number, false, 0, 0)));
              });
    }
    return partitions;
  }

  int size() {
    return directory.addresses().size();
  }

  @Override
  public byte[] answer(byte[] request) {
    return router.peers().answer(request);
  }

  /** Blocks while it tells every node, and returns whether any had stopped. */
  boolean resume(long jobId) {
    return router.askAll(directory.addressesNow(), new PeerRequest.Resume(jobId)).values().stream()
        .anyMatch(hadStopped -> hadStopped.orElse(false));
  }

  @Override
  public void close() {
    watch.tell(null);
    timers.shutdownNow();
    scouts.close();
    progress.close();
    try (log;
        directory;
        probe) {
      applications.close();
    } finally {
      background.shutdown();
      admin.close(Duration.ZERO);
    }
  }
}
