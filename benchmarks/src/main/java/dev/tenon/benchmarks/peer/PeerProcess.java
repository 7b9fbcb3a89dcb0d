package dev.tenon.benchmarks.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.benchmarks.harness.BenchmarkFailure;
import dev.tenon.benchmarks.harness.Child;
import dev.tenon.benchmarks.harness.Job;
import dev.tenon.benchmarks.harness.Lab;
import dev.tenon.benchmarks.harness.Publisher;
import dev.tenon.benchmarks.workload.Json;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;

/** Both ends of a peer's JVM, which answers each line of its input with a line. */
public final class PeerProcess {
  private static final Path FLINK_BUILD = Path.of("benchmarks", "flink", "target");
  private static final String READY = "ready";
  private static final String STOP = "stop";

  private PeerProcess() {}

  /** A main class, and where to find it. */
  record Program(String classPath, String mainClass) {
    static Program of(Class<?> main) {
      return new Program(System.getProperty("java.class.path"), main.getName());
    }

    /** A class of the Flink module, which this one cannot see. */
    static Program ofFlink(String simpleName) throws IOException {
      Path libraries = FLINK_BUILD.resolve("classpath");
      if (!Files.exists(libraries)) {
        throw new BenchmarkFailure("Flink is not built. Start this through benchmarks/run");
      }
      return new Program(
          FLINK_BUILD.resolve("classes") + File.pathSeparator + Files.readString(libraries),
          "dev.tenon.benchmarks.flink." + simpleName);
    }

    Child start(Lab lab, String label, String heap, String... arguments) throws IOException {
      List<String> options =
          List.of(
              "-XX:+UseParallelGC", "-XX:+UseTransparentHugePages", "-Xms" + heap, "-Xmx" + heap);
      Child process = lab.startJava(label, options, classPath, mainClass, arguments);
      BenchmarkFailure.requireSame("the greeting of " + label, READY, process.nextLine());
      return process;
    }
  }

  /** The harness's end of {@link #servePublisher}. */
  public record RemotePublisher(Child process) implements Publisher {
    @Override
    public long start(String prefix) throws IOException {
      process.tell(prefix);
      return Long.parseLong(process.nextLine());
    }

    @Override
    public void stop() throws IOException {
      process.tell(STOP);
      process.nextLine();
    }
  }

  /** Reads a pass's number from each line, and answers with its outcome. */
  public static void serveJob(Callable<Job> opener) {
    serve(
        opener,
        (job, order) -> {
          Job.Outcome outcome = job.pass(Integer.parseInt(order));
          System.gc(); // This pass's garbage is not to be collected in the next one's time.
          return Json.MAPPER.writeValueAsString(outcome);
        });
  }

  /** Reads a prefix to start on, and then the order to stop, again and again. */
  public static void servePublisher(Callable<Publisher> opener) {
    serve(
        opener,
        (publisher, order) -> {
          if (!order.equals(STOP)) {
            return Long.toString(publisher.start(order));
          }
          publisher.stop();
          System.gc();
          return READY;
        });
  }

  private interface Protocol<T> {
    String answer(T peer, String order) throws Exception;
  }

  private static <T> void serve(Callable<T> opener, Protocol<T> protocol) {
    try (var orders = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      T peer = opener.call();
      System.out.println(READY);
      for (String order; (order = orders.readLine()) != null; ) {
        System.out.println(protocol.answer(peer, order));
      }
      System.exit(0);
    } catch (Throwable failure) {
      fail(failure);
    }
  }

  /** Ends this JVM, which the harness notices whatever it is waiting for. */
  public static void fail(Throwable failure) {
    LoggerFactory.getLogger(PeerProcess.class).error("The pass failed", failure);
    System.exit(1);
  }
}
