package dev.tenon.deploy.daemon;

import dev.tenon.deploy.broker.BrokerLogin;
import dev.tenon.deploy.broker.Durability;
import dev.tenon.deploy.broker.EmbeddedBroker;
import dev.tenon.deploy.file.Script;
import dev.tenon.deploy.security.TokenFile;
import dev.tenon.deploy.security.WatchedTokens;
import dev.tenon.ingest.cluster.ClusterEngine;
import dev.tenon.ingest.cluster.config.ClusterOptions;
import dev.tenon.ingest.node.Node;
import dev.tenon.ingest.node.NodeOptions;
import dev.tenon.ingest.node.jobs.CrashLog;
import dev.tenon.ingest.source.Broker;
import dev.tenon.ingest.source.kafka.KafkaBroker;
import dev.tenon.query.access.Tokens;
import dev.tenon.query.database.Database;
import dev.tenon.query.server.console.ConsoleApi;
import dev.tenon.query.server.http.AccessPolicy;
import dev.tenon.query.server.http.ApiServer;
import dev.tenon.query.server.http.Route;
import dev.tenon.query.server.ksqldb.KsqlApi;
import dev.tenon.query.server.v1.V1Api;
import dev.tenon.query.warning.Warning;
import dev.tenon.rollup.api.Engine;
import dev.tenon.rollup.api.JobStatus;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.plan.Input;
import dev.tenon.rollup.store.ReplicaFolder;
import dev.tenon.rollup.store.Store;
import dev.tenon.rollup.store.disk.FolderDisk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running Tenon. */
public final class Daemon implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);

  private final Closer closer;
  private final Database database;
  private final String url;
  private final List<Route> routes;
  private final String brokerAddress;
  private final CompletableFuture<TenonException> failure;

  /** The half of a daemon that needs no state, and so starts beside it. */
  private record Frontend(Monitoring monitoring, ApiServer http) {
    static Frontend start(Settings settings, AccessPolicy accessPolicy) {
      String version =
          Objects.requireNonNullElse(Daemon.class.getPackage().getImplementationVersion(), "0.0.0");
      Monitoring monitoring = new Monitoring();
      try {
        return new Frontend(
            monitoring,
            ApiServer.listen(
                settings.listen(),
                accessPolicy,
                settings.httpLimits(),
                monitoring.registry(),
                server ->
                    List.of(
                        new V1Api(server, monitoring::scrape),
                        new ConsoleApi(server),
                        new KsqlApi(server, version))));
      } catch (RuntimeException e) {
        monitoring.close();
        throw e;
      }
    }

    void close() {
      try (monitoring) {
        http.close();
      }
    }
  }

  private record Connected(Broker broker, String address) {}

  /** An engine, with the address of its broker. */
  private record Started(
      Engine engine,
      String brokerAddress,
      boolean lacksTopics,
      CompletableFuture<TenonException> failure) {}

  private Daemon(
      Settings settings, CrashLog crashes, Closer closer, CompletableFuture<Frontend> starting) {
    this.closer = closer;
    Started started =
        settings.cluster() == null
            ? startAlone(settings, crashes, closer, starting)
            : joinCluster(settings, settings.cluster(), crashes, closer, starting);
    Frontend frontend = join(starting);
    frontend.monitoring.watch(started.engine);
    frontend.http.answerPeersOf(started.engine);
    database = Database.open(started.engine, settings.queryLimits());
    frontend.monitoring.watch(database);
    if (started.lacksTopics) {
      createInputTopics(started.engine);
    }
    apply(settings.scripts(), database);
    frontend.http.serve(database);
    closer.add(frontend, Frontend::close);
    url = url(settings, frontend.http.port());
    routes = frontend.http.routes();
    brokerAddress = started.brokerAddress;
    failure = started.failure;
  }

  private static Started startAlone(
      Settings settings, CrashLog crashes, Closer closer, CompletableFuture<Frontend> starting) {
    // The store's lock comes first: it also keeps a second daemon away from the broker's files.
    Store store =
        closer.add(
            Store.openEarly(new FolderDisk(settings.data().state()), settings.backing()),
            Store::close);
    boolean newBroker =
        settings.broker() instanceof BrokerConfig.Embedded
            && !Files.exists(settings.data().kafka());
    NodeOptions options = nodeOptions(settings);
    Connected connected = connect(settings, closer);
    Node node =
        closer.add(
            Node.start(
                store, connected.broker, options, join(starting).monitoring.registry(), crashes),
            Node::close);
    return new Started(node, connected.address, newBroker, node.failure());
  }

  private static Started joinCluster(
      Settings settings,
      ClusterConfig cluster,
      CrashLog crashes,
      Closer closer,
      CompletableFuture<Frontend> starting) {
    Path folder = settings.data().cluster();
    ReplicaFolder replicas =
        closer.add(
            new ReplicaFolder(new FolderDisk(folder), settings.backing()), ReplicaFolder::close);
    Connected connected = connect(settings, closer);
    Frontend frontend = join(starting);
    ClusterEngine engine =
        closer.add(
            new ClusterEngine(
                new ClusterOptions(
                    cluster.names(),
                    cluster.address(frontend.http.port()),
                    cluster.partitions(),
                    folder.resolve("streams")),
                (KafkaBroker) connected.broker,
                nodeOptions(settings),
                replicas.maps(),
                new HttpPeerLink(cluster.authorities()),
                frontend.monitoring.registry(),
                crashes),
            ClusterEngine::close);
    return new Started(engine, connected.address, false, new CompletableFuture<>());
  }

  private static NodeOptions nodeOptions(Settings settings) {
    return settings.node().with(Registries.open(settings.broker(), settings.data()));
  }

  /** Returns once requests are served, which may be before the inputs have been caught up with. */
  public static Daemon start(Settings settings) {
    return start(settings, CrashLog.in(settings.data().crashes()));
  }

  /** The same, for a caller that notes crashes of its own. */
  public static Daemon start(Settings settings, CrashLog crashes) {
    Closer closer = new Closer();
    TokenFile file = settings.security().tokens();
    Tokens tokens = file == null ? null : closer.add(new WatchedTokens(file), WatchedTokens::close);
    ClusterConfig cluster = settings.cluster();
    AccessPolicy accessPolicy =
        settings
            .security()
            .accessPolicy(
                settings.listen(),
                tokens,
                cluster == null ? null : cluster.advertise().getHostString());
    CompletableFuture<Frontend> frontend =
        CompletableFuture.supplyAsync(
            () -> Frontend.start(settings, accessPolicy),
            task -> new Thread(task, "tenon-start").start());
    try {
      return new Daemon(settings, crashes, closer, frontend);
    } catch (RuntimeException e) {
      try (closer) {
        frontend.thenAccept(Frontend::close).exceptionally(neverStarted -> null).join();
        throw e;
      }
    }
  }

  private static Connected connect(Settings settings, Closer closer) {
    if (settings.broker() instanceof BrokerConfig.Embedded embedded) {
      BrokerLogin login = settings.closesBroker() ? new BrokerLogin() : null;
      EmbeddedBroker server =
          closer.add(
              EmbeddedBroker.start(
                  settings.data().kafka(), embedded.port(), Durability.SYNC_EVERY_APPEND, login),
              EmbeddedBroker::close);
      Map<String, String> properties = new HashMap<>(embedded.clientProperties());
      if (login != null) {
        properties.putAll(login.clientProperties());
      }
      return connect(server.bootstrapServers(), properties, closer);
    }
    if (settings.broker() instanceof BrokerConfig.External kafka) {
      return connect(kafka.bootstrapServers(), kafka.clientProperties(), closer);
    }
    return new Connected(((BrokerConfig.Given) settings.broker()).broker(), "in this process");
  }

  private static Connected connect(String servers, Map<String, String> properties, Closer closer) {
    return new Connected(closer.add(new KafkaBroker(servers, properties), Broker::close), servers);
  }

  /** Restored state comes without its topics, and nobody else would make them in our own broker. */
  private static void createInputTopics(Engine engine) {
    for (JobStatus job : engine.monitor().status()) {
      for (JobStatus.InputStatus input : job.inputs()) {
        if (input.input() instanceof Input.Records records && records.feed().isTopic()) {
          int partitions = Math.max(1, input.partitions().size());
          join(engine.topics().ensure(records.feed().topic(), partitions, false));
        }
      }
    }
  }

  private static void apply(List<Script> scripts, Database database) {
    List<Set<String>> subjects = scripts.stream().map(Daemon::subjectsOf).toList();
    for (int i = 0; i < scripts.size(); i++) {
      Set<String> later = new HashSet<>();
      subjects.subList(i + 1, subjects.size()).forEach(later::addAll);
      apply(scripts.get(i), later, database);
    }
  }

  private static Set<String> subjectsOf(Script script) {
    try {
      return Database.subjectsOf(script.text());
    } catch (TenonException e) {
      throw script.locate(e);
    }
  }

  private static void apply(Script script, Set<String> laterSubjects, Database database) {
    try {
      int applied = database.applyOnce(script.text(), laterSubjects);
      LOG.info(
          "Applied {} new {} of {}.",
          applied,
          applied == 1 ? "statement" : "statements",
          script.name());
      if (applied > 0) {
        for (Warning warning : database.warnings(script.text())) {
          LOG.warn("{}: {}", script.place(warning.position()), warning.message());
        }
      }
    } catch (TenonException e) {
      throw script.locate(e);
    }
  }

  private static <T> T join(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof TenonException expected ? expected : e;
    }
  }

  private static String url(Settings settings, int port) {
    String host = settings.listen().getAddress().getHostAddress();
    String scheme = settings.security().tls() == null ? "http://" : "https://";
    return scheme + (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }

  /**
   * Completes if a fault stops all ingestion. The process should then end, and be started again.
   */
  public CompletableFuture<TenonException> failure() {
    return failure;
  }

  public Database database() {
    return database;
  }

  public List<Route> routes() {
    return routes;
  }

  /** Such as {@code http://127.0.0.1:8088}. */
  public String url() {
    return url;
  }

  /** For Kafka, the value of {@code bootstrap.servers}. */
  public String brokerAddress() {
    return brokerAddress;
  }

  /** Stops serving, commits, and releases the data folder. */
  @Override
  public void close() {
    closer.close();
  }
}
