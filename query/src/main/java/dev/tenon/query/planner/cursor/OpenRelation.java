package dev.tenon.query.planner.cursor;

import dev.tenon.query.catalog.Columns;
import dev.tenon.query.catalog.Definition;
import dev.tenon.query.catalog.IndexDefinition;
import dev.tenon.query.catalog.RelationName;
import dev.tenon.rollup.api.Cursor;
import dev.tenon.rollup.api.Relation;
import dev.tenon.rollup.data.row.Row;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Something with a name that a query can read. */
public sealed interface OpenRelation {
  RelationName name();

  Columns columns();

  /** Null for a system table. */
  @Nullable Definition definition();

  /** A table or a collection. */
  record Stored(
      Definition definition, Relation relation, List<IndexDefinition> indexes, Columns columns)
      implements OpenRelation {
    public Stored(Definition definition, Relation relation, List<IndexDefinition> indexes) {
      this(definition, relation, indexes, definition.columns());
    }

    @Override
    public RelationName name() {
      return definition.name();
    }
  }

  /** A stream or a system table. Its rows have the slots of a {@link DocumentRow}. */
  record Sequential(
      RelationName name,
      Columns columns,
      @Nullable Definition definition,
      Supplier<Cursor<? extends Row>> rows,
      double estimatedRows)
      implements OpenRelation {}
}
