package dev.tenon.query.database;

import dev.tenon.rollup.engine.Cursor;
import dev.tenon.rollup.value.Document;
import java.util.List;

/** What a statement answers. */
public sealed interface Result {
  record Message(String text) implements Result {}

  /**
   * @param columns those known before the first row; a {@code *} may add more
   * @param rows the receiver closes it
   */
  record Rows(List<String> columns, Cursor<Document> rows) implements Result {}
}
