package dev.tenon.deploy.output;

import dev.tenon.rollup.engine.Cursor;
import dev.tenon.rollup.json.Json;
import dev.tenon.rollup.value.Document;
import java.io.PrintWriter;
import java.util.List;

/** The ways to print rows. */
public enum OutputFormat {
  TABLE,
  /** One row a line, printed as it comes. */
  JSON,
  CSV;

  public void print(List<String> knownColumns, Cursor<Document> rows, PrintWriter out) {
    switch (this) {
      case TABLE -> TablePrinter.print(Grid.of(knownColumns, rows), out);
      case CSV -> CsvPrinter.print(Grid.of(knownColumns, rows), out);
      case JSON -> {
        for (Document row; (row = rows.next()) != null; ) {
          out.println(Json.toText(row));
        }
      }
    }
    out.flush();
  }
}
