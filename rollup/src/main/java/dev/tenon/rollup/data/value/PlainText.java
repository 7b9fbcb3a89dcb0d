package dev.tenon.rollup.data.value;

import dev.tenon.rollup.data.error.Limits;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** What text plainly spells. No text spells two kinds. Nothing here throws. */
public final class PlainText {
  private PlainText() {}

  /** The number, boolean, timestamp or time of day that {@code text} spells, if any. */
  public static @Nullable Value read(TextValue text) {
    Value value = number(text);
    value = value != null ? value : truth(text);
    value = value != null ? value : TimeText.timestamp(text);
    return value != null ? value : TimeText.timeOfDay(text);
  }

  /** "42", "-7" or "120.50", but not "042", "+42", "42." or "4e2", which may well be codes. */
  public static @Nullable NumberValue number(TextValue text) {
    int first = firstDigit(text);
    // A zero may lead only a fraction, or stand alone.
    boolean padded =
        text.byteCount() > 1
            && text.array[first] == '0'
            && (first + 1 == text.end || text.array[first + 1] != '.');
    return padded ? null : paddedNumber(text);
  }

  /** As {@link #number}, with any zeros in front. */
  static @Nullable NumberValue paddedNumber(TextValue text) {
    int first = firstDigit(text);
    if (first == text.end || text.end - first > Limits.NUMBER_DIGITS) {
      return null;
    }
    long unscaled = 0;
    int scale = 0;
    for (int i = first; i < text.end; i++) {
      int digit = text.array[i] - '0';
      if (digit >= 0 && digit <= 9) {
        unscaled = 10 * unscaled + digit;
      } else if (text.array[i] == '.' && scale == 0 && i > first && i < text.end - 1) {
        scale = text.end - 1 - i;
      } else {
        return null;
      }
    }
    if (text.end - first > Encoding.DIGITS_IN_ANY_LONG) {
      return NumberValue.exact(new BigDecimal(text.toString()));
    }
    long signed = first > text.start ? -unscaled : unscaled;
    return scale == 0 ? new IntValue(signed) : new DecimalValue(signed, (byte) scale);
  }

  private static int firstDigit(TextValue text) {
    return !text.isEmpty() && text.array[text.start] == '-' ? text.start + 1 : text.start;
  }

  /** A boolean, or the one that text spells in any letter case. */
  public static @Nullable BooleanValue truth(Value value) {
    if (value instanceof TextValue text) {
      return isWord(text, "true")
          ? BooleanValue.TRUE
          : isWord(text, "false") ? BooleanValue.FALSE : null;
    }
    return value instanceof BooleanValue truth ? truth : null;
  }

  private static boolean isWord(TextValue text, String lowerCase) {
    boolean same = text.byteCount() == lowerCase.length();
    for (int i = 0; same && i < lowerCase.length(); i++) {
      same = (text.array[text.start + i] | ('a' - 'A')) == lowerCase.charAt(i);
    }
    return same;
  }
}
