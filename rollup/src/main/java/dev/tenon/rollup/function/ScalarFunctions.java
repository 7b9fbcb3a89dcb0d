package dev.tenon.rollup.function;

import dev.tenon.rollup.expression.ScalarFunction;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Every function that SQL calls by name. */
public final class ScalarFunctions {
  public static final List<ScalarFunction> ALL = GeographyFunctions.ALL;

  private static final Map<String, ScalarFunction> BY_NAME =
      ALL.stream()
          .collect(Collectors.toUnmodifiableMap(ScalarFunction::name, function -> function));

  private ScalarFunctions() {}

  /** In any letter case. */
  public static Optional<ScalarFunction> named(String name) {
    return Optional.ofNullable(BY_NAME.get(name.toUpperCase(Locale.ROOT)));
  }
}
