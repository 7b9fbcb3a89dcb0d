package dev.tenon.query.statement;

import dev.tenon.query.catalog.Catalog;
import dev.tenon.query.catalog.Recipe;
import dev.tenon.query.catalog.RelationName;
import dev.tenon.query.catalog.StreamDefinition;
import dev.tenon.query.planner.StreamPlanner;
import dev.tenon.query.syntax.Statement;
import dev.tenon.rollup.engine.Topics;
import dev.tenon.rollup.plan.Start;
import java.util.Map;
import java.util.TreeMap;

/** CREATE [OR REPLACE] STREAM. */
public final class CreateStream {
  private CreateStream() {}

  public static String run(Statement.CreateInput statement, String sql, Deployment deployment) {
    return deployment.change(
        catalog -> change(statement, sql, catalog, deployment.engine().topics()));
  }

  private static Deployment.Change change(
      Statement.CreateInput statement, String sql, Catalog catalog, Topics topics) {
    StreamDefinition old =
        (StreamDefinition)
            Creation.existing(
                statement.name(), Statement.Kind.STREAM, statement.ifExists(), catalog);
    RelationName name = old == null ? RelationName.ofNew(statement.name()) : old.name();
    StreamDefinition stream = StreamPlanner.plan(statement, new Recipe(name, sql, 0, 0, null));
    if (old != null) {
      if (statement.ifExists() == Statement.IfExists.KEEP
          || StreamPlanner.plan(statement, old.recipe()).feed().equals(old.feed())) {
        return Creation.unchanged(old, catalog);
      }
      Drop.checkUnused(old, statement.name().position(), catalog);
    }
    Creation.createTopics(stream, topics);
    if (stream.feed().start().equals(StreamPlanner.UNRESOLVED_LATEST)) {
      stream =
          StreamPlanner.plan(
              statement, new Recipe(name, sql, 0, 0, ends(stream.feed().topic(), topics)));
    }
    return new Deployment.Change(
        catalog.with(stream), (old == null ? "Created" : "Replaced") + " stream " + name + ".");
  }

  private static Start.Offsets ends(String topic, Topics topics) {
    Topics.Bounds bounds = Futures.join(topics.bounds(topic));
    Map<Integer, Long> offsets = new TreeMap<>();
    bounds.ends().forEach(end -> offsets.put(offsets.size(), end));
    return new Start.Offsets(bounds.topicId(), offsets);
  }
}
