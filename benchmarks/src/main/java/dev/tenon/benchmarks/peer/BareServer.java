package dev.tenon.benchmarks.peer;

import dev.tenon.benchmarks.harness.Lab;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** A Vert.x handler that answers every request with the same bytes and looks nothing up. */
public final class BareServer {
  private static final CharSequence JSON = HttpHeaders.createOptimized("application/json");

  /** Vert.x gives all servers that ask for the same negative port one free port. */
  private static final int SHARED_FREE_PORT = -1;

  /** Checks and features that a tuned server turns off. */
  private static final List<String> OPTIONS =
      List.of(
          "-Xmx1g",
          "-XX:+UseParallelGC",
          "-Dvertx.disableMetrics=true",
          "-Dvertx.disableWebsockets=true",
          "-Dvertx.disableContextTimings=true",
          "-Dvertx.disableHttpHeadersValidation=true",
          "-Dio.netty.leakDetection.level=disabled");

  private BareServer() {}

  /** Starts one in its own JVM, and returns its URL. */
  public static String start(Lab lab, byte[] body, int eventLoops) throws IOException {
    String name = "bare-server-" + eventLoops;
    Path file = Files.write(lab.path(name + ".json"), body);
    return lab.startJava(name, OPTIONS, BareServer.class, file.toString(), "" + eventLoops)
        .nextLine();
  }

  public static void main(String[] arguments) throws IOException {
    Buffer body = Buffer.buffer(Files.readAllBytes(Path.of(arguments[0])));
    var port = new AtomicInteger();
    Vertx vertx = Vertx.vertx();
    Supplier<Deployable> server =
        () ->
            context ->
                vertx
                    .createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false))
                    .requestHandler(
                        request ->
                            request.response().putHeader(HttpHeaders.CONTENT_TYPE, JSON).end(body))
                    .listen(SHARED_FREE_PORT, "127.0.0.1")
                    .onSuccess(listening -> port.set(listening.actualPort()));
    try {
      var instances = new DeploymentOptions().setInstances(Integer.parseInt(arguments[1]));
      vertx.deployVerticle(server, instances).await();
      System.out.println("http://127.0.0.1:" + port.get());
      System.in.transferTo(OutputStream.nullOutputStream());
    } finally {
      vertx.close().await();
    }
  }
}
