package dev.tenon.query.syntax;

import dev.tenon.rollup.error.Position;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One SQL statement. */
public sealed interface Statement extends Node {
  enum Kind {
    STREAM,
    TABLE,
    COLLECTION,
    INDEX,
    WORKSPACE
  }

  enum Listing {
    STREAMS,
    TABLES,
    COLLECTIONS,
    INDEXES,
    WORKSPACES,
    FUNCTIONS
  }

  /** What a CREATE does when its name is taken: nothing said, OR REPLACE, or IF NOT EXISTS. */
  enum IfExists {
    FAIL,
    REPLACE,
    KEEP
  }

  record Option(Identifier name, Term.Literal value) implements Node {
    @Override
    public Position position() {
      return name.position();
    }
  }

  record Input(Name name, boolean required) implements Node {
    @Override
    public Position position() {
      return name.position();
    }
  }

  record Row(List<Term> values, Position position) implements Node {}

  record Select(Query query, Position position) implements Statement {}

  /** CREATE STREAM or CREATE TABLE. */
  record CreateInput(
      Kind kind, Name name, IfExists ifExists, List<Option> options, Position position)
      implements Statement {}

  record CreateCollection(
      Name name,
      IfExists ifExists,
      List<Option> options,
      List<Input> inputs,
      @Nullable Query query,
      Position position)
      implements Statement {}

  record CreateIndex(
      @Nullable Identifier name, IfExists ifExists, Name relation, Name column, Position position)
      implements Statement {}

  record CreateWorkspace(Identifier name, IfExists ifExists, Position position)
      implements Statement {}

  record Drop(Kind kind, Name name, boolean ifExists, Position position) implements Statement {}

  record Show(Listing listing, Position position) implements Statement {}

  record Describe(Name name, Position position) implements Statement {}

  /** The subject is a {@link Select} or a {@link CreateCollection}. */
  record Explain(Statement subject, Position position) implements Statement {}

  record ExplainCollection(Name name, Position position) implements Statement {}

  /** {@code columns} is empty when the statement lists none. */
  record Insert(Name target, List<Name> columns, List<Row> rows, Position position)
      implements Statement {}

  record Delete(Name target, @Nullable Identifier alias, @Nullable Term where, Position position)
      implements Statement {}

  /** SET. */
  record Setting(String name, Term.Literal value, Position position) implements Statement {}

  record Resume(Name input, Position position) implements Statement {}

  record Checkpoint(Position position) implements Statement {}

  record Vacuum(Position position) implements Statement {}
}
