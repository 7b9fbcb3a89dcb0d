package dev.tenon.query.statement;

import dev.tenon.query.catalog.Catalog;
import dev.tenon.query.catalog.Definition;
import dev.tenon.query.catalog.IndexDefinition;
import dev.tenon.query.catalog.RelationName;
import dev.tenon.query.syntax.Statement;
import dev.tenon.rollup.error.ErrorCode;
import dev.tenon.rollup.error.Position;
import dev.tenon.rollup.error.TenonException;
import java.util.List;
import java.util.stream.Collectors;

/** DROP of a relation. Its topics stay. */
public final class Drop {
  private Drop() {}

  public static String run(Statement.Drop statement, Deployment deployment) {
    return deployment.change(catalog -> change(statement, catalog));
  }

  private static Deployment.Change change(Statement.Drop statement, Catalog catalog) {
    RelationName name = RelationName.of(statement.name());
    if (statement.ifExists() && catalog.find(name) == null) {
      return new Deployment.Change(catalog, "There is no " + name + ". Nothing changed.");
    }
    Definition found = catalog.find(name);
    if (found == null && statement.kind() == Statement.Kind.INDEX) {
      throw new TenonException(
          ErrorCode.UNKNOWN_RELATION,
          "There is no index called " + name + ". SHOW INDEXES lists them.",
          statement.name().position());
    }
    Definition definition = found != null ? found : catalog.get(statement.name());
    if (definition.kind() != statement.kind()) {
      throw new TenonException(
          ErrorCode.INVALID_STATEMENT,
          "%s is %s. Write DROP %s %1$s."
              .formatted(
                  definition.name(),
                  (definition instanceof IndexDefinition ? "an " : "a ") + definition.kindLabel(),
                  definition.kind()),
          statement.name().position());
    }
    checkUnused(definition, statement.name().position(), catalog);
    return new Deployment.Change(
        catalog.without(name), "Dropped " + definition.kindLabel() + " " + definition.name() + ".");
  }

  static void checkUnused(Definition definition, Position position, Catalog catalog) {
    List<RelationName> dependents = catalog.dependentsOf(definition.name());
    if (!dependents.isEmpty()) {
      throw inUse(definition.name() + " is read by", dependents, position);
    }
  }

  static TenonException inUse(String relationship, List<RelationName> users, Position position) {
    String names = users.stream().map(RelationName::toString).collect(Collectors.joining(", "));
    return new TenonException(
        ErrorCode.IN_USE,
        relationship + " " + names + ". Drop " + (users.size() == 1 ? "that" : "those") + " first.",
        position);
  }
}
