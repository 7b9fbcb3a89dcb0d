package dev.tenon.query.syntax;

import dev.tenon.rollup.error.Position;

/** One name, spelled as it was typed, without its quotes. */
public record Identifier(String text, boolean quoted, Position position) implements Node {
  public String sql() {
    return quoted ? '"' + text.replace("\"", "\"\"") + '"' : text;
  }
}
