package dev.tenon.query.http;

import java.util.List;

/** Everything that the API does. They are tried in order, so the row lookup comes first. */
final class Routes {
  private Routes() {}

  static List<Route> of(
      TableRoutes tables, ChangesRoute changes, SqlRoute sql, OperatorRoutes operator) {
    return List.of(
        Route.get("/v1/tables/{name}/rows/{key}", tables::row, "fresh"),
        Route.delete("/v1/tables/{name}/rows/{key}", tables::delete),
        Route.post("/v1/tables/{name}/lookup", tables::lookup, "fresh"),
        Route.get("/v1/tables/{name}/rows", tables::page, "limit", "cursor", "fresh"),
        Route.get("/v1/tables/{name}/explain/{key}", tables::explain, "fresh"),
        Route.get("/v1/tables/{name}/changes", changes::follow, "key", "fresh"),
        Route.post("/v1/streams/{name}/records", tables::write, "key"),
        Route.post("/v1/sql", sql::execute, "fresh"),
        Route.get("/v1/backup", operator::backup),
        Route.get("/metrics", operator::metrics),
        Route.get("/healthz", operator::alive),
        Route.get("/readyz", operator::ready));
  }
}
