package dev.tenon.benchmarks.suite;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a count, which may end in k or m. */
final class Positive implements ITypeConverter<Integer> {
  private static final Pattern COUNT = Pattern.compile("([1-9]\\d{0,8})([km]?)");

  @Override
  public Integer convert(String text) {
    Matcher count = COUNT.matcher(text.toLowerCase(Locale.ROOT));
    if (!count.matches()) {
      throw new TypeConversionException("'" + text + "' is not a count such as 3, 50k or 2m");
    }
    int unit =
        switch (count.group(2)) {
          case "k" -> 1_000;
          case "m" -> 1_000_000;
          default -> 1;
        };
    return Math.multiplyExact(Integer.parseInt(count.group(1)), unit);
  }
}
