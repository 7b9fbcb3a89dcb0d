package dev.tenon.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.benchmarks.workload.Digest;
import dev.tenon.benchmarks.workload.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code tenon serve}, driven as a user would: through its launcher and its HTTP API. */
public final class Daemon {
  private static final Path LAUNCHER = Path.of("./tenon");
  private static final int PAGE_ROWS = 10_000;
  private static final int OK = 200;
  private static final int UNAVAILABLE = 503;
  private static final long PROBE_MILLIS = 25;

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Lab lab;
  private final String name;
  private final String address;
  private final ProcessBuilder command;
  private volatile Child process;

  private Daemon(Path launcher, Lab lab, Kafka kafka, String name, @Nullable String cluster)
      throws IOException {
    this.lab = lab;
    this.name = name;
    try (var probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      address = "127.0.0.1:" + probe.getLocalPort();
    }
    String data = lab.path(name).toString();
    command = new ProcessBuilder(launcher.toString(), "serve", "--data", data, "--listen", address);
    command.command().addAll(List.of("--kafka", kafka.bootstrapServers()));
    if (cluster != null) {
      command.command().addAll(List.of("--cluster", cluster, "--advertise", address));
    }
    command.redirectOutput(Redirect.appendTo(lab.log(name).toFile()));
    command.environment().merge("TENON_JAVA_OPTS", "-Xmx1g", (theirs, ours) -> ours + " " + theirs);
    process = lab.start(name, command);
  }

  /** Starts a daemon on an empty folder and waits until it is ready. */
  public static Daemon start(Lab lab, Kafka kafka, String name) throws Exception {
    return start(LAUNCHER, lab, kafka, name);
  }

  /** The same, with another build of Tenon. */
  public static Daemon start(Path launcher, Lab lab, Kafka kafka, String name) throws Exception {
    var daemon = new Daemon(launcher, lab, kafka, name, null);
    daemon.awaitOk("/readyz");
    return daemon;
  }

  /** Starts a node of {@code cluster} on an empty folder, without waiting for it. */
  public static Daemon launchNode(Lab lab, Kafka kafka, String name, String cluster)
      throws IOException {
    return new Daemon(LAUNCHER, lab, kafka, name, cluster);
  }

  public String name() {
    return name;
  }

  public String address() {
    return address;
  }

  public Child process() {
    return process;
  }

  public String url() {
    return "http://" + address;
  }

  /** Sends SIGKILL, and starts another process on the same folder without waiting for it. */
  public void crash() throws IOException {
    process.requireAlive();
    process.kill();
    process = lab.start(name, command);
  }

  /** As {@link #crash}, but with SIGTERM. */
  public void restart() throws IOException {
    process.requireAlive();
    process.stop();
    process = lab.start(name, command);
  }

  /** Frees the daemon's memory and disk before the run is over. */
  public void discard() {
    process.stop();
    Lab.delete(lab.path(name));
  }

  public void awaitOk(String path) throws Exception {
    Wait.until(name + " to answer " + path, () -> answersOk(path));
  }

  /** Runs a script and reads its answer to the last byte. */
  public void sql(String script) throws Exception {
    try (InputStream answer = bodyOf(post(script, false), script)) {
      answer.transferTo(OutputStream.nullOutputStream());
    }
  }

  /**
   * Reads a long answer to the last byte. HttpClient would spend five times the processor time on
   * that, and take it from the daemon.
   */
  public void drain(String select) throws IOException {
    var connection = (HttpURLConnection) URI.create(url() + "/v1/sql").toURL().openConnection();
    connection.setReadTimeout((int) Wait.LIMIT.toMillis());
    connection.setRequestProperty("Content-Type", "application/json");
    connection.setDoOutput(true);
    try (OutputStream body = connection.getOutputStream()) {
      body.write(Json.bytes(Json.object().put("sql", select)));
    }
    try (InputStream answer = connection.getInputStream()) {
      answer.transferTo(OutputStream.nullOutputStream());
    }
  }

  /** Returns once all that the inputs hold is merged, on disk, and published. */
  public void checkpoint() throws Exception {
    Wait.until(
        "a checkpoint",
        () -> {
          var response = post("CHECKPOINT", true);
          if (response.statusCode() == UNAVAILABLE) {
            Report.progress("still waiting: %s", textOf(response));
            return false;
          }
          bodyOf(response, "CHECKPOINT").close();
          return true;
        });
  }

  /** The time from sending {@code script} until what it made has caught up and is durable. */
  public double secondsToBuild(String script) throws Exception {
    long startNanos = System.nanoTime();
    sql(script);
    checkpoint();
    return Wait.secondsSince(startNanos);
  }

  /** The digest of a query's rows, which are never all in memory. */
  public Digest query(String select) throws Exception {
    Digest digest = Digest.EMPTY;
    try (JsonParser answer = Json.MAPPER.createParser(bodyOf(post(select, false), select))) {
      answer.nextToken();
      for (String field; (field = answer.nextFieldName()) != null; ) {
        answer.nextToken();
        if (field.equals("error")) {
          throw new BenchmarkFailure(select + " ended with " + answer.readValueAsTree());
        }
        while (field.equals("rows") && answer.nextToken() != JsonToken.END_ARRAY) {
          digest = digest.plus(Digest.of(answer.<JsonNode>readValueAsTree()));
        }
        answer.skipChildren();
      }
    }
    return digest;
  }

