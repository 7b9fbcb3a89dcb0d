package dev.tenon.query.syntax;

import dev.tenon.rollup.error.Position;

/** One item of an ORDER BY. */
public record SortKey(Term expression, boolean descending, Nulls nulls) implements Node {
  public enum Nulls {
    UNSPECIFIED,
    FIRST,
    LAST
  }

  @Override
  public Position position() {
    return expression.position();
  }
}
