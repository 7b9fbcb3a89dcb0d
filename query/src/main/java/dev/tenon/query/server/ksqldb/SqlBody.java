package dev.tenon.query.server.ksqldb;

import dev.tenon.query.database.Database;
import dev.tenon.query.database.Request;
import dev.tenon.query.database.Session;
import dev.tenon.query.server.http.BodyFields;
import dev.tenon.query.server.http.HttpCall;
import dev.tenon.query.sql.tree.ParsedStatement;
import dev.tenon.query.sql.tree.Statement;
import dev.tenon.rollup.data.json.Json;
import dev.tenon.rollup.data.value.Document;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What the routes that take SQL are sent.
 *
 * @param settings the properties, each of which acts as a SET
 * @param anyStatement whether a route for queries may run other statements too
 */
record SqlBody(
    String sql, Map<String, String> settings, Map<String, String> variables, boolean anyStatement) {
  private static final String ANY_STATEMENT = "any.statement";

  /**
   * @param field {@code ksql} or {@code sql}
   */
  static SqlBody read(HttpCall call, String field) {
    BodyFields body =
        new BodyFields(
            call.body(),
            "{\"" + field + "\": \"SHOW STREAMS;\"}",
            field,
            "streamsProperties",
            "properties",
            "requestProperties",
            "sessionVariables",
            "commandSequenceNumber");
    Map<String, String> properties = new LinkedHashMap<>();
    for (String name : List.of("streamsProperties", "properties")) {
      texts(body.objectOrEmpty(name))
          .forEach((key, value) -> properties.put(key.toLowerCase(Locale.ROOT), value));
    }
    boolean anyStatement = Boolean.parseBoolean(properties.remove(ANY_STATEMENT));
    return new SqlBody(
        body.text(field), properties, texts(body.objectOrEmpty("sessionVariables")), anyStatement);
  }

  static Map<String, String> texts(Document object) {
    Map<String, String> texts = new LinkedHashMap<>();
    object.toMap().forEach((name, value) -> texts.put(name, Json.asText(value).toString()));
    return texts;
  }

  /**
   * @param fresh whether reads are, unless a property says otherwise
   */
  Session open(Database database, HttpCall call, boolean fresh) {
    Session session =
        database.session(
            new Request(
                sql, Map.of(), fresh, call::isOver, call.caller().rights(), call.arrivedNanos()));
    settings.forEach(session::set);
    return session;
  }

  static boolean isQuery(ParsedStatement parsed) {
    return parsed.statement() instanceof Statement.Select
        || parsed.statement() instanceof Statement.Print;
  }
}
