package dev.tenon.query.catalog;

import dev.tenon.query.analysis.Columns;
import dev.tenon.query.syntax.Statement;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.plan.Job;
import java.util.List;
import java.util.Map;

/**
 * An index. It has a name among the relations of its workspace, but no rows to read.
 *
 * @param path the column, as it was written
 * @param column what a query's expression must be for the index to serve it
 */
public record IndexDefinition(
    Recipe recipe, RelationName relation, String path, Expression column, Job job)
    implements Definition {

  @Override
  public Statement.Kind kind() {
    return Statement.Kind.INDEX;
  }

  @Override
  public Columns columns() {
    return new Columns(List.of(), false);
  }

  @Override
  public List<RelationName> inputs() {
    return List.of(relation);
  }

  @Override
  public List<Job> jobs() {
    return List.of(job);
  }

  @Override
  public List<Definition.Topic> topics() {
    return List.of();
  }

  @Override
  public Map<String, String> options() {
    return Map.of();
  }
}
