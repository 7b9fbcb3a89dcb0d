package dev.tenon.query.syntax;

import dev.tenon.rollup.error.Position;

/** A part of a syntax tree. Equality includes positions. */
public interface Node {
  /** Where this part's text starts. */
  Position position();
}
