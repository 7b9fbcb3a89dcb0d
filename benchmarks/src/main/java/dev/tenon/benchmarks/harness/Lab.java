package dev.tenon.benchmarks.harness;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A scratch folder and the processes that work in it. All go when the JVM does. */
public final class Lab implements AutoCloseable {
  private static final String LOG_SETTINGS = "-Dlogback.configurationFile=benchmarks-logback.xml";

  private final Path scratch;
  private final Deque<Child> children = new ArrayDeque<>();
  private @Nullable Child broker;
  private boolean closed;

  public Lab(Path parent) throws IOException {
    scratch = Files.createTempDirectory(Files.createDirectories(parent), "run-").toAbsolutePath();
    Runtime.getRuntime().addShutdownHook(new Thread(this::close, "clean-up"));
  }

  public Path path(String name) {
    return scratch.resolve(name);
  }

  /** Starts a broker on Kafka's defaults, in its own process. */
  public Kafka startKafka() throws IOException {
    broker = startJava("broker", List.of("-Xmx1g"), BrokerProcess.class, path("broker").toString());
    return new Kafka(broker.nextLine());
  }

  public Child broker() {
    return requireNonNull(broker, "no broker has been started");
  }

  /** Starts a class of this module, which takes lines on its input and answers on its output. */
  public Child startJava(String name, List<String> options, Class<?> main, String... arguments)
      throws IOException {
    return startJava(
        name, options, System.getProperty("java.class.path"), main.getName(), arguments);
  }

  public Child startJava(
      String name, List<String> options, String classPath, String mainClass, String... arguments)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    // Native libraries are unpacked into the temporary folder, and a killed JVM leaves them there.
    command.addAll(List.of(LOG_SETTINGS, "-Djava.io.tmpdir=" + scratch));
    command.addAll(List.of("-cp", classPath, mainClass));
    command.addAll(List.of(arguments));
    return start(name, new ProcessBuilder(command));
  }

  public synchronized Child start(String name, ProcessBuilder command) throws IOException {
    if (closed) {
      throw new BenchmarkFailure("it was interrupted");
    }
    Path log = log(name);
    var child =
        new Child(name, command.redirectError(Redirect.appendTo(log.toFile())).start(), log);
    children.push(child);
    return child;
  }

  Path log(String name) {
    return path(name + ".log");
  }

  /** Stops the newest process first, so the broker outlives its clients. */
  @Override
  public synchronized void close() {
    closed = true;
    while (!children.isEmpty()) {
      children.pop().stop();
    }
    delete(scratch);
  }

  public static void delete(Path folder) {
    if (!Files.exists(folder)) {
      return;
    }
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
