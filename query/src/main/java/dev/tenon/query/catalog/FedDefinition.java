package dev.tenon.query.catalog;

import dev.tenon.query.analysis.Columns;
import dev.tenon.rollup.plan.Feed;
import java.util.List;

/** A stream or table: what a topic feeds, and so what can be written to. */
public sealed interface FedDefinition extends Definition permits StreamDefinition, TableDefinition {
  Feed feed();

  @Override
  default Columns columns() {
    return Columns.SCHEMALESS;
  }

  @Override
  default List<RelationName> inputs() {
    return List.of();
  }
}
