package dev.tenon.deploy.output;

import dev.tenon.rollup.json.Json;
import dev.tenon.rollup.value.Missing;
import dev.tenon.rollup.value.NumberValue;
import dev.tenon.rollup.value.TextValue;
import dev.tenon.rollup.value.Value;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Aligned columns, with numbers to the right. */
final class TablePrinter {
  /** A longer cell is printed whole, but the other rows are not padded to match it. */
  private static final int WIDEST_COLUMN = 80;

  private record Cell(String text, boolean number) {
    static Cell of(Value value) {
      String text = value == Missing.ABSENT ? "" : Json.asText(value).toString();
      return new Cell(Terminal.safe(text), value instanceof NumberValue);
    }

    String padded(int width) {
      String padding = " ".repeat(Math.max(0, width - Terminal.width(text)));
      return number ? padding + text : text + padding;
    }
  }

  private TablePrinter() {}

  static void print(Grid grid, PrintWriter out) {
    List<List<Cell>> lines = new ArrayList<>();
    lines.add(grid.columns().stream().map(name -> Cell.of(TextValue.of(name))).toList());
    grid.rows().forEach(row -> lines.add(row.stream().map(Cell::of).toList()));
    int[] widths = new int[grid.columns().size()];
    for (List<Cell> line : lines) {
      Arrays.setAll(
          widths,
          i -> Math.min(WIDEST_COLUMN, Math.max(widths[i], Terminal.width(line.get(i).text))));
    }
    if (widths.length > 0) {
      print(lines.get(0), widths, out);
      out.println(Arrays.stream(widths).mapToObj("-"::repeat).collect(Collectors.joining("-+-")));
      lines.stream().skip(1).forEach(line -> print(line, widths, out));
    }
    int count = grid.rows().size();
    out.println("(" + count + (count == 1 ? " row)" : " rows)"));
  }

  private static void print(List<Cell> line, int[] widths, PrintWriter out) {
    out.println(
        IntStream.range(0, widths.length)
            .mapToObj(i -> line.get(i).padded(widths[i]))
            .collect(Collectors.joining(" | "))
            .stripTrailing());
  }
}
