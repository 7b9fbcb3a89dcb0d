package dev.tenon.deploy.output;

import dev.tenon.rollup.error.Position;
import java.util.HexFormat;

/** Makes users' text safe to print, and measures it. */
public final class Terminal {
  private static final int EXCERPT_RADIUS = 60;

  /** First and last code points of the ranges that take two cells: East Asian scripts and emoji. */
  private static final int[][] WIDE = {
    {0x1100, 0x115F},
    {0x2E80, 0xA4CF},
    {0xAC00, 0xD7A3},
    {0xF900, 0xFAFF},
    {0xFE30, 0xFE6F},
    {0xFF00, 0xFF60},
    {0xFFE0, 0xFFE6},
    {0x1F300, 0x1FAFF},
    {0x20000, 0x3FFFD}
  };

  private Terminal() {}

  /** The text, with an escape for each character that would move the cursor or reorder the line. */
  public static String safe(String text) {
    StringBuilder safe = new StringBuilder(text.length());
    text.codePoints().forEach(character -> safe.append(shown(character)));
    return safe.toString();
  }

  private static String shown(int character) {
    boolean reorders =
        (character >= 0x2028 && character <= 0x202E)
            || (character >= 0x2066 && character <= 0x2069);
    return switch (character) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default ->
          reorders || Character.isISOControl(character)
              ? "\\u" + HexFormat.of().toHexDigits((char) character)
              : Character.toString(character);
    };
  }

  /** How many cells safe text takes. */
  static int width(String text) {
    return text.codePoints().map(Terminal::width).sum();
  }

  private static int width(int character) {
    int type = Character.getType(character);
    if (type == Character.NON_SPACING_MARK || type == Character.FORMAT) {
      return 0;
    }
    for (int[] range : WIDE) {
      if (character >= range[0] && character <= range[1]) {
        return 2;
      }
    }
    return 1;
  }

  /** Two lines: the text around {@code position}, and a caret beneath it. */
  public static String pointAt(String text, Position position) {
    String line = text.lines().skip(position.line() - 1L).findFirst().orElse("");
    int[] characters = line.replace('\t', ' ').codePoints().toArray();
    int at = Math.min(position.column() - 1, characters.length);
    int from = Math.max(0, at - EXCERPT_RADIUS);
    int to = Math.min(characters.length, at + EXCERPT_RADIUS);
    String before = (from > 0 ? "  ..." : "  ") + safe(new String(characters, from, at - from));
    String after =
        safe(new String(characters, at, to - at)) + (to < characters.length ? "..." : "");
    return before + after + "\n" + " ".repeat(width(before)) + "^";
  }
}
