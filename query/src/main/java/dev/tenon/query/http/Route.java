package dev.tenon.query.http;

import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.function.Consumer;

/**
 * One thing that the API does.
 *
 * @param parameters the query parameters that it takes. It gets a body if its method is POST
 * @param handler runs on an event loop, and sees to it that the call is answered or throws
 */
record Route(
    HttpMethod method, PathTemplate path, List<String> parameters, Consumer<Call> handler) {

  static Route get(String path, Consumer<Call> handler, String... parameters) {
    return new Route(HttpMethod.GET, PathTemplate.of(path), List.of(parameters), handler);
  }

  static Route post(String path, Consumer<Call> handler, String... parameters) {
    return new Route(HttpMethod.POST, PathTemplate.of(path), List.of(parameters), handler);
  }

  static Route delete(String path, Consumer<Call> handler) {
    return new Route(HttpMethod.DELETE, PathTemplate.of(path), List.of(), handler);
  }

  boolean accepts(HttpMethod asked) {
    return method.equals(asked) || (asked.equals(HttpMethod.HEAD) && method.equals(HttpMethod.GET));
  }

  boolean takesBody() {
    return method.equals(HttpMethod.POST);
  }
}