  public byte[] row(String table, String key) throws Exception {
    return get("/v1/tables/" + table + "/rows/" + key);
  }

  /** Whatever it answers to a GET, for the caller to judge. */
  public Reply replyTo(String path) throws IOException, InterruptedException {
    return reply(request(path));
  }

  /** Whatever it answers to a query, for the caller to judge. */
  public Reply replyToSql(String select, boolean fresh) throws IOException, InterruptedException {
    return reply(sqlRequest(select, fresh));
  }

  private Reply reply(HttpRequest.Builder request) throws IOException, InterruptedException {
    HttpResponse<String> response = http.send(request.build(), BodyHandlers.ofString(UTF_8));
    return new Reply(
        response.statusCode(),
        response.headers().firstValue("Retry-After").isPresent(),
        response.body());
  }

  public void forEachRow(String table, Consumer<JsonNode> reader) throws Exception {
    String first = "/v1/tables/" + table + "/rows?limit=" + PAGE_ROWS;
    JsonNode page = Json.parse(get(first));
    page.path("rows").forEach(reader);
    while (page.hasNonNull("next_cursor")) {
      String cursor = URLEncoder.encode(page.path("next_cursor").asText(), UTF_8);
      page = Json.parse(get(first + "&cursor=" + cursor));
      page.path("rows").forEach(reader);
    }
  }

  public Digest rows(String table) throws Exception {
    Digest[] digest = {Digest.EMPTY};
    forEachRow(table, row -> digest[0] = digest[0].plus(Digest.of(row)));
    return digest[0];
  }

  /** The value of the series called {@code metric} whose labels include all of {@code labels}. */
  public double gauge(String metric, String... labels) throws Exception {
    return series(metric, labels)[0];
  }

  /** The sum of the series called {@code metric}. */
  public double total(String metric) throws Exception {
    return Arrays.stream(series(metric)).sum();
  }

  /** Whether a series called {@code metric} exists and is above zero. */
  public boolean hasCounted(String metric) throws Exception {
    return scrape(metric).anyMatch(value -> value > 0);
  }

  /** The names of the finished snapshots in the data folder. */
  public Set<String> snapshots() throws IOException {
    try (Stream<Path> files = Files.list(lab.path(name).resolve("state"))) {
      return files
          .map(Path::toString)
          .filter(file -> file.endsWith(".snapshot"))
          .collect(Collectors.toSet());
    }
  }

  private double[] series(String metric, String... labels) throws Exception {
    double[] values = scrape(metric, labels).toArray();
    if (values.length == 0) {
      throw new BenchmarkFailure("/metrics lacks " + metric + List.of(labels));
    }
    return values;
  }

  private DoubleStream scrape(String metric, String... labels) throws Exception {
    return new String(get("/metrics"), UTF_8)
        .lines()
        .filter(line -> line.startsWith(metric + " ") || line.startsWith(metric + "{"))
        .filter(line -> Stream.of(labels).allMatch(line::contains))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)));
  }

  private boolean answersOk(String path) throws IOException, InterruptedException {
    process.requireAlive();
    try {
      if (http.send(request(path).build(), BodyHandlers.discarding()).statusCode() == OK) {
        return true;
      }
    } catch (IOException notListeningYet) {
      process.requireAlive();
    }
    Thread.sleep(PROBE_MILLIS);
    return false;
  }

  private byte[] get(String path) throws Exception {
    try (InputStream body = bodyOf(send(request(path)), "GET " + path)) {
      return body.readAllBytes();
    }
  }

  private HttpResponse<InputStream> post(String script, boolean fresh) throws Exception {
    return send(sqlRequest(script, fresh));
  }

  private HttpRequest.Builder sqlRequest(String script, boolean fresh) {
    byte[] body = Json.bytes(Json.object().put("sql", script).put("fresh", fresh));
    return request("/v1/sql")
        .header("Content-Type", "application/json")
        .POST(BodyPublishers.ofByteArray(body));
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(url() + path)).timeout(Wait.LIMIT);
  }

  private HttpResponse<InputStream> send(HttpRequest.Builder request) throws Exception {
    try {
      return http.send(request.build(), BodyHandlers.ofInputStream());
    } catch (IOException e) {
      process.requireAlive();
      throw e;
    }
  }

  private static InputStream bodyOf(HttpResponse<InputStream> response, String what)
      throws IOException {
    if (response.statusCode() != OK) {
      throw new BenchmarkFailure(
          "%s\nanswered %d: %s".formatted(what, response.statusCode(), textOf(response)));
    }
    return response.body();
  }

  private static String textOf(HttpResponse<InputStream> response) throws IOException {
    try (InputStream body = response.body()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }
}
