package dev.tenon.query.server.http;

import static java.util.Objects.requireNonNull;

import dev.tenon.query.access.Caller;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.json.JsonWriter;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.Value;
import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One request and its reply. Only the methods that say so may be called off its event loop. */
public final class HttpCall {
  public static final CharSequence JSON = HttpHeaders.createOptimized("application/json");
  private static final byte[] NO_BODY = {};
  private static final Duration REAUTHORIZE_PERIOD = Duration.ofSeconds(1);

  private final HttpServerRequest request;
  private final Context context;
  private final Route route;
  private final Latencies latencies;
  private final Services services;
  private final long startNanos = System.nanoTime();
  private Map<String, String> parameters = Map.of();
  private Caller caller = Caller.STRANGER;
  private @Nullable String name;
  private @Nullable List<Value> key;
  private byte[] body = NO_BODY;
  private long arrivedNanos = startNanos;

  /** Null until the call waits for something, which a lookup does not. */
  private @Nullable List<Runnable> cleanUps;

  private volatile boolean over;

  /** The parts of the server that every call uses. */
  record Services(
      HttpLimits limits, Connections connections, BodyReader bodies, Authorizer authorizer) {}

  HttpCall(
      HttpServerRequest request,
      Context context,
      Route route,
      Latencies latencies,
      Services services) {
    this.request = request;
    this.context = context;
    this.route = route;
    this.latencies = latencies;
    this.services = services;
  }

  /** Returns whether the gate lets it pass. If not, it has been answered. */
  boolean admit() {
    try {
      caller = services.authorizer.admit(request, route);
      return true;
    } catch (RuntimeException refusal) {
      fail(refusal);
      return false;
    }
  }

  /** From any thread. */
  public Caller caller() {
    return caller;
  }

  /** Checks the query parameters, reads the body if the route takes one, and runs the handler. */
  void begin() {
    try {
      parameters = PercentEncoding.parameters(request.query(), route.parameters());
      if (route.takesBody()) {
        services.bodies.read(this, this::handleBody);
      } else {
        route.handler().accept(this);
      }
    } catch (RuntimeException e) {
      fail(e);
    }
  }

  private void handleBody(byte[] bytes) {
    body = bytes;
    arrivedNanos = System.nanoTime();
    attempt(() -> route.handler().accept(this));
  }

  /**
   * Hands over the body's lines as they come, some at a time, and then runs {@code atEnd}. The next
   * lines wait for the future that {@code receiver} returns.
   */
  public void readLines(Function<List<byte[]>, CompletableFuture<?>> receiver, Runnable atEnd) {
    services.bodies.readLines(this, receiver, atEnd);
  }

  /** When it had been read, with its body. From any thread. */
  public long arrivedNanos() {
    return arrivedNanos;
  }

  public HttpServerRequest request() {
    return request;
  }

  public Context context() {
    return context;
  }

  public HttpLimits limits() {
    return services.limits;
  }

  public String name() {
    if (name == null) {
      name = route.path().name(request.path());
    }
    return name;
  }

  public List<Value> key() {
    if (key == null) {
      key = route.path().key(request.path());
    }
    return key;
  }

  /** From any thread. */
  public @Nullable String parameter(String name) {
    return parameters.get(name);
  }

  /** From any thread. */
  public boolean flag(String name) {
    return switch (parameters.getOrDefault(name, "false")) {
      case "true", "" -> true;
      case "false" -> false;
      default -> throw HttpErrors.invalid("The query parameter " + name + " is true or false.");
    };
  }

  /** From any thread. */
  public byte[] body() {
    return body;
  }

  /** Whether it has been answered or its client has gone. From any thread. */
  public boolean isOver() {
    return over;
  }

  /** Keeps the connection from counting as idle, and notices if the client or its token goes. */
  void keepOpen() {
    if (cleanUps == null) {
      cleanUps = new ArrayList<>(List.of(services.connections.hold(request.remoteAddress())));
      request.response().closeHandler(closed -> finish());
      if (!caller.name().isEmpty()) {
        every(REAUTHORIZE_PERIOD, () -> services.authorizer.admit(request, route));
      }
    }
  }

  public void whenOver(Runnable cleanUp) {
    keepOpen();
    requireNonNull(cleanUps).add(cleanUp);
  }

  /** Takes the step on the event loop, unless the call is over by then. From any thread. */
  public void onLoop(Runnable step) {
    if (!over) {
      context.runOnContext(now -> attempt(step));
    }
  }

  /** Takes the step on the event loop once {@code future} succeeds. From any thread. */
  public <T> void after(CompletableFuture<T> future, Consumer<T> step) {
    onLoop(this::keepOpen);
    var unused =
        future.whenComplete(
            (result, failure) ->
                onLoop(failure == null ? () -> step.accept(result) : () -> fail(failure)));
  }

  /** Fails the call unless the returned action runs within {@code patience}. */
  public Runnable deadline(Duration timeout, Supplier<TenonException> error) {
    long timer = context.owner().setTimer(timeout.toMillis(), id -> fail(error.get()));
    return () -> context.owner().cancelTimer(timer);
  }

  /** Takes the step again and again, until the call is over. */
  public void every(Duration period, Runnable step) {
    long timer = context.owner().setPeriodic(period.toMillis(), id -> attempt(step));
    whenOver(() -> context.owner().cancelTimer(timer));
  }

  public void attempt(Runnable step) {
    try {
      if (!over) {
        step.run();
      }
    } catch (RuntimeException e) {
      fail(e);
    }
  }

  public void reply(Document document) {
    ByteWriter json = new ByteWriter(Encoding.estimateBytes(document) * 3 / 2);
    JsonWriter.write(document, json);
    end(JSON, toBuffer(json));
  }

  public static Buffer toBuffer(ByteWriter bytes) {
    return Buffer.buffer(bytes.size()).appendBytes(bytes.array(), 0, bytes.size());
  }

  /** Sends the whole reply, or the last part of one. */
  public void end(CharSequence contentType, Buffer content) {
    HttpServerResponse response = request.response();
    if (!response.headWritten()) {
      response.putHeader(HttpHeaders.CONTENT_TYPE, contentType);
    }
    response.end(content);
    finish();
  }

  /**
   * Answers with the error or, if a reply has begun, breaks it off so that it cannot seem whole.
   */
  public void fail(Throwable failure) {
    if (over) {
      return;
    }
    TenonException error = HttpErrors.of(failure);
    HttpServerResponse response = request.response();
    if (response.headWritten()) {
      Connections.breakOff(request);
      finish();
      return;
    }
    response.setStatusCode(HttpErrors.status(error.code()));
    if (error.code().category() == ErrorCode.Category.UNAVAILABLE) {
      response.putHeader(HttpHeaders.RETRY_AFTER, "1");
    }
    if (error.code() == ErrorCode.UNAUTHENTICATED) {
      response.headers().add("www-authenticate", Authorizer.CHALLENGES);
    }
    BodyReader.forgo(request);
    reply(route.errors().apply(error));
  }

  private void finish() {
    if (!over) {
      over = true;
      latencies.record(request.response().getStatusCode(), System.nanoTime() - startNanos);
      if (cleanUps != null) {
        cleanUps.forEach(Runnable::run);
      }
    }
  }
}
